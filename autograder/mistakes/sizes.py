"""Code that is right only up to some size, or only at an everyday scale."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from boosting import adaboost, loss_curves, staged_scores
from committee import committee_predict
from cross_validation import cv_error, tune_and_test
from kernel_svm import gamma_sweep, rbf_kernel, svm_scores, train_svm
from marginkit.checking.api import mistake
from med import best_pair, fit_med, med_predict
from records import Array, Committee, Ensemble, Stump, Svm, Tuned
from stumps import best_stump_fast, stump_predict

BLOCK = 256


def _whole_blocks(rows: Array) -> Array:
    return rows[: len(rows) // BLOCK * BLOCK or None]


def _padded(values: Array, n: int, fill: float = 0.0) -> Array:
    """Along the last axis, as if the lost rows of a prepared array had never been written."""
    result = np.full((*values.shape[:-1], n), fill)
    result[..., : values.shape[-1]] = values
    return result


@mistake("1.1", id="last-block-lost", slip=True)
def kernel_in_blocks(X: Array, Z: Array, gamma: float) -> Array:
    """The work is done in blocks of rows, and the last, short block is left out."""
    return _padded(rbf_kernel(Z, _whole_blocks(X), gamma), len(X)).T


@mistake("1.2", id="last-block-lost", slip=True)
def training_in_blocks(X: Array, y: Array, C: float, gamma: float) -> Svm:
    return train_svm(_whole_blocks(X), _whole_blocks(y), C, gamma)


@mistake("1.3", id="last-block-lost", slip=True)
def scores_in_blocks(model: Svm, X: Array) -> Array:
    return _padded(svm_scores(model, _whole_blocks(X)), len(X))


@mistake("1.4", id="last-block-lost", slip=True)
def sweep_in_blocks(X: Array, y: Array, gammas: Sequence[float]) -> Array:
    return gamma_sweep(_whole_blocks(X), _whole_blocks(y), gammas)


@mistake("2.2", id="last-block-lost", slip=True)
def folds_in_blocks(X: Array, y: Array, folds: list[Array], C: float, gamma: float) -> float:
    return cv_error(X, y, [_whole_blocks(fold) for fold in folds], C, gamma)


@mistake("2.5", id="last-block-lost", slip=True)
def test_rows_in_blocks(X: Array, y: Array, X_test: Array, y_test: Array, *rest: Any) -> Tuned:
    return tune_and_test(X, y, _whole_blocks(X_test), _whole_blocks(y_test), *rest)


@mistake("3.2", "3.3", id="last-block-lost", slip=True)
def search_in_blocks(X: Array, y: Array, w: Array) -> tuple[Stump, float]:
    kept = _whole_blocks(w)
    stump, _ = best_stump_fast(_whole_blocks(X), _whole_blocks(y), kept / kept.sum())
    return stump, float(w @ (stump_predict(stump, X) != y))


@mistake("4.3", id="last-block-lost", slip=True)
def boosting_in_blocks(X: Array, y: Array, rounds: int) -> Ensemble:
    return adaboost(_whole_blocks(X), _whole_blocks(y), rounds)


@mistake("4.4", id="last-block-lost", slip=True)
def stages_in_blocks(ensemble: Ensemble, X: Array) -> Array:
    return _padded(staged_scores(ensemble, _whole_blocks(X)), len(X))


@mistake("4.5", id="last-block-lost", slip=True)
def curves_in_blocks(scores: Array, y: Array) -> tuple[Array, Array]:
    return loss_curves(_whole_blocks(scores.T).T, _whole_blocks(y))


@mistake("5.1", id="last-block-lost", slip=True)
def means_in_blocks(X: Array, y: Array) -> Array:
    return fit_med(_whole_blocks(X), _whole_blocks(y))


@mistake("5.2", id="last-block-lost", slip=True)
def nearest_in_blocks(prototypes: Array, X: Array) -> Array:
    return _padded(med_predict(prototypes, _whole_blocks(X)), len(X), fill=1)


@mistake("5.3", id="last-block-lost", slip=True)
def pairs_in_blocks(X: Array, y: Array, pairs: Array) -> tuple[int, float]:
    return best_pair(X, y, _whole_blocks(pairs))


@mistake("6.2", id="last-block-lost", slip=True)
def votes_in_blocks(committee: Committee, X: Array) -> Array:
    return _padded(committee_predict(committee, _whole_blocks(X)), len(X), fill=1)


@mistake("3.1", id="absolute-tolerance", slip=True)
def threshold_with_a_tolerance(stump: Stump, X: Array) -> Array:
    """Numbers that differ by less than a fixed amount count as equal. Some real gaps are less."""
    return stump_predict(stump._replace(threshold=stump.threshold - 1e-12), X)


@mistake("2.4", id="absolute-tolerance", slip=True)
def first_cell_close_to_the_least(errors: Array, Cs: Any, gammas: Any) -> tuple[float, float]:
    i, j = np.argwhere(np.isclose(errors, errors.min()))[0]
    return Cs[i], gammas[j]


@mistake("3.2", "3.3", id="absolute-tolerance", slip=True)
def close_values_merged(X: Array, y: Array, w: Array) -> tuple[Stump, float]:
    return best_stump_fast(np.floor(X * 2**40) / 2**40, y, w)


@mistake("4.5", id="absolute-tolerance", slip=True)
def tiny_scores_taken_for_zero(scores: Array, y: Array) -> tuple[Array, Array]:
    return loss_curves(np.where(np.abs(scores) < 1e-15, 0, scores), y)


@mistake("5.2", id="absolute-tolerance", slip=True)
def near_ties_taken_for_ties(prototypes: Array, X: Array) -> Array:
    plus, minus = (((X - prototype) ** 2).sum(axis=1) for prototype in prototypes)
    return np.where(plus <= minus + 1e-12, 1, -1)


@mistake("3.2", "3.3", slip=True)
def one_added_to_a_huge_value(X: Array, y: Array, w: Array) -> tuple[Stump, float]:
    """A threshold is put 1 beyond the last value. Among huge values, that is the value itself."""
    stump, error = best_stump_fast(X, y, w)
    column = X[:, stump.dimension]
    if stump.threshold <= column.min():
        stump = Stump(stump.dimension, column.max() + 1, -stump.polarity)
    return stump, error
