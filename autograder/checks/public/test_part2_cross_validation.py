import numpy as np

from checks.public import judge_folds, judge_svms
from checks.public.examples import worked
from checks.public.inputs import Data, clouds, doubled, folds, split, table
from checks.public.results import expect
from checks.public.shares import EXAMPLE, PUBLIC
from marginkit.checking.api import Case, Functions, cases, task


def folded(seed: int, data: Data, k: int) -> Case:
    return *data, folds(seed, data[1], k)


def tuning(seed: int, n: int, m: int, plus: int) -> Case:
    X, y, X_test, y_test = split(seed, n, m, 2, plus)
    return X, y, X_test, y_test, folds(seed, y, 2)


SIZES = [(23, 10, 0), (103, 10, 1)]
LONG_FOLDS = [(43, 5, 2)]

# The last item of each case below is the number of errors in each fold.
ERRORS = [
    (*folded(79, clouds(79, 17, 2, plus=10), 3), 4.0, 0.5, [1, 4, 2]),
    (*folded(64, clouds(64, 15, 2, plus=6), 2), 10.0, 2.0, [2, 3]),
]
SPECIAL_ERRORS = {
    "rows that repeat": [(*folded(2, doubled(*clouds(2, 8, 2, plus=5)), 2), 10.0, 2.0, [2, 0])]
}
GRID = [0.75, 10.0], [0.25, 1.0, 4.0]
GRIDS = [
    (
        *folded(415, clouds(415, 19, 2, plus=11), 2),
        *GRID,
        [[[3, 4, 4], [4, 4, 4]], [[2, 5, 4], [2, 2, 5]]],
    )
]
SPECIAL_GRIDS = {
    "lists that are not in order": [
        (
            *folded(31, clouds(31, 16, 2, plus=9), 2),
            *([10.0, 0.75], [4.0, 0.25]),
            [[[2, 1], [3, 0]], [[2, 1], [2, 1]]],
        )
    ]
}

CHOICES = [
    (table([[0.4, 0.3, 0.45], [0.2, 0.35, 0.1]]), [1.5, 10.0], [0.5, 2.0, 8.0]),
    (table([[0.45, 0.4], [0.3, 0.35], [0.2, 0.25]]), [0.5, 10.0, 100.0], [0.3, 3.0]),
    (table([[0.3, 0.2, 0.1, 0.15], [0.4, 0.25, 0.45, 0.35]]), [0.5, 2.0], [0.1, 4.0, 5.0, 6.0]),
]
SPECIAL_CHOICES = {
    "several cells tie for the least error": [
        (table([[0.4, 0.1, 0.3], [0.1, 0.2, 0.25]]), [1.5, 2.0], [0.5, 3.0, 4.0])
    ],
    "lists that are not in order": [
        (table([[0.4, 0.3, 0.45], [0.2, 0.35, 0.1]]), [10.0, 1.5], [2.0, 8.0, 0.5])
    ],
}
TUNINGS = [(*tuning(1352, 17, 13, plus=10), *GRID)]
# One input has six cells, so a wrong choice on it matches a known mistake by chance too often.
MORE_TUNINGS = [(*tuning(seed, 14, 9, plus=8), *GRID) for seed in (1, 2, 3)]


@task("2.1", weight=2)
@cases({"the folds share no row": SIZES})
def test_folds_are_disjoint(submission: Functions, case: Case) -> None:
    judge_folds.disjoint(submission, *case)


@task("2.1", weight=2)
@cases({"every row is in a fold": SIZES})
def test_folds_are_complete(submission: Functions, case: Case) -> None:
    judge_folds.complete(submission, *case)


@task("2.1", weight=2)
@cases({"k folds, with sizes within 1 of each other": SIZES})
def test_folds_are_even(submission: Functions, case: Case) -> None:
    judge_folds.even(submission, *case)


@task("2.1", weight=2)
@cases({"the rows are shuffled": LONG_FOLDS})
def test_folds_are_shuffled(submission: Functions, case: Case) -> None:
    judge_folds.shuffled(submission, *case)


@task("2.1")
@cases({}, special={"the shuffle comes from rng alone": LONG_FOLDS})
def test_folds_come_from_rng(submission: Functions, case: Case) -> None:
    judge_folds.drawn_from_rng(submission, *case)


@task("2.2", weight=EXAMPLE)
@cases(worked("2.2", "X v folds - -"))
def test_error_by_hand(submission: Functions, case: Case) -> None:
    with judge_svms.showing_folds(case[2], errors=[1, 0]):
        expect(submission.cv_error(*case[:-1]), case[-1], "The error rate")


def expect_counts(result: object, case: Case) -> None:
    rates = judge_svms.cv_rates(np.array(case[-1]), folds=case[2])
    judge_svms.expect_cv_rates(result, rates, rates)


@task("2.2", weight=PUBLIC)
@cases({"shuffled folds of unequal sizes": ERRORS}, special=SPECIAL_ERRORS)
def test_error(submission: Functions, case: Case) -> None:
    with judge_svms.showing_folds(case[2], errors=case[-1]):
        expect_counts(submission.cv_error(*case[:-1]), case)


@task("2.3", weight=EXAMPLE + PUBLIC)
@cases({"a row for each C and a column for each gamma": GRIDS}, special=SPECIAL_GRIDS)
def test_grid(submission: Functions, case: Case) -> None:
    expect_counts(submission.cv_grid(*case[:-1]), case)


@task("2.4", weight=EXAMPLE)
@cases(worked("2.4", "X - -"))
def test_choice_by_hand(submission: Functions, case: Case) -> None:
    judge_svms.best_parameters(submission, *case[:-1])


@task("2.4", weight=PUBLIC)
@cases({"a cell of least error": CHOICES}, special=SPECIAL_CHOICES)
def test_choice(submission: Functions, case: Case) -> None:
    judge_svms.best_parameters(submission, *case)


@task("2.5", weight=EXAMPLE + PUBLIC)
@cases({"chosen by cross-validation, refitted and tested": TUNINGS}, probes=MORE_TUNINGS)
def test_tuning(submission: Functions, reference: Functions, case: Case) -> None:
    errors = reference.cv_grid(*case[:2], *case[4:])
    judge_svms.tune_and_test(submission, reference, case, errors == errors.min())
