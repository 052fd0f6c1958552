import numpy as np

from checks.public import judge_stumps
from checks.public.examples import worked
from checks.public.inputs import points, table
from checks.public.results import expect
from checks.public.shrinking import simpler
from marginkit.checking.api import Case, Functions, cases, task
from records import Stump


def problem(about: str, X: object, signs: str, w: list[float] | None = None) -> Case:
    y = np.array([1 if sign == "+" else -1 for sign in signs])
    weights = np.array(w or [1] * len(y))
    return table(X), y, weights / weights.sum(), about


PREDICTIONS = [
    (Stump(1, 2.0, 1), table([[5, 1], [0, 2], [0, 3]])),
    (Stump(0, -1.0, -1), table([-2, -1, 0])),
    (Stump(2, 0.5, -1), points(1, 5, 3)),
]

# Each adds one difficulty to those before it, so the first to fail points to the cause.
SEARCHES = [
    problem("either polarity", [0, 1, 2, 3], "--++"),
    problem("either polarity", [0, 1, 2, 3], "++--"),
    problem("overlap", [0, 1, 2, 3, 4, 5, 6, 7], "---+-+++"),
    problem("overlap", [0, 1, 2, 3, 4, 5, 6, 7], "++--+---"),
    problem("unsorted rows", [2, 0, 3, 1], "+-+-"),
    problem("the ends", [0, 1, 2], "--+"),
    problem("the ends", [0, 1, 2], "-++"),
    problem("weights", [0, 1, 2, 3, 4], "--+-+", [3, 3, 1, 5, 4]),
    problem("weights", [0, 1, 2, 3, 4], "--+-+", [3, 3, 5, 1, 4]),
    problem("unsorted weights", [3, 0, 4, 2, 1], "--++-", [5, 3, 4, 1, 3]),
    problem("unsorted weights", [2, 4, 1, 0, 3], "++---", [5, 4, 3, 3, 1]),
    problem("features", [[0, 0, 0], [2, 3, 1], [1, 1, 2], [3, 2, 3]], "--++"),
    problem("features", [[0, 0, 0], [1, 3, 2], [2, 1, 1], [3, 2, 3]], "--++"),
    problem("one label for all", [0, 1, 2], "+-+", [2, 1, 2]),
    problem("one label for all", [0, 1, 2], "-+-", [2, 1, 2]),
    problem("one label for all", [-10, -9, -8], "+-+", [2, 1, 2]),
    problem("one label for all", [-10, -9, -8], "-+-", [2, 1, 2]),
    problem("equal values", [0, 0, 1], "-++"),
    problem("equal values", [0, 0, 1], "-+-"),
    problem("equal values", [0, 0, 0, 1], "++--"),
    problem("equal values", [0, 0, 1], "+--"),
    problem("equal values", [0, 1, 1, 1, 2], "--+++", [2, 1, 2, 2, 2]),
    problem("uneven gaps", [0, 1, 2, 100], "++--"),
    problem("uneven gaps", [0, 1, 2, 100_000], "++--"),
    problem("small gaps", [1 / 2**30, 2 / 2**30, 3 / 2**30], "+--"),
]


@task("3.1")
@cases(worked("3.1", "stump X"))
def test_prediction_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.stump_predict(*case[:-1]), case[-1], "The label")


@task("3.1")
@cases({"any feature, either polarity": PREDICTIONS}, simpler("stump X"))
def test_prediction(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.stump_predict(*case), reference.stump_predict(*case), "The label")


@task("3.2")
@cases(worked("3.2", "X v v"))
def test_naive_by_hand(submission: Functions, case: Case) -> None:
    judge_stumps.search(submission.best_stump_naive(*case[:3]), *case)


@task("3.2")
@cases({"small cases, one difficulty at a time": SEARCHES}, simpler("X y w"))
def test_naive(submission: Functions, reference: Functions, case: Case) -> None:
    X, y, w, about = case
    _, least = reference.best_stump_naive(X, y, w)
    judge_stumps.search(submission.best_stump_naive(X, y, w), X, y, w, least, about)


@task("3.3")
@cases({"small cases, one difficulty at a time": SEARCHES}, simpler("X y w"))
def test_fast(submission: Functions, reference: Functions, case: Case) -> None:
    X, y, w, about = case
    _, least = reference.best_stump_naive(X, y, w)
    judge_stumps.search(submission.best_stump_fast(X, y, w), X, y, w, least, about)


@task("3.3", required=True)
def test_growth(submission: Functions) -> None:
    """time grows as n log n"""
    judge_stumps.growth(submission)
