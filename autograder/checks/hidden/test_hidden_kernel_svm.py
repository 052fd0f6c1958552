"""Part 1."""

import numpy as np

from checks.hidden import oracles
from checks.public import test_part1_kernel_svm as part1
from checks.public.inputs import (
    HUNDREDS,
    MANY,
    by_class,
    clouds,
    crowd,
    decimals,
    float_labels,
    lattice,
    moved,
    points,
    signs,
    svm,
    table,
)
from checks.public.results import expect_between
from checks.public.shares import HIDDEN
from checks.public.shrinking import simpler
from marginkit.checking.api import Case, Families, Functions, cases, task
from records import Svm

KERNELS: Families = {
    "two features": [(points(11, 7, 2), points(12, 4, 2), 0.7)],
    "more features": [
        (points(13, 2, 7), points(14, 5, 7), 0.05),
        (points(15, 9, 3), points(16, 6, 3), 0.2),
    ],
}
ROWS = points(17, 4, 2)
ROUNDED = decimals(1, 24, 5)
SPECIAL_KERNELS: Families = {
    "one row": [(points(18, 1, 3), points(19, 1, 3), 0.1)],
    "as many rows in X as in Z": [(points(20, 4, 2), points(21, 4, 2), 0.4)],
    "as many rows as features": [
        (points(22, 3, 3), points(23, 5, 3), 0.2),
        (points(24, 5, 3), points(25, 3, 3), 0.2),
    ],
    "rows that repeat": [
        (ROWS[[1, 0, 1]], ROWS[[2, 0, 0, 3, 1]], 0.4),
        (ROWS, ROWS, 0.9),
        (ROUNDED[:20], ROUNDED, 0.2),
    ],
    "values of 0": [(table([[0, 0], [0, 1], [2, 0]]), table([[1, 0.5], [0, 0]]), 0.3)],
    "a gamma that is an integer": [(ROWS / 2, points(26, 3, 2) / 2, gamma) for gamma in (1, 3)],
    "rows away from the origin": [(ROWS - 8, points(27, 3, 2) - 8, 0.3)],
    "rows that are far apart": [(ROWS, points(28, 3, 2) * 16, 2.5)],
    "very close rows, and a large gamma": [
        (ROWS / 64, points(29, 3, 2) / 64, 1000.0),
        (ROWS / 2**24, points(29, 3, 2) / 2**24, 2.0**46),
    ],
    "large values, and a small gamma": [(ROWS * 2**16, points(30, 3, 2) * 2**16, 2.0**-34)],
    "thousands of rows": [
        (points(31, MANY, 2), ROWS[:3], 0.3),
        (ROWS[:3], points(32, MANY, 2), 0.3),
    ],
}

TRAININGS: Families = {
    "two features": [(*clouds(11, 20, 2, plus=13), 2.5, 0.3)],
    "more features": [(*clouds(13, 15, 4, plus=6), 3.0, 0.15)],
}
SPECIAL_TRAININGS: Families = {
    "a very small or a very large C": [
        (*clouds(12, 19, 2, plus=9), 0.01, 0.5),
        (*clouds(14, 14, 2, plus=8), 500.0, 0.25),
    ],
    "a C and a gamma that are integers": [(*clouds(15, 11, 2, plus=4), 5, 2)],
    "one feature": [(*clouds(16, 12, 1, plus=5), 5.0, 1.5)],
    "rows that repeat": [(*lattice(17, 18, 2, plus=11), 2.0, 0.75)],
    "a class of one row": [(table([[2, 1], [1, 0.5]]), signs("-+"), 20.0, 0.5)],
    "rows sorted by class": [(*by_class(*clouds(18, 10, 2, plus=6)), 4.0, 0.5)],
    "labels stored as floats": [(*float_labels(*clouds(19, 8, 2, plus=3)), 4.0, 0.5)],
    "rows away from the origin": [(*moved(*clouds(20, 16, 2, plus=7), shift=-6), 4.0, 0.5)],
    "hundreds of rows": [(*crowd(21, HUNDREDS), 2.0, 0.5)],
}

SCORINGS = {
    "two features": [(svm(4, 5, 2, 0.75, 0.5), points(2, 7, 2))],
    "more features": [(svm(5, 9, 4, 0.2, -1.25), points(1, 5, 4))],
}
MODEL = svm(9, 4, 2, 0.5, -0.75)
SPECIAL_SCORINGS: Families = {
    "one feature": [(svm(6, 3, 1, 1.5, 0.5), points(3, 5, 1))],
    "one support vector": [(svm(7, 1, 2, 0.25, 0.5), points(4, 3, 2))],
    "as many rows as support vectors, or as features": [
        (MODEL, points(5, 4, 2)),
        (MODEL, points(6, 2, 2)),
    ],
    "a bias of 0": [(MODEL._replace(bias=0.0), points(7, 3, 2))],
    "a score of exactly 0": [
        (
            Svm(table([[1, 2], [3, 2]]), np.array([1.5, -1.5]), 0.0, 0.5),
            table([[2, 1], [1, 3], [2, 4]]),
        )
    ],
    "a row that is a support vector": [
        (MODEL, MODEL.support_vectors[:3]),
        (svm(10, 24, 5, 0.2, 0.5)._replace(support_vectors=ROUNDED), ROUNDED[:20]),
    ],
    "support vectors that repeat": [
        (MODEL._replace(support_vectors=MODEL.support_vectors[[0, 1, 0, 1]]), points(8, 5, 2))
    ],
    "rows far from every support vector": [(MODEL, points(9, 3, 2) + 60)],
    "large scores": [(MODEL._replace(coefficients=MODEL.coefficients * 200), points(10, 5, 2))],
    "thousands of rows, or of support vectors": [
        (MODEL, points(11, MANY, 2)),
        (svm(8, MANY, 2, 0.25, 0.5), points(12, 3, 2)),
    ],
}

SWEEPS: Families = {
    "two features": [(*clouds(57, 30, 2, plus=17), [0.25, 1.5, 6.0])],
    "more features": [(*clouds(6, 23, 3, plus=8), [0.1, 0.75])],
}
SPECIAL_SWEEPS: Families = {
    "gammas that are integers": [(*part1.SWEEP_ROWS, [1, 3])],
    "a gamma that is listed twice": [(*part1.SWEEP_ROWS, [0.5, 0.5])],
    "a single gamma": [(*part1.SWEEP_ROWS, [0.125])],
    "every row is right before the last gamma": [(*part1.SWEEP_ROWS, [100.0, 1000.0])],
    "one feature": [(*clouds(23, 21, 1, plus=12), [20.0])],
    "rows that repeat": [(*lattice(24, 27, 2, plus=17), [8.0])],
    "hundreds of rows": [(*crowd(25, HUNDREDS), [0.25])],
}


@task("1.1", weight=HIDDEN / 2)
@cases(KERNELS, simpler("X Z"), special=SPECIAL_KERNELS)
def test_kernel(submission: Functions, reference: Functions, case: Case) -> None:
    part1.test_kernel(submission, reference, case)


@task("1.2", weight=HIDDEN / 2)
@cases(TRAININGS, simpler("X y"), special=SPECIAL_TRAININGS)
def test_training(submission: Functions, reference: Functions, case: Case) -> None:
    part1.test_training(submission, reference, case)


@task("1.3", weight=HIDDEN / 2)
@cases(SCORINGS, simpler("svm X"), special=SPECIAL_SCORINGS)
def test_scores(submission: Functions, reference: Functions, case: Case) -> None:
    part1.test_scores(submission, reference, case)


@task("1.4", weight=HIDDEN / 2)
@cases(SWEEPS, simpler("X y grid"), special=SPECIAL_SWEEPS)
def test_sweep(submission: Functions, reference: Functions, case: Case) -> None:
    low, high = oracles.accuracy_ranges(reference, *case)
    expect_between(submission.gamma_sweep(*case), low, high, "The accuracy")
