"""Part 6."""

import numpy as np

from checks.public import test_part6_committee as part6
from checks.public.inputs import (
    HUNDREDS,
    MANY,
    Data,
    by_class,
    clouds,
    committee,
    float_labels,
    lattice,
    moved,
    points,
    prototypes,
    table,
)
from checks.public.shares import HIDDEN
from checks.public.shrinking import simpler
from checks.public.test_part6_committee import IN_A_PLANE, line
from marginkit.checking.api import Case, Families, Functions, cases, task
from records import Array


def scripted(seed: int, data: Data) -> Case:
    return *data, list(committee(seed, data[0].shape[1]).members), seed


ROWS = clouds(4770, 72, 2, plus=44)
SUBSETS = [(*ROWS, IN_A_PLANE, 20)]
SPECIAL_SUBSETS: Families = {
    "sizes that do not halve or quarter evenly": [
        (*clouds(s, 29 + 2 * s, 2, plus=10 + s), IN_A_PLANE, s) for s in range(3)
    ],
    "a class of fewer than four rows": [line("+-"), line("---+"), line("+++++-+-")],
    "h1 gets one row wrong": [line("+++++++-" + "--------", first=8)],
    "h1 gets every row wrong": [line("--------++++++++", first=8)],
    # h1 errs on class +1 only, and is right on few rows of class -1, which the draw tends to miss.
    "D2 holds one class only": [(*line("+" * 23 + "-", first=19)[:3], seed) for seed in range(2)],
    "D3 holds one class only": [line("+-+-+-+-" + "----" + "+-+-++++-++-", first=8, second=12)],
    "h2 agrees with h1, so D3 is empty": [(*ROWS, [IN_A_PLANE[0], *IN_A_PLANE[::2]], 9)],
    "a row as near to one prototype as to the other": [
        line("+-+-+-++-+-+-+-+--+-+--+", first=7.5, second=15.5)
    ],
    "rows that repeat": [(*moved(*lattice(6, 32, 2, plus=12), shift=-0.5), IN_A_PLANE, 6)],
    "rows sorted by class": [(*by_class(*ROWS), IN_A_PLANE, 7)],
    "labels stored as floats": [(*float_labels(*ROWS), IN_A_PLANE, 8)],
    "one feature, or many": [scripted(d, clouds(d, 32, d, plus=12)) for d in (1, 5)],
    "hundreds of rows": [(*clouds(10, HUNDREDS, 2, plus=200), IN_A_PLANE, 10)],
}


def voting(members: list[Array], X: Array) -> Case:
    return committee(1, X.shape[1])._replace(members=members), X


VOTES = {
    "two features": [(committee(3, 2), points(3, 30, 2))],
    "more features": [(committee(s, d), points(s, 30, d)) for s, d in [(4, 3), (8, 4)]],
}
NO_ROWS = np.array([], dtype=np.int64)
MEMBERS = list(committee(3, 2).members)
SPECIAL_VOTES: Families = {
    "a row as near to one prototype as to the other": [
        voting(
            [table([[-1, 2], [1, 2]]), table([[1, 2], [-1, 2]]), table([[0, 2], [2, 2]])],
            table([[-1, 1], [0, 3], [1, 4], [2, 5]]),
        )
    ],
    "a member that repeats": [
        voting([MEMBERS[i] for i in order], points(7, 20, 2)) for order in ([0, 1, 0], [0, 0, 2])
    ],
    "an empty subset": [
        (committee(3, 2)._replace(subsets=[np.arange(2), NO_ROWS, NO_ROWS]), points(8, 20, 2))
    ],
    "h1 and h2 never agree": [voting([MEMBERS[0], MEMBERS[0][::-1], MEMBERS[2]], points(9, 9, 2))],
    "tiny values": [voting([member * 2**-30 for member in MEMBERS], points(10, 20, 2) * 2**-30)],
    "one row": [
        voting([prototypes(s, 2)[::way] for s in (1, 2, 3)], points(6, 1, 2)) for way in (1, -1)
    ],
    "three rows": [(committee(s, 2), points(s, 3, 2)) for s in (6, 7)],
    "one feature": [(committee(5, 1), points(5, 20, 1))],
    "thousands of rows": [(committee(3, 2), points(11, MANY, 2))],
}


@task("6.1", weight=HIDDEN / 3)
@cases({"D1, on other rows": SUBSETS}, simpler("X y script"))
def test_first_subset(submission: Functions, reference: Functions, case: Case) -> None:
    part6.test_first_subset(submission, reference, case)


@task("6.1", weight=HIDDEN / 3)
@cases({"D2, on other rows": SUBSETS}, simpler("X y script"))
def test_second_subset(submission: Functions, reference: Functions, case: Case) -> None:
    part6.test_second_subset(submission, reference, case)


@task("6.1", weight=HIDDEN / 3)
@cases({"D3 and the members, on other rows": SUBSETS}, simpler("X y script"))
def test_third_subset(submission: Functions, reference: Functions, case: Case) -> None:
    part6.test_third_subset(submission, reference, case)


@task("6.1")
@cases({}, simpler("X y script"), special=SPECIAL_SUBSETS)
def test_every_rule(submission: Functions, reference: Functions, case: Case) -> None:
    part6.test_every_rule(submission, reference, case)


@task("6.2", weight=HIDDEN / 2)
@cases(VOTES, simpler("committee X"), special=SPECIAL_VOTES)
def test_vote(submission: Functions, reference: Functions, case: Case) -> None:
    part6.test_vote(submission, reference, case)
