"""Part 1: support vector machines with an RBF kernel."""

from collections.abc import Sequence

import numpy as np
from sklearn.svm import SVC

from records import Array, Svm


# Task 1.1 (3 points). Check it with: python -m marginkit check 1.1
def rbf_kernel(X: Array, Z: Array, gamma: float) -> Array:
    """Return the matrix whose entry [i, j] is exp(-gamma * ||X[i] - Z[j]||^2).

    X is (n, d) and Z is (m, d). The result is (n, m).
    """
    raise NotImplementedError("Task 1.1: write this function")


# Task 1.2 (4 points). Check it with: python -m marginkit check 1.2
def train_svm(X: Array, y: Array, C: float, gamma: float) -> Svm:
    """Train an SVM with an RBF kernel. scikit-learn's SVC, which is LIBSVM, may do the solving.

    X is (n, d), and y is (n,) with values -1 and +1. The Svm holds the m support vectors (m, d),
    their coefficients (m,), each an alpha times its label, the bias, and gamma.
    """
    raise NotImplementedError("Task 1.2: write this function")


# Task 1.3 (4 points). Check it with: python -m marginkit check 1.3
def svm_scores(model: Svm, X: Array) -> Array:
    """Return each row's decision value: the coefficient-weighted kernel sum, plus the bias.

    X is (n, d) and the result is (n,). A score of 0 or more means class +1.
    """
    raise NotImplementedError("Task 1.3: write this function")


# Task 1.4 (3 points). Check it with: python -m marginkit check 1.4
def gamma_sweep(X: Array, y: Array, gammas: Sequence[float]) -> Array:
    """Return the training accuracy, in [0, 1], of an SVM with C = 1 for each gamma in turn.

    X is (n, d) and y is (n,). The result is (len(gammas),), in the order given.
    """
    raise NotImplementedError("Task 1.4: write this function")
