"""Part 1: support vector machines with an RBF kernel."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from records import Array, Svm


def rbf_kernel(X: Array, Z: Array, gamma: float) -> Array:
    """Return the matrix whose entry [i, j] is exp(-gamma * ||X[i] - Z[j]||^2).

    X is (n, d) and Z is (m, d). The result is (n, m).
    """
    squared_distances: Array = cdist(X, Z, "sqeuclidean")
    return np.exp(-gamma * squared_distances)


def train_svm(X: Array, y: Array, C: float, gamma: float) -> Svm:
    """Train an SVM with an RBF kernel. scikit-learn's SVC, which is LIBSVM, may do the solving.

    X is (n, d), and y is (n,) with values -1 and +1. The Svm holds the m support vectors (m, d),
    their coefficients (m,), each an alpha times its label, the bias, and gamma.
    """
    solver = SVC(C=C, kernel="rbf", gamma=gamma).fit(X, y)
    return Svm(solver.support_vectors_, solver.dual_coef_[0], float(solver.intercept_[0]), gamma)


def svm_scores(model: Svm, X: Array) -> Array:
    """Return each row's decision value: the coefficient-weighted kernel sum, plus the bias.

    X is (n, d) and the result is (n,). A score of 0 or more means class +1.
    """
    similarities = rbf_kernel(X, model.support_vectors, model.gamma)
    scores: Array = similarities @ model.coefficients + model.bias
    return scores


def gamma_sweep(X: Array, y: Array, gammas: Sequence[float]) -> Array:
    """Return the training accuracy, in [0, 1], of an SVM with C = 1 for each gamma in turn.

    X is (n, d) and y is (n,). The result is (len(gammas),), in the order given.
    """
    accuracies = []
    for gamma in gammas:
        model = train_svm(X, y, 1.0, gamma)
        predictions = np.where(svm_scores(model, X) >= 0, 1, -1)
        accuracies.append(np.mean(predictions == y))
    return np.array(accuracies)
