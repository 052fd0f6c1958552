"""Part 7: the SVM against AdaBoost."""

import numpy as np

from boosting import adaboost, staged_scores
from kernel_svm import svm_scores, train_svm
from records import Array, Ensemble, Errors


def compare(
    X: Array, y: Array, X_test: Array, y_test: Array, C: float, gamma: float, rounds: int
) -> Errors:
    """Train an SVM and AdaBoost on X, and return the training and test error rates of both.

    X is (n, d) and X_test is (m, d). The SVM uses C and gamma, and AdaBoost runs for `rounds`
    rounds. A score of exactly 0 means +1.
    """
    model = train_svm(X, y, C, gamma)
    ensemble = adaboost(X, y, rounds)
    return Errors(
        svm_train=_error_rate(svm_scores(model, X), y),
        svm_test=_error_rate(svm_scores(model, X_test), y_test),
        adaboost_train=_error_rate(_final_scores(ensemble, X), y),
        adaboost_test=_error_rate(_final_scores(ensemble, X_test), y_test),
    )


def _final_scores(ensemble: Ensemble, X: Array) -> Array:
    # AdaBoost may stop early, even before its first stump.
    return staged_scores(ensemble, X)[-1] if ensemble.stumps else np.zeros(len(X))


def _error_rate(scores: Array, y: Array) -> float:
    predictions = np.where(scores >= 0, 1, -1)
    return float(np.mean(predictions != y))
