"""Parts 1, 2 and 7."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from sklearn import metrics
from sklearn.svm import SVC

from boosting import adaboost
from cross_validation import cv_error
from kernel_svm import rbf_kernel, svm_scores, train_svm
from marginkit.checking.api import alternative
from records import Array, Svm
from stumps import stump_predict

Grid = Sequence[float]
Folds = Sequence[Array]


@alternative("1.1")
def expanded_square_in_float32(X: Array, Z: Array, gamma: float) -> Any:
    X, Z = X.astype(np.float32), Z.astype(np.float32)
    return np.exp(-gamma * ((X**2).sum(axis=1)[:, None] + (Z**2).sum(axis=1) - 2 * X @ Z.T))


@alternative("1.1")
def kernel_in_loops(X: Array, Z: Array, gamma: float) -> Any:
    return [[math.exp(-gamma * math.dist(x, z) ** 2) for z in Z] for x in X]


@alternative("1.1")
def library_kernel_as_matrix(X: Array, Z: Array, gamma: float, verbose: bool = False) -> Any:
    return np.matrix(metrics.pairwise.rbf_kernel(X, Z, gamma=gamma))


@alternative("1.2")
def precomputed_kernel(X: Array, y: Array, C: float, gamma: float) -> Any:
    solver = SVC(C=C, kernel="precomputed").fit(rbf_kernel(X, X, gamma), y)
    return X[solver.support_].tolist(), solver.dual_coef_[0], *solver.intercept_, np.float32(gamma)


@alternative("1.2")
def rows_reversed(X: Array, y: Array, C: float, gamma: float) -> Svm:
    return train_svm(X[::-1], y[::-1], C, gamma)


@alternative("1.2")
def every_row_with_zero_coefficients(X: Array, y: Array, C: float, gamma: float) -> Svm:
    solver = SVC(C=C, gamma=gamma, tol=1e-8).fit(X, y > 0)
    coefficients = np.zeros(len(y))
    coefficients[solver.support_] = solver.dual_coef_[0]
    return Svm(X, coefficients, solver.intercept_[0], gamma)


@alternative("1.3")
def scores_row_by_row(model: Svm, X: Array) -> Any:
    vectors, coefficients, bias, gamma = model
    return [bias + coefficients @ np.exp(-gamma * ((vectors - x) ** 2).sum(axis=1)) for x in X]


@alternative("1.4")
def sweep_with_solver_score(X: Array, y: Array, gammas: Grid) -> Any:
    return tuple(SVC(gamma=gamma).fit(X[::-1], y[::-1]).score(X, y) for gamma in gammas)


@alternative("2.1")
def folds_dealt_like_cards(n: int, k: int, rng: Generator) -> Any:
    rows = list(range(n))
    rng.shuffle(rows)
    return [sorted(rows[i::k]) for i in range(k)]


@alternative("2.1")
def folds_from_a_child_generator(n: int, k: int, rng: Generator) -> Any:
    owner = rng.spawn(1)[0].random(n).argsort() % k
    return tuple(np.flatnonzero(owner == i).astype(np.uint16) for i in reversed(range(k)))


@alternative("2.2")
def mean_of_fold_rates(X: Array, y: Array, folds: Folds, C: float, gamma: float) -> Any:
    rates = []
    for i, fold in enumerate(folds):
        rest = np.concatenate([*folds[:i], *folds[i + 1 :]])
        solver = SVC(C=C, gamma=gamma).fit(X[rest], y[rest])
        rates.append(metrics.zero_one_loss(y[fold], solver.predict(X[fold])))
    return np.float32(np.mean(rates))


@alternative("2.3")
def grid_of_mean_rates(X: Array, y: Array, folds: Folds, Cs: Grid, gammas: Grid) -> Any:
    return [[mean_of_fold_rates(X, y, folds, C, gamma) for gamma in gammas] for C in Cs]


@alternative("2.3")
def grid_cell_by_cell(X: Array, y: Array, folds: Folds, Cs: Grid, gammas: Grid) -> Any:
    return np.array([[cv_error(X, y, folds, C, gamma) for C in Cs] for gamma in gammas]).T


@alternative("2.4")
def last_of_the_tied_cells(errors: Array, Cs: Grid, gammas: Grid) -> Any:
    i, j = np.argwhere(errors == errors.min())[-1]
    return np.array([Cs[i], gammas[j]], dtype=np.float32)


@alternative("2.5")
def tuning_inline(*case: Any) -> Any:
    X, y, X_test, y_test, folds, Cs, gammas = case
    _, C, gamma = min((mean_of_fold_rates(X, y, folds, C, g), C, g) for C in Cs for g in gammas)
    model = rows_reversed(X, y, C, gamma)
    return [tuple(model), C, np.sum((svm_scores(model, X_test) >= 0) != (y_test > 0), dtype=float)]


@alternative("7.1")
def comparison_on_mirrored_features(*case: Any) -> Any:
    """Mirroring and reordering the features makes AdaBoost break its ties the other way."""
    X, y, X_test, y_test, C, gamma, rounds = case
    solver = SVC(C=C, gamma=gamma).fit(X[::-1], y[::-1])
    stumps, alphas = adaboost(-X[:, ::-1], y, rounds)

    def boosted(rows: Array, labels: Array) -> Any:
        scores = alphas @ [stump_predict(stump, -rows[:, ::-1]) for stump in stumps]
        return np.mean((scores >= 0) != (labels > 0))

    svm = [1 - solver.score(X, y), 1 - solver.score(X_test, y_test)]
    return np.array([*svm, boosted(X, y), boosted(X_test, y_test)])
