"""Parts 5 and 6."""

import numpy as np

from checks.hidden import oracles
from checks.public import judge_prototypes
from checks.public import test_part5_med as part5
from checks.public import test_part6_committee as part6
from checks.public.inputs import clouds, committee, lattice, pairs, points, table
from checks.public.shrinking import simpler
from marginkit.checking.api import Case, Functions, cases, task
from records import Array, Committee

FITS = {
    "unbalanced classes, and any number of features": [
        clouds(s, n, d, plus)
        for s, (n, d, plus) in enumerate([(9, 1, 6), (12, 5, 2), (2, 2, 1), (31, 3, 30)], 3)
    ],
    "repeated and shifted rows": [
        lattice(1, 13, 2, 2, plus=5),
        lattice(2, 9, 1),
        clouds(3, 8, 2, shift=-300),
    ],
}
PREDICTIONS = {
    "any number of rows and features": [
        (points(s, 2, d, shift), points(s + 9, n, d, shift))
        for s, (n, d, shift) in enumerate(
            [(40, 2, 0), (9, 1, 0), (40, 5, -7), (1, 3, 0), (2, 2, 50)]
        )
    ],
    "ties, and near ties": [
        (table([[-1, 0], [1, 0]]), lattice(1, 12, 2)[0]),
        (table([[1, 1, 0], [-1, -1, 0]]), lattice(2, 15, 3)[0]),
        (table([[2, 2], [2, 2]]), points(3, 3, 2)),
        (table([-(2**-20), 2**-20]), table([-(2**-22), 0, 2**-22])),
    ],
}


def choice(seed: int, data: tuple[Array, Array], q: int) -> Case:
    return *data, pairs(seed, data[1], q)


CHOICES = {
    "unbalanced classes, and any number of pairs": [
        choice(s, clouds(s, 9 + 2 * s, 1 + s % 3, plus=3 + s), q)
        for s, q in enumerate([5, 1, 8, 3, 2, 14])
    ],
    "repeated rows, ties, and no rows left": [
        *(choice(s, lattice(s, 10, 1 + s % 2, 2 + s % 2), 4) for s in range(6)),
        (table([[4, 4], [4, 4]]), np.array([1, -1]), np.array([[0, 1], [0, 1]])),
        (table([0, 9, 8]), np.array([1, -1, 1]), np.array([[0, 1]])),
    ],
}
MANY_DRAWS = {
    "with a large q, the best pair wins": [
        (*clouds(62, 6, 2), 144, 3),
        (*clouds(8, 4, 3, plus=1), 48, 6),
        (table([[1, 2], [3, 4]]), np.array([-1, 1]), 16, 9),
    ]
}


@task("5.1")
@cases(FITS, simpler("X y"))
def test_means(submission: Functions, reference: Functions, case: Case) -> None:
    part5.test_means(submission, reference, case)


@task("5.2")
@cases(PREDICTIONS, simpler("P X"))
def test_nearest(submission: Functions, reference: Functions, case: Case) -> None:
    part5.test_nearest(submission, reference, case)


@task("5.3")
@cases(CHOICES, simpler("X y pairs"))
def test_best_pair(submission: Functions, reference: Functions, case: Case) -> None:
    part5.test_best_pair(submission, reference, case)


@task("5.4")
@cases({"q = 1 draws exactly one pair": [(table([0, 9, 2]), np.array([-1, 1, 1]), 200)]})
def test_one_draw(submission: Functions, case: Case) -> None:
    judge_prototypes.one_draw_is_uniform(submission, *case)


@task("5.4")
@cases(MANY_DRAWS)
def test_many_draws(submission: Functions, reference: Functions, case: Case) -> None:
    judge_prototypes.many_draws_find_the_best(submission, reference, *case)


@task("5.4")
@cases({"no more than q pairs are tried": [(*clouds(3, 32, 3), 12)]})
def test_few_draws(submission: Functions, reference: Functions, case: Case) -> None:
    """One of 256 pairs is best. Drawing 12 rarely finds it; crossing 12 rows with 12 often does."""
    X, y, q = case
    rates = oracles.pair_rates(reference, X, y)
    found: list[float] = []
    for seed in range(40):
        found.append(rates[judge_prototypes.selected_pair(submission, X, y, q, seed)])
        # So few hits already put crossing at odds of 1 in 200, and more draws would add little.
        if len(found) >= 16 + 7 * found.count(min(rates.values())) and len(set(found)) > 1:
            break
    hits = found.count(min(rates.values()))
    assert hits < 10, f"The best of 256 pairs came back {hits} times in 40: too often for q = {q}."
    typical = np.median(list(rates.values()))
    assert len(set(found)) > 1 and np.median(found) < typical, (
        "The pairs are no better than chance."
    )


def scripted(seed: int, data: tuple[Array, Array]) -> Case:
    return *data, list(committee(seed, data[0].shape[1]).members), seed


SUBSETS = {
    "odd sizes, unbalanced classes and repeated rows": [
        *(scripted(s, clouds(s, 17 + 3 * s, 1 + s % 3, plus=5 + 2 * s)) for s in range(6)),
        *(scripted(s, lattice(s, 22, 2, plus=9)) for s in range(6, 9)),
    ],
    "tiny classes, and empty or one-class subsets": [
        *map(
            part6.line, ["+-", "-+", "---+", "+++++-+-", "-----+++++", "--+--++++", "+++++--++-+"]
        ),
        *map(part6.line, ["-+-+------++", "++-++----+++", "+-+-+-+-+-+-", "+++++++++---+++"]),
        (*clouds(9, 20, 2), [points(9, 2, 2)] * 2 + [points(10, 2, 2)], 9),  # C2 agrees with C1
    ],
}
VOTES = {
    "every pattern of votes": [
        (committee(s, d), points(s, 40, d)) for s, d in [(3, 2), (4, 3), (5, 1), (8, 4)]
    ],
    "one row, ties, and a member that repeats": [
        (committee(6, 2), points(6, 1, 2)),
        (
            Committee([table([-1, 1]), table([1, -1]), table([0, 2])], committee(1, 1).subsets),
            table([-1, 0, 1, 2]),
        ),
        (
            Committee([points(s, 2, 2) for s in (1, 2, 1)], committee(1, 2).subsets),
            points(7, 12, 2),
        ),
    ],
}


@task("6.1")
@cases(SUBSETS, simpler("X y"))
def test_subsets(submission: Functions, reference: Functions, case: Case) -> None:
    judge_prototypes.boost_three(submission, reference, *case)


@task("6.1")
@cases({"the draws come from rng": [(*clouds(4, 51, 2, plus=21), part6.IN_A_PLANE, 20)]})
def test_randomness(submission: Functions, reference: Functions, case: Case) -> None:
    judge_prototypes.subsets_are_random(submission, reference, *case)


@task("6.2")
@cases(VOTES, simpler("committee X"))
def test_vote(submission: Functions, reference: Functions, case: Case) -> None:
    part6.test_vote(submission, reference, case)
