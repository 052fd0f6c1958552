"""Part 3."""

import numpy as np

from checks.hidden import oracles
from checks.public import judge_stumps
from checks.public import test_part3_stumps as part3
from checks.public.inputs import (
    HUGE,
    HUNDREDS,
    MANY,
    TINY,
    clouds,
    float_labels,
    lattice,
    points,
    signs,
    table,
    weights,
)
from checks.public.shares import HIDDEN
from checks.public.shrinking import simpler
from checks.public.test_part3_stumps import in_a_plane, on_a_line, weighted
from marginkit.checking.api import Case, Families, Functions, cases, task
from records import Array, Stump


def both_polarities(threshold: float, values: Array | list[float]) -> list[Case]:
    X = np.column_stack([points(1, len(values), 1), values])
    return [(Stump(1, threshold, polarity), X) for polarity in (1, -1)]


PREDICTIONS = {
    "two features": [
        (Stump(0, 0.1875, 1), points(4, 9, 2)),
        (Stump(1, -0.3125, -1), points(5, 8, 2)),
    ],
    "more features": [
        (Stump(3, -0.6875, 1), points(6, 11, 4)),
        (Stump(1, 0.5625, -1), points(7, 10, 5)),
    ],
}
STEPS = np.array([-2.0, -1.0, 1.0, 2.0])
SPECIAL_PREDICTIONS: Families = {
    "a row exactly on the threshold": both_polarities(-0.1, [-0.1, -3, -0.1, 2]),
    "a threshold of 0": both_polarities(0.0, STEPS),
    "a value of 0": [*both_polarities(0.5, [0, 1, -1]), *both_polarities(-0.5, [0, 1, -1])],
    "every row on one side": [*both_polarities(-9.5, STEPS), *both_polarities(9.5, STEPS)],
    "an infinite threshold": [*both_polarities(-np.inf, STEPS), *both_polarities(np.inf, STEPS)],
    "values very close to the threshold": both_polarities(1.5, 1.5 + STEPS * 2**-48),
    "tiny or huge values": [
        *both_polarities(TINY / 2, STEPS * TINY),
        *both_polarities(HUGE**3 / 2, STEPS * HUGE**3),
    ],
    "one row": [(Stump(1, 0.0625, 1), points(8, 1, 2)), (Stump(0, 0.0625, -1), points(9, 1, 3))],
    "one feature": [(Stump(0, 0.4375, -1), points(10, 5, 1))],
    "as many features as rows, or more": [
        (Stump(1, 0.0625, 1), points(11, 3, 3)),
        (Stump(4, 0.0625, -1), points(12, 3, 6)),
    ],
    "thousands of rows": both_polarities(0.3, points(13, MANY, 1)[:, 0]),
}

SEARCHES = [
    *(weighted(42, 11, 2, 4, 1), weighted(50, 14, 4, 9, 1), weighted(55, 13, 2, 8, 1)),
    *(weighted(81, 20, 3, 7, -1), weighted(79, 17, 5, 6, -1)),
]
TEN = np.arange(1.0, 11)


def either_way(text: str, w: list[float] | None = None, x: Array | None = None) -> list[Case]:
    """The problem, and the one with the opposite labels."""
    X, y, shares = in_a_plane(text, w, x)
    return [(X, y, shares), (X, -y, shares)]


def parted(x: Array) -> list[Case]:
    """On these ten values, the best stump parts the rows."""
    return either_way("--+---++++", x=x)


def one_label(x: Array) -> list[Case]:
    """On the first five of these values, the best stump gives every row one label."""
    return either_way("++-++", [2, 2, 1, 2, 2], x[:5])


def long_sweep(n: int) -> Case:
    """The last rows have the highest values and most of the weight, and decide the threshold."""
    y = np.where((np.arange(n) % 50 == 7) | (np.arange(n) >= n - 4), 1, -1)
    w = np.where(np.arange(n) >= n - 8, n / 8, 1)
    return np.arange(1.0, n + 1)[:, np.newaxis], y, w / w.sum()


SPECIAL_SEARCHES: Families = {
    "the best threshold is beside the first or the last row": [
        in_a_plane("+++-+++-", [2, 2, 2, 1, 2, 2, 2, 3]),
        in_a_plane("+---+---", [3, 2, 2, 2, 1, 2, 2, 2]),
    ],
    "rows with equal values": [
        (*lattice(s, 8 + s, 2 + s % 2, plus=3 + s // 2, levels=2 + s % 3), weights(s, 8 + s))
        for s in range(8)
    ],
    "several stumps tie for the least error": [
        *either_way("---+-+++"),
        (np.tile(TEN, (3, 1)).T.copy(), signs("--+---++++"), weights(1, 10)),
    ],
    "a feature with one value": [
        (np.column_stack([np.ones(10), TEN]), signs("--+---++++"), weights(2, 10)),
        (np.column_stack([TEN, np.ones(10)]), signs("++-+++----"), weights(2, 10)),
        *((np.full((2, 2), 3.0), signs("+-"), np.array([p, 1 - p])) for p in (0.25, 0.75)),
    ],
    "no stump beats an error of 1/2": [
        (table([[1, 1], [2, 2], [1, 2], [2, 1]]), signs("++--"), np.full(4, 0.25)),
    ],
    "weights of 0": [
        *((*clouds(s, 12, 2, plus=5), weights(s, 12, zeros=4)) for s in (1, 2)),
        in_a_plane("--+-+++", [1, 2, 1, 3, 0, 0, 4]),
        in_a_plane("+-+-", [0, 1, 0, 0]),
    ],
    "a row of weight 0 whose value another row shares": [
        on_a_line(text, w, [1, 2, 3, 3, 4, 5])
        for text in ("--++++", "++----")
        for w in ([1, 2, 0, 3, 2, 1], [1, 2, 3, 0, 2, 1])
    ],
    "errors that are tiny, or very close": [
        in_a_plane("---+-+++", [2, 2, 2, 1.0005, 1, 2, 2, 2]),
        in_a_plane("---+-+++", [2, 2, 2, 1, 1.0005, 2, 2, 2]),
        in_a_plane("---+++", [5000, 1, 1, 1, 1, 5000]),
        in_a_plane("-+-+++", [5000, 1, 2, 1, 1, 5000]),
    ],
    "a best threshold of 0": [
        *either_way("--+---++++", x=TEN - 7),
        *either_way("--+---++++", x=TEN - 6.5),
    ],
    "the best stump gives every row one label": [*one_label(TEN + 5000), *one_label(TEN - 5000)],
    "the best stump gives every row one label, among huge values": [
        *one_label(TEN * HUGE),
        *one_label((TEN - 11) * HUGE),
    ],
    "values far from 0": [parted(TEN + 5000)[0], parted(TEN - 5000)[1]],
    "tiny values": parted(TEN * TINY),
    "huge values": [parted(TEN * HUGE)[0], parted((TEN - 11) * HUGE**3)[1]],
    "values that are very close": either_way("--+---++++", x=1 + TEN * 2**-44),
    "values that float32 cannot hold": [
        in_a_plane("--+---++++", x=TEN * step) for step in (0.1, 1 / 3, 0.7)
    ],
    "two rows": [(table([[1, 4], [2, 3]]), signs("+-"), np.array([0.25, 0.75]))],
    "one feature": [on_a_line("+-+++--+--", [3, 1, 2, 2, 4, 3, 2, 1, 2, 3])],
    "more features than rows": [(*clouds(3, 5, 9, plus=2), weights(3, 5))],
    "labels stored as floats": [(*float_labels(*SEARCHES[0][:2]), SEARCHES[0][2])],
    "the same rows again, with other weights": [
        (*SEARCHES[0][:2], weights(s, 11) ** 3 / (weights(s, 11) ** 3).sum()) for s in (30, 31)
    ],
}


@task("3.1", weight=HIDDEN / 2)
@cases(PREDICTIONS, simpler("stump X"), special=SPECIAL_PREDICTIONS)
def test_prediction(submission: Functions, reference: Functions, case: Case) -> None:
    part3.test_prediction(submission, reference, case)


def expect_best_stump(result: object, X: Array, y: Array, w: Array) -> None:
    """The stump alone, whatever error comes with it."""
    stump, _ = judge_stumps.read_search(result, X.shape[1])
    error = w @ judge_stumps.missed(stump, X, y)
    expect_best((stump, error), X, y, w)


def expect_best(result: object, X: Array, y: Array, w: Array) -> None:
    judge_stumps.search(result, X, y, w, oracles.least_error(X, y, w))


BEST_STUMP = {"as good a stump as any": SEARCHES[::2]}
BEST_STUMP_AND_ERROR = {"as good a stump as any, with its own error": SEARCHES[1:]}


@task("3.2", weight=HIDDEN / 2)
@cases(BEST_STUMP, simpler("X y w"))
def test_naive_stump(submission: Functions, case: Case) -> None:
    expect_best_stump(submission.best_stump_naive(*case), *case)


@task("3.2", weight=HIDDEN / 2)
@cases(BEST_STUMP_AND_ERROR, simpler("X y w"), special=SPECIAL_SEARCHES)
def test_naive(submission: Functions, case: Case) -> None:
    expect_best(submission.best_stump_naive(*case), *case)


@task("3.2")
@cases({}, special={"hundreds of rows": [long_sweep(HUNDREDS)]})
def test_naive_on_many_rows(submission: Functions, case: Case) -> None:
    expect_best(judge_stumps.on_many_rows(submission, "best_stump_naive", *case), *case)


@task("3.3", weight=HIDDEN / 2)
@cases(BEST_STUMP, simpler("X y w"))
def test_fast_stump(submission: Functions, case: Case) -> None:
    expect_best_stump(submission.best_stump_fast(*case), *case)


@task("3.3", weight=HIDDEN / 2)
@cases(
    BEST_STUMP_AND_ERROR,
    simpler("X y w"),
    special={**SPECIAL_SEARCHES, "thousands of rows": [long_sweep(MANY)]},
)
def test_fast(submission: Functions, case: Case) -> None:
    expect_best(submission.best_stump_fast(*case), *case)
