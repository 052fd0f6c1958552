"""Judging the results of parts 1 and 2 that have more than one right form."""

from typing import Any

import numpy as np

from checks.public.results import expect, expect_between, indices, items, number, numbers, rows_of
from checks.public.tolerances import CLOSE, TRAINED_SCORE
from marginkit.checking.api import Functions, Wrong
from records import Array, Svm


def read_svm(value: Any, d: int) -> Svm:
    vectors, coefficients, bias, gamma = items(value, "an Svm of four fields", 4)
    coefficients = numbers(coefficients, None, "Svm.coefficients")
    vectors = numbers(
        vectors, (len(coefficients), d), "Svm.support_vectors, a row per coefficient,"
    )
    return Svm(vectors, coefficients, number(bias, "Svm.bias"), number(gamma, "Svm.gamma"))


def trained_svm(
    reference: Functions, value: Any, X: Array, y: Array, C: float, gamma: float
) -> None:
    """Two SVMs are the same if they score alike, whatever order their support vectors are in."""
    model = read_svm(value, X.shape[1])
    expect(model.gamma, gamma, "Svm.gamma")
    rows = rows_of(X, model.support_vectors, "Each support vector")
    by_row = np.bincount(rows, model.coefficients, len(X))
    probes = np.vstack([X, X + 0.5])
    scores = reference.rbf_kernel(probes, X, gamma) @ by_row + model.bias
    right = reference.train_svm(X, y, C, gamma)
    gap = np.abs(scores - reference.svm_scores(right, probes))
    if not gap.max() <= TRAINED_SCORE:
        raise Wrong(
            f"This is not the SVM for these rows at C = {C:g} and gamma = {gamma:g}: its score at "
            f"{probes[gap.argmax()].tolist()} is off by {gap.max():.3g}.",
            expected=right,
        )


def make_folds(submission: Functions, n: int, k: int, seed: int) -> None:
    def partition(seed: int) -> list[list[int]]:
        result = submission.make_folds(n, k, np.random.default_rng(seed))
        folds = [indices(fold, n, "A fold") for fold in items(result, "a list of index arrays")]
        if len(folds) != k:
            symptom = "more folds" if len(folds) > k else "fewer folds"
            raise Wrong(f"There should be {k} folds, but there are {len(folds)}.", symptom=symptom)
        uses = np.bincount(np.concatenate(folds), minlength=n)
        if uses.max() > 1:
            slides = set(folds[0][1:]) <= set(folds[1])
            message = f"Row {uses.argmax()} is held out {uses.max()} times, and should be once."
            raise Wrong(message, symptom="slides" if slides else "repeats")
        if uses.min() == 0:
            raise Wrong(f"Row {uses.argmin()} is in no fold.", symptom="left out")
        sizes = [len(fold) for fold in folds]
        if max(sizes) - min(sizes) > 1:
            raise Wrong(f"The sizes {sizes} differ by more than 1.", symptom="uneven")
        return sorted(sorted(fold.tolist()) for fold in folds)

    first = partition(seed)
    if n < 20 or k > n // 2:
        return  # too few ways to split for chance to be ruled out
    if partition(seed) != first:
        message = "The same rng state gave different folds. Take all randomness from rng."
        raise Wrong(message, symptom="not repeatable")
    if all(partition(seed + step) == first for step in range(1, 7)):
        in_order = all(len(set(np.diff(fold))) <= 1 for fold in first)
        message = "Seven different generators all put the same rows together."
        raise Wrong(message, symptom="in order" if in_order else "one shuffle")


def cell_of(C: Any, gamma: Any, Cs: list[float], gammas: list[float]) -> tuple[int, int]:
    def position(value: Any, grid: list[float], name: str) -> int:
        gaps = np.abs(number(value, name) / np.array(grid) - 1)
        if not gaps.min() <= CLOSE:
            raise Wrong(f"{name} should be one of {grid}, but it is {number(value):g}.")
        return int(gaps.argmin())

    return position(C, Cs, "C"), position(gamma, gammas, "gamma")


def best_parameters(
    submission: Functions, errors: Array, Cs: list[float], gammas: list[float]
) -> None:
    C, gamma = items(submission.best_parameters(errors, Cs, gammas), "a pair (C, gamma)", 2)
    chosen = errors[cell_of(C, gamma, Cs, gammas)]
    if chosen > errors.min():
        raise Wrong(
            f"The cell that you chose has error {chosen:g}, and the least is {errors.min():g}."
        )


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
    i, j = cell_of(C, read_svm(model, X.shape[1]).gamma, Cs, gammas)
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
