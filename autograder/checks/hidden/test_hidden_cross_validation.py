"""Part 2."""

from contextlib import nullcontext

import numpy as np
from numpy.random import RandomState

from checks.hidden import oracles
from checks.public import judge_folds, judge_svms
from checks.public.inputs import (
    HUNDREDS,
    MANY,
    by_class,
    clouds,
    crowd,
    float_labels,
    lattice,
    points,
    signs,
    table,
)
from checks.public.shares import HIDDEN
from checks.public.shrinking import simpler
from checks.public.test_part2_cross_validation import folded, tuning
from marginkit.checking.api import Case, Families, Functions, cases, task
from records import Array

SIZES = [(29, 5, 4), (37, 3, 7), (46, 7, 5)]
SPECIAL_SIZES = {
    "k divides n": [(40, 4, 8), (6, 3, 2)],
    "two folds": [(21, 2, 5)],
    "one row to a fold": [(7, 7, 9), (2, 2, 10)],
    "some folds of one row": [(9, 8, 12), (11, 7, 6)],
    "thousands of rows": [(MANY, 12, 11)],
}

# Two classes with a wide gap, so that a gamma of about 1 makes no error.
APART = np.column_stack([[1, 1.25, 1.5, 1.75, 2, 2.25, 5, 5.25, 5.5], points(1, 9, 1) / 8])
APART_LABELS = signs("++++++---")
APART_FOLDS = [np.array([8, 0, 2, 4, 6]), np.array([1, 7, 3, 5])]
SEPARABLE = APART, APART_LABELS, APART_FOLDS
ONE_CLASS_FOLDS = [np.array([3, 0, 1]), np.array([6, 2, 7]), np.array([4, 8, 5])]

ERRORS: Families = {
    "two features": [(*folded(36, clouds(36, 26, 2, plus=17), 4), 20.0, 0.5)],
    "more features": [(*folded(31, clouds(31, 23, 3, plus=9), 3), 2.5, 0.25)],
}
SPECIAL_ERRORS: Families = {
    "rows that repeat": [(*folded(36, lattice(36, 25, 2, plus=10), 2), 4.0, 1.5)],
    "folds of one row": [(*folded(33, clouds(33, 4, 2, plus=2), 4), 5.0, 0.1)],
    "folds of one size, one of which holds one class": [
        (APART, signs("++-+-+-+-"), ONE_CLASS_FOLDS, 5.0, 0.5)
    ],
    "no errors": [(*SEPARABLE, 5.0, 0.5)],
    "one feature": [(*folded(34, clouds(34, 15, 1, plus=6), 2), 3.0, 2.0)],
    "rows sorted by class": [(*folded(35, by_class(*clouds(35, 13, 2, plus=8)), 2), 9.0, 0.5)],
    "labels stored as floats, after a call with the same sizes": [
        (*folded(37, float_labels(*clouds(37, 13, 2, plus=5)), 2), 9.0, 0.5)
    ],
    "hundreds of rows": [(*crowd(38, HUNDREDS), np.array_split(np.arange(HUNDREDS), 2), 5.0, 0.25)],
}

GRIDS: Families = {
    "more Cs than gammas": [
        (*folded(41, clouds(41, 25, 2, plus=15), 2), [0.2, 2.0, 30.0], [0.05, 3.0])
    ],
}
SPECIAL_GRIDS: Families = {
    "a single C, or a single gamma": [
        (*folded(43, clouds(43, 17, 2, plus=7), 2), [4.0], [0.1, 5.0]),
        (*folded(43, clouds(43, 17, 2, plus=7), 2), [0.1, 20.0], [0.5]),
    ],
    "lists of integers": [(*folded(44, clouds(44, 19, 2, plus=8), 2), [1, 100], [2])],
    "a value that is listed twice": [
        (*folded(45, clouds(45, 15, 2, plus=6), 2), [3.0, 3.0], [0.5, 0.5])
    ],
    "a cell with no errors": [(*SEPARABLE, [5.0], [0.5, 4000.0])],
}


def choice(seed: int, rows: int, columns: int) -> Case:
    """The errors all differ, and both lists are in order."""
    errors = (RandomState(seed).permutation(rows * columns) + 3) / (2 * rows * columns + 8)
    Cs, gammas = 0.3 * 2.0 ** np.arange(rows), 0.07 * 3.0 ** np.arange(columns)
    return errors.reshape(rows, columns), Cs.tolist(), gammas.tolist()


def on_a_grid(errors: list[list[float]]) -> Case:
    return table(errors), [0.5, 2.5], [0.25, 3.5, 9.5]


CHOICES = {
    "more gammas than Cs": [choice(1, 2, 5), choice(2, 3, 4), choice(3, 10, 11)],
    "more Cs than gammas": [choice(4, 5, 2), choice(5, 4, 3), choice(6, 7, 4)],
}
SPECIAL_CHOICES: Families = {
    "several cells tie for the least error": [
        on_a_grid([[0.3, 0.2, 0.1], [0.1, 0.4, 0.3]]),
        on_a_grid([[0.1, 0.3, 0.1], [0.2, 0.4, 0.3]]),
        on_a_grid([[0.3, 0.1, 0.4], [0.2, 0.1, 0.3]]),
        on_a_grid([[0.25] * 3] * 2),
    ],
    "the first cell is best": [on_a_grid([[0.1, 0.2, 0.3], [0.15, 0.4, 0.35]])],
    "errors that are very close": [
        on_a_grid((0.125 + np.array([[3, 1, 2], [4, 0, 5]]) * gap).tolist())
        for gap in (2**-13, 2**-32)
    ],
    "an error of 0": [
        on_a_grid([[0.1, 0, 0.2], [0.3, 0.4, 0.15]]),
        on_a_grid([[0, 0.1, 0.2], [0.3, 0.4, 0.15]]),
    ],
    "errors of 1/2 and more": [
        on_a_grid([[0.9, 0.8, 0.6], [0.7, 0.5, 0.95]]),
        on_a_grid([[1, 1, 1], [1, 1, 1]]),
    ],
    "a square grid": [choice(7, 3, 3), choice(8, 4, 4)],
    "a single C, or a single gamma": [choice(9, 1, 4), choice(10, 4, 1), choice(11, 1, 1)],
    "lists of integers": [
        (choice(12, 2, 3)[0], [1, 10], [0.5, 2.5, 4.5]),
        (choice(12, 2, 3)[0], [0.5, 2.5], [1, 10, 100]),
    ],
    "a grid of hundreds of cells": [
        (np.linspace(0.45, 0.1, 23 * 29).reshape(23, 29), *choice(13, 23, 29)[1:])
    ],
}


def one_cell(X_test: Array, y_test: Array) -> Case:
    """A grid of one cell, so that only the refit and the count are left to go wrong."""
    return APART, APART_LABELS, X_test, y_test, APART_FOLDS, [5.0], [0.5]


def near_the_rows(n: int, wrong: int) -> tuple[Array, Array]:
    """n test rows that lie among the training rows. The last few have the other class's label."""
    rows = np.arange(n) % len(APART)
    y_test = APART_LABELS[rows]
    y_test[n - wrong :] *= -1
    return APART[rows] + points(n, n, 2) / 16, y_test


TUNINGS = {
    "more Cs than gammas": [(*tuning(16, 21, 29, plus=9), [0.5, 3.0, 20.0], [0.1, 3.0])],
    "another split": [(*tuning(122, 21, 29, plus=9), [0.5, 20.0], [0.1, 3.0])],
}
SPECIAL_TUNINGS: Families = {
    "lists of integers that are not in order": [(*tuning(1275, 21, 29, plus=9), [20, 1], [1])],
    "test rows of one class, with no errors": [one_cell(APART[6:], APART_LABELS[6:])],
    "one test row": [one_cell(*near_the_rows(1, wrong=1))],
    "thousands of test rows": [one_cell(*near_the_rows(MANY, wrong=3))],
}


@task("2.1", weight=2)
@cases({"other sizes: the folds share no row": SIZES})
def test_folds_are_disjoint(submission: Functions, case: Case) -> None:
    judge_folds.disjoint(submission, *case)


@task("2.1", weight=2)
@cases({"other sizes: an even partition": SIZES}, special=SPECIAL_SIZES)
def test_folds_are_even(submission: Functions, case: Case) -> None:
    judge_folds.even(submission, *case)


@task("2.1", weight=2)
@cases(
    {"other sizes: the rows are shuffled": SIZES},
    special={"k divides n": [(40, 4, 8)], "thousands of rows": [(MANY, 12, 11)]},
)
def test_folds_are_shuffled(submission: Functions, case: Case) -> None:
    judge_folds.shuffled(submission, *case)


@task("2.2", weight=HIDDEN / 2)
@cases(ERRORS, simpler("X y folds"), special=SPECIAL_ERRORS)
def test_error(submission: Functions, reference: Functions, case: Case) -> None:
    X, y, folds, C, gamma = case
    low, high = oracles.cv_ranges(reference, X, y, folds, [C], [gamma])[..., 0, 0]
    fewest, most = oracles.fold_errors(reference, X, y, folds, [C], [gamma])[..., 0, 0].T
    with judge_svms.showing_folds(folds, fewest) if (fewest == most).all() else nullcontext():
        judge_svms.expect_cv_rates(submission.cv_error(*case), low, high)


@task("2.3", weight=HIDDEN)
@cases(GRIDS, simpler("X y folds grid grid"), special=SPECIAL_GRIDS)
def test_grid(submission: Functions, reference: Functions, case: Case) -> None:
    judge_svms.expect_cv_rates(submission.cv_grid(*case), *oracles.cv_ranges(reference, *case))


@task("2.4", weight=HIDDEN / 2)
@cases(CHOICES, special=SPECIAL_CHOICES)
def test_choice(submission: Functions, case: Case) -> None:
    judge_svms.best_parameters(submission, *case)


def best_cells(reference: Functions, case: Case) -> Array:
    lows, highs = oracles.cv_ranges(reference, *case[:2], *case[4:])
    is_best = [low <= high.min() + 1e-9 for low, high in zip(lows, highs, strict=True)]
    return np.asarray(np.any(is_best, axis=0))


@task("2.5", weight=HIDDEN / 2)
@cases(TUNINGS, simpler("X y Z u folds grid grid"), special=SPECIAL_TUNINGS)
def test_tuning(submission: Functions, reference: Functions, case: Case) -> None:
    judge_svms.tune_and_test(submission, reference, case, best_cells(reference, case))


@task("2.5")
@cases({}, special={"cells that tie, and the test rows may not choose": [([5.0], [1.0, 0.0625])]})
def test_blind_to_test_rows(submission: Functions, reference: Functions, case: Case) -> None:
    """Both cells have no error, but they differ on the far test rows."""
    X_test, chosen = table([[1.5, 0.125]] * 36 + [[8, 0.125]] * 13), set()
    for far_label in (1, -1):
        y_test = np.array([1] * 36 + [far_label] * 13)
        y_test[:4] = -1  # 4 / 49 * 49 is just under 4, which catches a count made from a rate
        inputs = (APART, APART_LABELS, X_test, y_test, APART_FOLDS, *case)
        chosen.add(
            judge_svms.tune_and_test(submission, reference, inputs, best_cells(reference, inputs))
        )
    assert len(chosen) == 1, "Changing only the test labels changed your choice of C and gamma."
