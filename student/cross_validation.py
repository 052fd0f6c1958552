"""Part 2: choosing C and gamma by cross-validation."""

from collections.abc import Sequence

import numpy as np

from kernel_svm import rbf_kernel, svm_scores, train_svm
from records import Array, Tuned


# Task 2.1 (4 points). Check it with: python -m marginkit check 2.1
def make_folds(n: int, k: int, rng: np.random.Generator) -> list[Array]:
    """Shuffle the row indices 0 to n - 1 with rng, and deal them into k folds (2 <= k <= n).

    The result is k integer arrays. Each index is in exactly one, and sizes differ by at most 1.
    """
    raise NotImplementedError("Task 2.1: write this function")


# Task 2.2 (5 points). Check it with: python -m marginkit check 2.2
def cv_error(X: Array, y: Array, folds: Sequence[Array], C: float, gamma: float) -> float:
    """Hold out each fold in turn, train on all other rows, and return the held-out error rate.

    X is (n, d), y is (n,), and folds is as from make_folds. Either pool the errors over all rows,
    or take the mean of the folds' rates.
    """
    raise NotImplementedError("Task 2.2: write this function")


# Task 2.3 (4 points). Check it with: python -m marginkit check 2.3
def cv_grid(
    X: Array, y: Array, folds: Sequence[Array], Cs: Sequence[float], gammas: Sequence[float]
) -> Array:
    """Return the array whose entry [i, j] is the cross-validation error at Cs[i] and gammas[j].

    The result is (len(Cs), len(gammas)). Every cell uses the same folds. Neither list need be
    sorted.
    """
    raise NotImplementedError("Task 2.3: write this function")


# Task 2.4 (2 points). Check it with: python -m marginkit check 2.4
def best_parameters(
    errors: Array, Cs: Sequence[float], gammas: Sequence[float]
) -> tuple[float, float]:
    """Return (C, gamma) of any cell of least error. errors is (len(Cs), len(gammas))."""
    raise NotImplementedError("Task 2.4: write this function")


# Task 2.5 (5 points). Check it with: python -m marginkit check 2.5
def tune_and_test(
    X: Array,
    y: Array,
    X_test: Array,
    y_test: Array,
    folds: Sequence[Array],
    Cs: Sequence[float],
    gammas: Sequence[float],
) -> Tuned:
    """Choose C and gamma by cross-validation, refit on all of X, and count the test errors.

    X is (n, d) and X_test is (m, d). The test rows play no part in the choice. The Tuned holds the
    refitted Svm, its C, and the number of misclassified test rows.
    """
    raise NotImplementedError("Task 2.5: write this function")
