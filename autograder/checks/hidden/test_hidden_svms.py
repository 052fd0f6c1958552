"""Parts 1, 2 and 7."""

import numpy as np
from numpy.random import RandomState

from checks.hidden import oracles
from checks.public import judge_svms
from checks.public import test_part1_kernel_svm as part1
from checks.public import test_part7_comparison as part7
from checks.public.inputs import clouds, folds, lattice, points, split, svm, table
from checks.public.results import expect_between, numbers
from checks.public.shrinking import simpler
from checks.public.tolerances import CLOSE
from marginkit.checking.api import Case, Families, Functions, cases, task
from records import Array

KERNELS = {
    "one feature and many, one row and many": [
        (points(s, n, d), points(s + 1, m, d), gamma)
        for s, (n, m, d, gamma) in enumerate(
            [
                (5, 5, 2, 0.7),
                (1, 1, 1, 3),
                (6, 1, 1, 0.25),
                (1, 4, 7, 0.05),
                (3, 3, 3, 0.2),
                (70, 9, 2, 1.5),
            ]
        )
    ],
    "repeated, shifted and very close rows": [
        (X := points(7, 4, 2), X[[2, 0, 0, 3]], 0.4),
        (X, X, 0.9),
        (points(8, 3, 2, -8), points(9, 4, 2, -8), 0.3),
        (points(8, 4, 2) / 64, points(9, 3, 2) / 64, 1000),
        (points(8, 4, 3) * 32, points(9, 5, 3) * 32, 1e-4),
    ],
}
TRAININGS: Families = {
    "small and large C and gamma": [
        (*clouds(11, 20, 2), 0.1, 0.5),
        (*clouds(12, 20, 2, plus=13), 100, 0.25),
        (*clouds(13, 15, 3, plus=5), 3, 5),
        (*clouds(11, 20, 2), 2.5, 0.05),
    ],
    "unbalanced, shifted, repeated and tiny data": [
        (*clouds(14, 21, 1, plus=3, shift=-6), 5, 1.5),
        (*clouds(15, 12, 5, plus=10), 2, 0.1),
        (*lattice(16, 18, 2, plus=11), 1, 0.75),
        (table([2, 1]), np.array([-1, 1]), 20, 0.5),
    ],
}
SCORINGS = {
    "any model, on any rows": [
        (svm(3, 5, 3, 0.2, -1.25), points(1, 5, 3)),
        (svm(4, 2, 1, 3, 0.5), points(2, 7, 1)),
        (svm(5, 9, 2, 0.75, 0.0), points(3, 70, 2)),
    ],
    "one row, far rows, and large scores": [
        (svm(6, 4, 4, 0.1, 2.5), points(4, 1, 4)),
        (svm(7, 3, 2, 0.5, -0.25, -8), points(5, 6, 2, -8)),
        (svm(8, 4, 2, 1, 0.125), points(6, 3, 2, 9)),
        (model := svm(9, 4, 2, 0.5, -3), model.support_vectors),
        (model._replace(coefficients=model.coefficients * 20), points(7, 4, 2)),
    ],
}
SWEEPS: Families = {
    "unsorted and repeated gammas": [
        (*clouds(21, 40, 2, plus=23), [8, 0.01, 100, 8]),
        (*clouds(32, 23, 3, plus=8), [0.1]),
    ],
    "integer gammas, one feature, and repeated rows": [
        (*clouds(23, 31, 1, plus=12, shift=-5), [1000, 1]),
        (*lattice(24, 27, 2, plus=17), [2, 1]),
    ],
}


@task("1.1")
@cases(KERNELS, simpler("X Z"))
def test_kernel(submission: Functions, reference: Functions, case: Case) -> None:
    part1.test_kernel(submission, reference, case)


@task("1.2")
@cases(TRAININGS, simpler("X y"))
def test_training(submission: Functions, reference: Functions, case: Case) -> None:
    part1.test_training(submission, reference, case)


@task("1.3")
@cases(SCORINGS, simpler("svm X"))
def test_scores(submission: Functions, reference: Functions, case: Case) -> None:
    part1.test_scores(submission, reference, case)


def accuracy_ranges(reference: Functions, X: Array, y: Array, gammas: list[float]) -> Array:
    models = [reference.train_svm(X, y, 1, gamma) for gamma in gammas]
    errors = np.array([judge_svms.error_count_range(reference, m, X, y) for m in models])
    return np.asarray(1 - errors.T[::-1] / len(y))


@task("1.4")
@cases(SWEEPS, simpler("X y grid"))
def test_sweep(submission: Functions, reference: Functions, case: Case) -> None:
    low, high = accuracy_ranges(reference, *case)
    expect_between(submission.gamma_sweep(*case), low, high, "The accuracy")


def folded(seed: int, data: tuple[Array, Array], k: int) -> Case:
    X, y = data
    return X, y, folds(seed, y, [len(part) for part in np.array_split(y, k)])


def doubled(X: Array, y: Array) -> tuple[Array, Array]:
    return np.tile(X, (2, 1)), np.tile(y, 2)


def choice(seed: int, rows: int, columns: int, levels: int) -> Case:
    rng = RandomState(seed)
    Cs, gammas = rng.permutation(rows) + 1, 10.0 ** -rng.permutation(columns)
    return rng.randint(1, levels + 1, (rows, columns)) / levels, Cs.tolist(), gammas.tolist()


def tuning(seed: int, d: int, k: int, Cs: list[float], gammas: list[float]) -> Case:
    X, y, X_test, y_test = split(seed, 23, 31, d, plus=13)
    return X, y, X_test, y_test, folded(seed, (X, y), k)[2], Cs, gammas


APART = table([0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 4, 4.25, 4.5])
APART_LABELS = np.array([1] * 7 + [-1] * 3)
APART_FOLDS = [np.array([8, 0, 2, 4, 6]), np.array([1, 9, 3, 5, 7])]

FOLDS = {
    "sizes that do not divide evenly": [
        (103, 10, 3),
        (29, 5, 4),
        (21, 2, 5),
        (11, 4, 6),
        (37, 3, 7),
    ],
    "even splits, and one row to a fold": [
        (40, 4, 8),
        (7, 7, 9),
        (2, 2, 10),
        (300, 12, 11),
        (9, 8, 12),
    ],
}
ERRORS = {
    "uneven folds and unbalanced classes": [
        (*folded(31, clouds(31, 26, 2, plus=17), 4), 20, 0.5),
        (*folded(32, clouds(32, 23, 1, plus=8, shift=-5), 3), 0.25, 2),
        (*folded(33, clouds(33, 4, 3), 4), 5, 0.1),
    ],
    "rows that repeat, and a second call": [
        (*folded(34, doubled(*clouds(34, 11, 2)), 3), 50, 4.0),
        (*folded(35, doubled(*clouds(34, 11, 2)), 2), 50, 0.03),
        (*folded(36, lattice(36, 25, 2, plus=10), 3), 4, 1),
    ],
}
GRIDS = {
    "an unsorted square grid": [(*folded(41, clouds(41, 31, 2, plus=18), 2), [30, 0.2], [3, 0.05])],
    "grids of integers, errors of 0, and a second call": [
        (*folded(42, clouds(42, 25, 1, plus=10), 3), [100, 1], [9]),
        (APART, APART_LABELS, APART_FOLDS, [5], [1, 4000]),
        (APART, np.roll(APART_LABELS, 1), APART_FOLDS, [5], [1, 4000]),
    ],
}
CHOICES = {
    "unsorted grids of any shape": [
        choice(s, *shape, 1000)
        for s, shape in enumerate([(2, 5), (5, 2), (3, 3), (1, 4), (4, 1), (1, 1), (10, 11)])
    ],
    "ties, near ties, and errors of 0 and 1": [
        *(choice(seed, 3, 4, 3) for seed in range(4)),
        (table([[0.5, 0.1], [0.1, 0.9]]), [1, 2], [3, 4]),
        (table([[0.1004, 0.1002], [0.1, 0.1003]]), [1, 2], [3, 4]),
        (table([[0, 0.1, 0.2]]), [5], [3, 2, 1]),
        (table([[0.1, 0.2, 0]]), [5], [3, 2, 1]),
        (table([[1, 1], [1, 1]]), [7, 8], [0.5, 0.25]),
        (table([[0.9, 0.8], [0.7, 0.95]]), [7, 8], [0.5, 0.25]),
    ],
}
TUNINGS = {
    "C and gamma are an optimum of the true cross-validation error": [
        tuning(50, 2, 3, [0.5, 20], [0.1, 3])
    ],
}
SPLITS = {
    "overlapping classes": [
        (*split(156, 23, 29, 2, plus=14), 30, 1.5, 5),
        (*split(62, 19, 19, 3), 0.3, 0.1, 3),
    ],
    "one round, and an ensemble that may stop early": [
        (*split(63, 21, 17, 1, plus=8), 2, 4, 1),
        (
            table([0, 1, 4, 5]),
            np.array([1, 1, -1, -1]),
            table([0, 4, 5]),
            np.array([-1, -1, 1]),
            5,
            0.5,
            4,
        ),
    ],
}


@task("2.1")
@cases(FOLDS)
def test_folds(submission: Functions, case: Case) -> None:
    judge_svms.make_folds(submission, *case)


def expect_rates(result: object, ranges: Array) -> None:
    """Pooled, or the mean of the folds' rates."""
    rates = numbers(result, ranges.shape[2:], "The error rate")
    low, high = ranges[1]
    if not ((rates >= low - CLOSE) & (rates <= high + CLOSE)).all():
        expect_between(rates, ranges[0, 0], ranges[0, 1], "The error rate")


@task("2.2")
@cases(ERRORS, simpler("X y folds"))
def test_error(submission: Functions, reference: Functions, case: Case) -> None:
    X, y, folds, C, gamma = case
    ranges = oracles.cv_ranges(reference, X, y, folds, [C], [gamma])
    expect_rates(submission.cv_error(*case), ranges[..., 0, 0])


@task("2.3")
@cases(GRIDS, simpler("X y folds grid grid"))
def test_grid(submission: Functions, reference: Functions, case: Case) -> None:
    expect_rates(submission.cv_grid(*case), oracles.cv_ranges(reference, *case))


@task("2.4")
@cases(CHOICES)
def test_choice(submission: Functions, case: Case) -> None:
    judge_svms.best_parameters(submission, *case)


def best_cells(reference: Functions, case: Case) -> Array:
    ranges = oracles.cv_ranges(reference, *case[:2], *case[4:])
    is_best: Array = np.any([low <= high.min() + 1e-9 for low, high in ranges], axis=0)
    return is_best


@task("2.5")
@cases(TUNINGS, simpler("X y Z u folds grid grid"))
def test_tuning(submission: Functions, reference: Functions, case: Case) -> None:
    judge_svms.tune_and_test(submission, reference, case, best_cells(reference, case))


@task("2.5")
@cases({"the test rows play no part in the choice": [([5], [1, 0.0625])]})
def test_blind_to_test_rows(submission: Functions, reference: Functions, case: Case) -> None:
    """Both cells have no error, but they differ on the far test rows."""
    X_test, chosen = table([0.5] * 36 + [7] * 13), set()
    for far_label in (1, -1):
        y_test = np.array([1] * 36 + [far_label] * 13)
        y_test[:4] = -1  # 4 / 49 * 49 is just under 4, which catches a count made from a rate
        inputs = (APART, APART_LABELS, X_test, y_test, APART_FOLDS, *case)
        chosen.add(
            judge_svms.tune_and_test(submission, reference, inputs, best_cells(reference, inputs))
        )
    assert len(chosen) == 1, "Changing only the test labels changed your choice of C and gamma."


@task("7.1")
@cases(SPLITS)
def test_rates(submission: Functions, reference: Functions, case: Case) -> None:
    low, high = oracles.rate_ranges(reference, *case)
    part7.expect_rates(submission.compare(*case), low, high)
