"""Part 2: choosing C and gamma by cross-validation."""

from collections.abc import Sequence

import numpy as np
from sklearn.svm import SVC

from kernel_svm import rbf_kernel, svm_scores, train_svm
from records import Array, Tuned


def make_folds(n: int, k: int, rng: np.random.Generator) -> list[Array]:
    """Shuffle the row indices 0 to n - 1 with rng, and deal them into k folds (2 <= k <= n).

    The result is k integer arrays. Each index is in exactly one, and sizes differ by at most 1.
    """
    return np.array_split(rng.permutation(n), k)


def cv_error(X: Array, y: Array, folds: Sequence[Array], C: float, gamma: float) -> float:
    """Hold out each fold in turn, train on all other rows, and return the held-out error rate.

    X is (n, d), y is (n,), and folds is as from make_folds. Either pool the errors over all rows,
    or take the mean of the folds' rates.
    """
    errors = 0
    for held_out in folds:
        kept = np.delete(np.arange(len(y)), held_out)
        model = train_svm(X[kept], y[kept], C, gamma)
        errors += _count_errors(svm_scores(model, X[held_out]), y[held_out])
    return errors / len(y)


def cv_grid(
    X: Array, y: Array, folds: Sequence[Array], Cs: Sequence[float], gammas: Sequence[float]
) -> Array:
    """Return the array whose entry [i, j] is the cross-validation error at Cs[i] and gammas[j].

    The result is (len(Cs), len(gammas)). Every cell uses the same folds. Neither list need be
    sorted.
    """
    # Calling cv_error for each cell is right too. This is faster, because the kernel depends on
    # gamma alone, so every fold and every C can share one matrix.
    errors = np.zeros((len(Cs), len(gammas)))
    for j, gamma in enumerate(gammas):
        kernel = rbf_kernel(X, X, gamma)
        for held_out in folds:
            kept = np.delete(np.arange(len(y)), held_out)
            training_kernel = kernel[np.ix_(kept, kept)]
            held_out_kernel = kernel[np.ix_(held_out, kept)]
            for i, C in enumerate(Cs):
                solver = SVC(C=C, kernel="precomputed").fit(training_kernel, y[kept])
                similarities = held_out_kernel[:, solver.support_]
                scores = similarities @ solver.dual_coef_[0] + solver.intercept_[0]
                errors[i, j] += _count_errors(scores, y[held_out])
    return errors / len(y)


def best_parameters(
    errors: Array, Cs: Sequence[float], gammas: Sequence[float]
) -> tuple[float, float]:
    """Return (C, gamma) of any cell of least error. errors is (len(Cs), len(gammas))."""
    i, j = np.unravel_index(np.argmin(errors), errors.shape)
    return Cs[int(i)], gammas[int(j)]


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
    C, gamma = best_parameters(cv_grid(X, y, folds, Cs, gammas), Cs, gammas)
    model = train_svm(X, y, C, gamma)
    return Tuned(model, C, _count_errors(svm_scores(model, X_test), y_test))


def _count_errors(scores: Array, y: Array) -> int:
    predictions = np.where(scores >= 0, 1, -1)
    return int(np.sum(predictions != y))
