"""Judging the results of parts 1 and 2 that have more than one right form."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from checks.public import results
from checks.public.results import expect, expect_between, items, numbers, position, rows_of
from checks.public.tolerances import CLOSE, TRAINED_SCORE
from marginkit.checking.api import Functions, Steps, Wrong
from records import Array, Svm

FOLDS_SHOWN = 10
PROBES = 24


def trained_svm(
    reference: Functions, value: Any, X: Array, y: Array, C: float, gamma: float
) -> None:
    """Two SVMs are the same if they score alike, whatever order their support vectors are in."""
    model = results.svm(value, X.shape[1])
    expect(model.gamma, gamma, "Svm.gamma")
    rows = rows_of(X, model.support_vectors, "Each support vector")
    by_row = np.bincount(rows, model.coefficients, len(X))
    probes = np.vstack([X[-PROBES:], X[-PROBES:] + 0.5])
    scores = reference.rbf_kernel(probes, X, gamma) @ by_row + model.bias
    right = reference.train_svm(X, y, C, gamma)
    gap = np.abs(scores - reference.svm_scores(right, probes))
    if not gap.max() <= TRAINED_SCORE:
        raise Wrong(
            f"This is not the SVM for these rows at C = {C:g} and gamma = {gamma:g}: its score at "
            f"{probes[gap.argmax()].tolist()} is off by {gap.max():.3g}.",
            expected=right,
        )


def cv_rates(errors: Array, folds: list[Array]) -> Array:
    """From each fold's error counts, the pooled rates and then the means of the folds' rates."""
    sizes = np.array([len(fold) for fold in folds])
    return np.array(
        [errors.sum(axis=0) / sizes.sum(), np.tensordot(1 / sizes, errors, 1) / len(sizes)]
    )


def expect_cv_rates(result: object, low: Array, high: Array) -> None:
    """`low` and `high` are as from `cv_rates`. Either kind of rate will do."""
    rates = numbers(result, low.shape[1:], "The error rate")
    if not ((rates >= low[1] - CLOSE) & (rates <= high[1] + CLOSE)).all():
        expect_between(rates, low[0], high[0], "The error rate")


@contextmanager
def showing_folds(folds: list[Array], errors: Sequence[float]) -> Iterator[None]:
    """Add each fold's right figures to a failure of cv_error."""
    try:
        yield
    except Wrong as wrong:
        sizes, counts = np.array([len(fold) for fold in folds]), np.array(errors, dtype=float)
        if len(folds) <= FOLDS_SHOWN:
            table = [range(len(folds)), sizes.sum() - sizes, sizes, counts, counts / sizes]
            wrong.steps = Steps(
                columns=["fold", "rows to train on", "held out", "errors", "rate"],
                rows=[[f"{number:.4g}" for number in row] for row in zip(*table, strict=True)],
            )
            # A loop may add up rates or counts, of the errors or of the rows that are right.
            right = sizes - counts
            shares = [counts / sizes / len(folds), counts / sizes.sum()]
            ways = [counts / sizes, counts, right / sizes, right, *shares]
            wrong.per_row = [way.tolist() for way in ways]
        raise


def cell_of(C: Any, gamma: Any, Cs: list[float], gammas: list[float]) -> tuple[int, int]:
    return position(C, Cs, "C"), position(gamma, gammas, "gamma")


def best_parameters(
    submission: Functions, errors: Array, Cs: list[float], gammas: list[float]
) -> None:
    C, gamma = items(submission.best_parameters(errors, Cs, gammas), "a pair (C, gamma)", 2)
    chosen = errors[cell_of(C, gamma, Cs, gammas)]
    if chosen > errors.min():
        raise Wrong(f"Your cell has error {chosen:.12g}, and the least is {errors.min():.12g}.")


def error_count_range(reference: Functions, model: Svm, X: Array, y: Array) -> tuple[int, int]:
    """The fewest and the most errors, given that a score near 0 may fall on either side."""
    margins = y * reference.svm_scores(model, X)
    return int((margins < -TRAINED_SCORE).sum()), int((margins <= TRAINED_SCORE).sum())


def tune_and_test(
    submission: Functions, reference: Functions, case: tuple[Any, ...], is_best: Array
) -> tuple[int, int]:
    """`is_best` marks the cells that may be chosen. Returns the one that was."""
    X, y, X_test, y_test, _, Cs, gammas = case
    # Asked for every cell that could be chosen, so that the handout has them all on record.
    counts = {
        (i, j): error_count_range(
            reference, reference.train_svm(X, y, Cs[i], gammas[j]), X_test, y_test
        )
        for i, j in np.argwhere(is_best).tolist()
    }
    model, C, test_errors = items(submission.tune_and_test(*case), "a Tuned of three fields", 3)
    i, j = cell_of(C, results.svm(model, X.shape[1]).gamma, Cs, gammas)
    if not is_best[i, j]:
        raise Wrong(
            f"C = {Cs[i]:g} with gamma = {gammas[j]:g} is not of least cross-validation error.",
            expected=" or ".join(f"C = {Cs[a]:g}, gamma = {gammas[b]:g}" for a, b in counts),
            actual=f"C = {Cs[i]:g}, gamma = {gammas[j]:g}",
            symptom=[Cs[i], gammas[j]],
        )
    trained_svm(reference, model, X, y, Cs[i], gammas[j])
    expect_between(test_errors, *counts[i, j], "Tuned.test_errors")
    return i, j
