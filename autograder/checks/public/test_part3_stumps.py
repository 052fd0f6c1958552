from collections.abc import Sequence

import numpy as np
from numpy.random import RandomState

from checks.public import judge_stumps
from checks.public.examples import worked
from checks.public.inputs import clouds, points, signs, table, weights
from checks.public.results import expect
from checks.public.shares import EXAMPLE, PUBLIC
from checks.public.shrinking import simpler
from marginkit.checking.api import Case, Families, Functions, cases, task
from records import Array, Stump

Numbers = Sequence[float] | Array


def on_a_line(text: str, w: Numbers | None = None, x: Numbers | None = None) -> Case:
    """One feature, whose values are 1, 2, 3... unless given. The weights are scaled to sum to 1."""
    y = signs(text)
    shares = np.ones(len(y)) if w is None else np.array(w)
    return table(range(1, len(y) + 1) if x is None else x), y, shares / shares.sum()


def in_a_plane(text: str, w: Numbers | None = None, x: Numbers | None = None) -> Case:
    """The same rows shuffled, beside a feature that mixes the classes evenly and so is no help."""
    X, y, shares = on_a_line(text, w, x)
    place = np.empty(len(y))
    for rows in (y > 0, y < 0):
        place[rows] = (np.arange(rows.sum()) + 0.5) / rows.sum()
    useless = np.sort(X[:, 0])[place.argsort(kind="stable").argsort()]
    order = RandomState(len(y)).permutation(len(y))
    return np.column_stack([useless, X])[order], y[order], shares[order]


def weighted(seed: int, n: int, d: int, plus: int, polarity: int) -> Case:
    X, y = clouds(seed, n, d, plus)
    return X * polarity, y, weights(seed, n)


def about(symptom: str | None, *problems: Case) -> list[Case]:
    """`symptom` names the one way in which these are special, if there is one."""
    return [(*problem, symptom) for problem in problems]


PREDICTIONS = [
    (Stump(1, 0.3125, 1), points(1, 5, 2)),
    (Stump(0, -0.5625, -1), points(2, 6, 2)),
    (Stump(2, 0.4375, -1), points(3, 7, 3)),
]
SPECIAL_PREDICTIONS = {
    "a row exactly on the threshold": [
        (Stump(1, 2.0, polarity), table([[5, 1], [4, 2], [6, 3]])) for polarity in (1, -1)
    ]
}

ONE_FEATURE = {
    "one feature": about(
        None,
        on_a_line("--+---++++"),
        on_a_line("++-+++----"),
        on_a_line("+-+-+--+", x=[6, 1, 8, 4, 2, 5, 3, 7]),
        on_a_line("--+-++", [3, 3, 1, 5, 4, 2]),
        on_a_line("--+-++", [3, 3, 5, 1, 4, 2]),
        on_a_line("--++-+", [5, 3, 4, 1, 3, 2], [4, 1, 5, 3, 2, 6]),
        on_a_line("++---+", [5, 4, 3, 3, 1, 2], [3, 5, 2, 1, 4, 6]),
    )
}
SEARCHES = {
    "several features, and uneven weights": about(
        None, weighted(1, 9, 3, 4, 1), weighted(31, 10, 2, 6, -1), weighted(24, 12, 3, 5, -1)
    )
}
SPECIAL_SEARCHES: Families = {
    "a stump that makes no error": about("perfect", in_a_plane("---++++"), in_a_plane("++++---")),
    "the best threshold is beside the first or the last row": about(
        "the ends",
        in_a_plane("---+---+", [2, 2, 2, 1, 2, 2, 2, 3]),
        in_a_plane("-+++-+++", [3, 2, 2, 2, 1, 2, 2, 2]),
    ),
    "the best stump gives every row one label": about(
        "one label for all",
        *(
            in_a_plane(text, [2, 2, 1, 2, 2], np.arange(1, 6) + shift)
            for shift in (0, -10)
            for text in ("++-++", "--+--")
        ),
    ),
    "rows with equal values": about(
        "equal values",
        in_a_plane("---+++", [3, 3, 1, 2, 3, 3], [1, 2, 3, 3, 4, 5]),
        in_a_plane("--+-++", [3, 3, 2, 1, 3, 3], [1, 2, 3, 3, 4, 5]),
        in_a_plane("+++---", [3, 3, 2, 1, 3, 3], [1, 2, 3, 3, 4, 5]),
        in_a_plane("++-+--", [3, 3, 1, 2, 3, 3], [1, 2, 3, 3, 4, 5]),
    ),
    "one value far from the rest": about(
        "uneven gaps", in_a_plane("++-+++----", x=[*range(1, 10), 100_000])
    ),
    "tiny values": about("small gaps", in_a_plane("++-+++----", x=np.arange(1, 11) / 2**30)),
}


@task("3.1", weight=EXAMPLE)
@cases(worked("3.1", "stump X"))
def test_prediction_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.stump_predict(*case[:-1]), case[-1], "The label")


@task("3.1", weight=PUBLIC)
@cases(
    {"any feature, either polarity": PREDICTIONS}, simpler("stump X"), special=SPECIAL_PREDICTIONS
)
def test_prediction(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.stump_predict(*case), reference.stump_predict(*case), "The label")


def judge_search(search: str, submission: Functions, reference: Functions, case: Case) -> None:
    X, y, w, symptom = case
    _, least = reference.best_stump_naive(X, y, w)
    judge_stumps.search(getattr(submission, search)(X, y, w), X, y, w, least, symptom)


@task("3.2", weight=EXAMPLE)
@cases(worked("3.2", "X v v"))
def test_naive_by_hand(submission: Functions, case: Case) -> None:
    judge_stumps.search(submission.best_stump_naive(*case[:3]), *case)


@task("3.2")
@cases({}, simpler("X y w"), special=ONE_FEATURE)
def test_naive_on_a_line(submission: Functions, reference: Functions, case: Case) -> None:
    judge_search("best_stump_naive", submission, reference, case)


@task("3.2", weight=PUBLIC)
@cases(SEARCHES, simpler("X y w"), special=SPECIAL_SEARCHES)
def test_naive(submission: Functions, reference: Functions, case: Case) -> None:
    judge_search("best_stump_naive", submission, reference, case)


@task("3.3", weight=EXAMPLE)
@cases(worked("3.3", "X v v"))
def test_fast_by_hand(submission: Functions, case: Case) -> None:
    judge_stumps.search(submission.best_stump_fast(*case[:3]), *case)


@task("3.3")
@cases({}, simpler("X y w"), special=ONE_FEATURE)
def test_fast_on_a_line(submission: Functions, reference: Functions, case: Case) -> None:
    judge_search("best_stump_fast", submission, reference, case)


@task("3.3", weight=PUBLIC - 2)
@cases(SEARCHES, simpler("X y w"), special=SPECIAL_SEARCHES)
def test_fast(submission: Functions, reference: Functions, case: Case) -> None:
    judge_search("best_stump_fast", submission, reference, case)


@task("3.3", required=True, weight=2)
def test_growth(submission: Functions) -> None:
    """time grows as n log n"""
    judge_stumps.growth(submission)
