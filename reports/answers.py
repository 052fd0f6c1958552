"""The answers to the numeric questions. For staff only: this file is not handed out.

A question names one of these functions as its `number`. The function receives the question's data
set, and returns the right value, or every right value where ties allow several.
"""

from collections.abc import Iterator

import numpy as np

from cross_validation import cv_grid
from data import Dataset
from kernel_svm import svm_scores, train_svm
from med import fit_med, med_predict
from records import Array, Svm
from reports.settings import CS, GAMMAS, fixed_folds

# Row order alone moves LIBSVM's scores this much, so a row so near the boundary may go either way.
SOLVER_NOISE = 0.002


def med_errors(data: Dataset) -> int:
    """How many training rows the MED classifier gets wrong."""
    return int(np.count_nonzero(med_predict(fit_med(data.X, data.y), data.X) != data.y))


def tuned_test_errors(data: Dataset) -> set[int]:
    """How many test rows the SVM gets wrong, when tuned on the fixed folds and grid."""
    X, y, X_test, y_test = data.X, data.y, data.X_test, data.y_test
    if X_test is None or y_test is None:  # the same halves as in the notebook
        training, test = fixed_folds(y, k=2)
        X, y, X_test, y_test = X[training], y[training], X[test], y[test]
    counts: set[int] = set()
    for C, gamma in _optimal_cells(X, y):
        fewest, most = _error_range(train_svm(X, y, C, gamma), X_test, y_test)
        counts.update(range(fewest, most + 1))
    return counts


def _optimal_cells(X: Array, y: Array) -> Iterator[tuple[float, float]]:
    """Each (C, gamma) that a right solution may choose, by pooled or by mean-of-folds error."""
    folds = fixed_folds(y)
    sizes = np.array([len(fold) for fold in folds])
    errors = cv_grid(X, y, folds, CS, GAMMAS)
    near_best = errors <= errors.min() * sizes.max() / sizes.min() + 2.5 / len(y)
    cells = [(CS[i], GAMMAS[j]) for i, j in np.argwhere(near_best)]
    ranges = np.zeros((len(cells), 2, len(folds)))
    for k, fold in enumerate(folds):
        kept = np.delete(np.arange(len(y)), fold)
        for c, cell in enumerate(cells):
            ranges[c, :, k] = _error_range(train_svm(X[kept], y[kept], *cell), X[fold], y[fold])
    for fold_weights in (np.ones(len(folds)), 1 / sizes):
        fewest, most = (ranges @ fold_weights).T
        yield from (cells[c] for c in np.flatnonzero(fewest <= most.min() + 1e-9))


def _error_range(model: Svm, X: Array, y: Array) -> tuple[int, int]:
    margins = y * svm_scores(model, X)
    return int((margins < -SOLVER_NOISE).sum()), int((margins <= SOLVER_NOISE).sum())
