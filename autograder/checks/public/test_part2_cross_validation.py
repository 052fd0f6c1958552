import numpy as np

from checks.public import judge_svms
from checks.public.examples import TITLE, worked
from checks.public.inputs import clouds, folds, split, table
from checks.public.results import expect
from marginkit.checking.api import Case, Functions, cases, task


def folded(seed: int, n: int, k: int, plus: int, copies: int = 1) -> Case:
    """Folds of one size, so that pooling the errors and averaging the rates agree."""
    X, y = (np.repeat(part, copies, axis=0) for part in clouds(seed, n, 2, plus))
    return X, y, folds(seed, y, [len(y) // k] * k)


def tuning(seed: int) -> Case:
    X, y, X_test, y_test = split(seed, 16, 13, 2, plus=9)
    return X, y, X_test, y_test, folds(seed, y, [8, 8]), [10, 0.5], [0.25, 4, 1]


ERRORS = [(*folded(5, 15, 3, plus=9), 4, 0.5), (*folded(16, 8, 2, plus=5, copies=2), 10, 2.0)]
GRIDS = [
    (*folded(15, 16, 2, plus=9), [10, 1], [1, 4, 0.25]),
    (*folded(2, 18, 3, plus=11), [3, 3], [1]),
]
CHOICES = [
    (table([[0.4, 0.3, 0.6], [0.2, 0.5, 0.1]]), [10, 1], [0.5, 2, 8]),
    (table([[0.5, 0.4], [0.3, 0.9], [0.2, 0.6]]), [1, 10, 100], [3, 0.3]),
    (table([[0.3, 0.2, 0.1], [0.4, 0.6, 0.5], [0.7, 0.8, 0.35]]), [1, 2, 3], [4, 5, 6]),
]
TUNINGS = [tuning(10)]


@task("2.1")
@cases({"a shuffled partition into even folds": [(23, 10, 0), (103, 10, 1), (6, 3, 2)]})
def test_folds(submission: Functions, case: Case) -> None:
    judge_svms.make_folds(submission, *case)


@task("2.2")
@cases(worked("2.2", "X v folds - -"))
def test_error_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.cv_error(*case[:-1]), case[-1], "The error rate")


@task("2.2")
@cases({"shuffled folds, and rows that repeat": ERRORS})
def test_error(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.cv_error(*case), reference.cv_error(*case), "The error rate")


@task("2.3")
@cases({"a row for each C and a column for each gamma": GRIDS})
def test_grid(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.cv_grid(*case), reference.cv_grid(*case), "The error rate")


@task("2.4")
@cases({"a cell of least error": [c[:-1] for c in worked("2.4", "X - -")[TITLE]] + CHOICES})
def test_choice(submission: Functions, case: Case) -> None:
    judge_svms.best_parameters(submission, *case)


@task("2.5")
@cases({"chosen by cross-validation, refitted and tested": TUNINGS})
def test_tuning(submission: Functions, reference: Functions, case: Case) -> None:
    errors = reference.cv_grid(*case[:2], *case[4:])
    judge_svms.tune_and_test(submission, reference, case, errors == errors.min())
