"""Part 7: the SVM against AdaBoost."""

import numpy as np

from boosting import adaboost, staged_scores
from kernel_svm import svm_scores, train_svm
from records import Array, Ensemble, Errors


# Task 7.1 (2 bonus points). Check it with: python -m marginkit check 7.1
def compare(
    X: Array, y: Array, X_test: Array, y_test: Array, C: float, gamma: float, rounds: int
) -> Errors:
    """Train an SVM and AdaBoost on X, and return the training and test error rates of both.

    X is (n, d) and X_test is (m, d). The SVM uses C and gamma, and AdaBoost runs for `rounds`
    rounds. A score of exactly 0 means +1.
    """
    raise NotImplementedError("Task 7.1: write this function")
