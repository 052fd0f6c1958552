import numpy as np

from checks.public import judge_committee
from checks.public.examples import TITLE, worked
from checks.public.inputs import clouds, committee, points, signs, table
from checks.public.results import expect
from checks.public.shares import EXAMPLE, PUBLIC
from checks.public.shrinking import simpler
from marginkit.checking.api import Case, Functions, cases, task

# What `fit` returns in turn. h1 reads the first feature, and h2 the second.
IN_A_PLANE = [
    table([[1.015625, 1], [-1, 1]]),
    table([[1, 1.015625], [1, -1]]),
    table([[1, 2], [-1, -2]]),
]


def line(text: str, first: float = 5, second: float = 9) -> Case:
    """Rows at 1, 2, 3... along a diagonal. h1 calls the `first` rows +1, and h2 the `second`."""
    X = np.arange(1.0, len(text) + 1)[:, np.newaxis] * [1, 2]
    script = [table([[k, 2 * k], [k + 1, 2 * k + 2]]) for k in (first, second, 2)]
    return X, signs(text), script, 0


# 40 rows of class +1 and 24 of class -1. h1 gets 12 wrong, and h2 disagrees with it on 17.
BY_HAND = line("+" * 28 + "+-" * 12 + "-" * 12, first=40, second=23)
SUBSETS = [(*clouds(148, 80, 2, plus=32), IN_A_PLANE, 0)]
SPECIAL_SUBSETS = {
    "h1 gets every row right, so D2 is empty": [line("++++++++--------", first=8)],
    "a class of fewer than four rows": [line("+++++++++++++++-"), line("+-+---------")],
    "h1 is right on too few rows to match its errors": [line("-----+++++++++-+")],
    "D3 holds one class only": [line("-+-+-+-+" + "++++" + "+-+-+---+---", first=8, second=12)],
}
VOTES = [(committee(seed, 2), points(seed, 12, 2)) for seed in (1, 2)]


@task("6.1", weight=EXAMPLE)
@cases({TITLE: [BY_HAND]})
def test_subsets_by_hand(submission: Functions, reference: Functions, case: Case) -> None:
    judge_committee.every_rule(judge_committee.run(submission, reference, *case))


@task("6.1", weight=2)
@cases({"D1 is a quarter of each class": SUBSETS}, simpler("X y script"))
def test_first_subset(submission: Functions, reference: Functions, case: Case) -> None:
    judge_committee.first_subset(judge_committee.run(submission, reference, *case))


@task("6.1", weight=3)
@cases({"D2 is half of h1's errors, and as many right rows": SUBSETS}, simpler("X y script"))
def test_second_subset(submission: Functions, reference: Functions, case: Case) -> None:
    judge_committee.second_subset(judge_committee.run(submission, reference, *case))


@task("6.1", weight=2)
@cases({"D3 is the disputed rows, and each member fits its subset": SUBSETS}, simpler("X y script"))
def test_third_subset(submission: Functions, reference: Functions, case: Case) -> None:
    run = judge_committee.run(submission, reference, *case)
    judge_committee.third_subset(run)
    judge_committee.members(run)
    assert run.holds_both_classes(1), "h1 errs on many rows of each class, so D2 should hold both."


@task("6.1")
@cases({}, special={"the draws come from rng alone": SUBSETS})
def test_randomness(submission: Functions, reference: Functions, case: Case) -> None:
    judge_committee.subsets_are_random(submission, reference, *case)


@task("6.1")
@cases({}, simpler("X y script"), special=SPECIAL_SUBSETS)
def test_every_rule(submission: Functions, reference: Functions, case: Case) -> None:
    judge_committee.every_rule(judge_committee.run(submission, reference, *case))


@task("6.2", weight=EXAMPLE)
@cases(worked("6.2", "committee X"))
def test_vote_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.committee_predict(*case[:-1]), case[-1], "The label")


@task("6.2", weight=PUBLIC)
@cases({"other committees": VOTES}, simpler("committee X"))
def test_vote(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.committee_predict(*case), reference.committee_predict(*case), "The label")
