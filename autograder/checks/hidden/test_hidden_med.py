"""Part 5."""

import numpy as np

from checks.hidden import oracles
from checks.public import judge_prototypes
from checks.public import test_part5_med as part5
from checks.public.inputs import (
    HUGE,
    HUNDREDS,
    MANY,
    TINY,
    Data,
    by_class,
    clouds,
    crowd,
    decimals,
    float_labels,
    lattice,
    moved,
    pairs,
    points,
    prototypes,
    signs,
    table,
)
from checks.public.shares import HIDDEN
from checks.public.shrinking import simpler
from checks.public.test_part5_med import choice
from marginkit.checking.api import Case, Families, Functions, cases, task

FITS = {
    "two features": [clouds(5, 11, 2, plus=7)],
    "more features": [clouds(6, 14, 5, plus=4), clouds(7, 31, 3, plus=22)],
}
SPECIAL_FITS = {
    "a class of one row": [clouds(8, 2, 3, plus=1)],
    "as many rows in a class as features": [clouds(9, 6, 3, plus=3)],
    "one feature": [clouds(10, 9, 1, plus=6)],
    "rows that repeat": [lattice(1, 13, 2, plus=5, levels=2)],
    "values of 0": [(table([[0, 1], [0, 0], [2, 0], [3, 4], [0, 0]]), signs("+-+-+"))],
    "rows sorted by class": [by_class(*clouds(11, 8, 2, plus=3))],
    "labels stored as floats": [float_labels(*clouds(12, 7, 2, plus=4))],
    "values far from 0": [moved(*clouds(13, 8, 2, plus=5), shift=-300)],
    "thousands of rows": [crowd(14, MANY)],
}


def nearest(seed: int, n: int, d: int, scale: float = 1, shift: float = 0) -> Case:
    return prototypes(seed, d) * scale + shift, points(seed, n, d) * scale + shift


PREDICTIONS = {"two features": [nearest(2, 30, 2)], "more features": [nearest(3, 30, 5)]}
SPECIAL_PREDICTIONS: Families = {
    "a row as near to one prototype as to the other": [
        (table([[1, 1, 0.75], [0.5, 0.5, 0.75]]), lattice(2, 15, 3, plus=1)[0]),
        (table([[2, 2], [2, 2]]), points(3, 3, 2)),
    ],
    "a row that is only just nearer to one": [
        (table([[-1, 2], [1, 2]]), table([[-(2**-20), 2], [2**-20, 2], [0.5, 1]]))
    ],
    "a row that is a prototype": [
        (decimals(s, 2, 5), decimals(s, 2, 5)[[1, 0, 1]]) for s in range(6)
    ],
    "a prototype at the origin": [(table([[0, 0], [1, 0.5625]]), points(5, 9, 2))],
    "tiny or huge values": [nearest(6, 9, 2, scale=2**-30), nearest(6, 9, 2, scale=2**30)],
    "values far from 0": [nearest(7, 9, 2, shift=50)],
    "one row": [nearest(8, 1, 3), (prototypes(8, 3)[::-1].copy(), points(8, 1, 3))],
    "two rows, or as many as features": [nearest(9, 2, 2), nearest(10, 2, 3), nearest(11, 4, 4)],
    "one feature": [nearest(12, 9, 1)],
    "thousands of rows": [
        (table([[1, 1], [-1, -1.0625]]) * s, crowd(13, MANY)[0]) for s in (1, -1)
    ],
}


def among(data: Data, seed: int, q: int) -> Case:
    return *data, pairs(seed, data[1], q)


CHOICES = [
    choice(21, 15, 2, plus=6, q=5),
    choice(2, 13, 4, plus=8, q=4),
    choice(1, 19, 3, plus=11, q=7),
]
ROWS, LABELS, PAIRS = choice(1, 16, 2, plus=9, q=3)  # the middle pair is best
SPECIAL_CHOICES: Families = {
    "copies of a pair's rows": [among(lattice(s, 10, 2, plus=6, levels=2), s, 4) for s in range(3)],
    "a pair of equal rows": [
        (table([[4, 4], [4, 4], [1, 2], [5, 3], [2, 6]]), signs("+-+-+"), np.array([[0, 1]] * 2))
    ],
    "a row as near to one prototype as to the other": [
        (table([[1, 2], [3, 2], [2, 5], [2, 1], [2, 7]]), signs(text), np.array([[0, 1]] * 2))
        for text in ("+-++-", "+-+--")
    ],
    "several pairs tie, or a pair repeats": [(ROWS, LABELS, PAIRS[[0, 0, 1, 2, 1]])],
    "a pair that makes no error": [
        (table([[1, 2], [2, 1], [6, 5], [9, 7], [19, 9]]), signs("++---"), np.array(listed))
        for listed in ([[0, 4], [1, 2], [0, 3]], [[1, 2], [0, 4]])
    ],
    "every pair is wrong on most rows, or on all": [
        (table([[1, 2], [9, 7], [8, 6], [2, 1], [3, 3]]), signs(text), np.array([[0, 1]] * 2))
        for text in ("+-+--", "+-+-+")
    ],
    "one row is left": [(table([[1, 2], [9, 7], [8, 6]]), signs("+-+"), np.array([[0, 1]] * 2))],
    "one pair": [(ROWS, LABELS, PAIRS[:1])],
    "one feature": [choice(3, 9, 1, plus=4, q=3)],
    "tiny or huge values": [(ROWS * scale, LABELS, PAIRS) for scale in (TINY**0.5, HUGE**0.5)],
    "labels stored as floats": [(*float_labels(ROWS, LABELS), PAIRS)],
    "hundreds of rows, or of pairs": [
        among(crowd(4, 2 * HUNDREDS + 3), 4, 2),
        (ROWS, LABELS, PAIRS[[0, 2] * 150 + [1]]),
    ],
}
SPECIAL_DRAWS: Families = {
    "q is larger than either class": [(*clouds(62, 6, 2, plus=3), 144, 3)],
    "a class of one row": [
        (*clouds(8, 4, 3, plus=1), 48, 6),
        (table([[1, 2], [3, 4]]), signs("-+"), 16, 9),
    ],
    "one feature": [(*clouds(9, 4, 1, plus=2), 64, 12)],
    "labels stored as floats": [(*float_labels(*clouds(10, 4, 2, plus=2)), 64, 15)],
}


@task("5.1", weight=HIDDEN / 2)
@cases(FITS, simpler("X y"), special=SPECIAL_FITS)
def test_means(submission: Functions, reference: Functions, case: Case) -> None:
    part5.test_means(submission, reference, case)


@task("5.2", weight=HIDDEN / 2)
@cases(PREDICTIONS, simpler("P X"), special=SPECIAL_PREDICTIONS)
def test_nearest(submission: Functions, reference: Functions, case: Case) -> None:
    part5.test_nearest(submission, reference, case)


@task("5.3", weight=HIDDEN / 2)
@cases({"a best pair, whatever its rate": CHOICES}, simpler("X y pairs"))
def test_chosen_pair(submission: Functions, reference: Functions, case: Case) -> None:
    judge_prototypes.chosen_pair(submission.best_pair(*case), oracles.pair_rates(reference, *case))


@task("5.3", weight=HIDDEN / 2)
@cases(
    {"a best pair and its rate, at other sizes": CHOICES},
    simpler("X y pairs"),
    special=SPECIAL_CHOICES,
)
def test_best_pair(submission: Functions, reference: Functions, case: Case) -> None:
    judge_prototypes.best_pair(submission.best_pair(*case), oracles.pair_rates(reference, *case))


@task("5.4", weight=HIDDEN - 2)
@cases({"as good as the best of q draws, on more rows": [(*clouds(4, 23, 2, plus=10), 9)]})
def test_draws(submission: Functions, reference: Functions, case: Case) -> None:
    X, y, q = case
    rates = oracles.pair_rates(reference, X, y, judge_prototypes.every_pair(y))
    judge_prototypes.best_of_q(submission, X, y, q, rates, runs=12)


@task("5.4", weight=2)
@cases({"q pairs are tried, and no more": [(*clouds(2, 32, 3, plus=14), 12)]})
def test_few_draws(submission: Functions, reference: Functions, case: Case) -> None:
    """One of 252 pairs is best. Drawing 12 rarely finds it; crossing 12 rows with 12 often does."""
    X, y, q = case
    every = judge_prototypes.every_pair(y)
    rates = oracles.pair_rates(reference, X, y, every)
    rate_of = dict(zip(map(tuple, every.tolist()), rates.tolist(), strict=True))
    found: list[float] = []
    for seed in range(40):
        found.append(rate_of[judge_prototypes.selected_pair(submission, X, y, q, seed)])
        # So few hits already put crossing at odds of 1 in 200, and more draws would add little.
        if len(found) >= 16 + 7 * found.count(rates.min()) and len(set(found)) > 1:
            break
    hits = found.count(rates.min())
    assert hits < 10, f"The best of 252 pairs came back {hits} times in 40: too often for q = {q}."
    is_better = np.median(found) < np.quantile(rates, 0.25)
    assert len(set(found)) > 1 and is_better, "The pairs are hardly better than chance."


@task("5.4")
@cases(
    {},
    special={
        "with q = 1, every pair is as likely": [
            (table([[1, 4], [9, 2], [2, 3]]), signs("-++"), 200)
        ]
    },
)
def test_one_draw(submission: Functions, case: Case) -> None:
    judge_prototypes.one_draw_is_uniform(submission, *case)


@task("5.4")
@cases({}, special=SPECIAL_DRAWS)
def test_many_draws(submission: Functions, reference: Functions, case: Case) -> None:
    judge_prototypes.many_draws_find_the_best(submission, reference, *case)
