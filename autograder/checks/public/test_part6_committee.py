import numpy as np

from checks.public import inputs, judge_prototypes
from checks.public.examples import worked
from checks.public.inputs import clouds, points, table
from checks.public.results import expect
from checks.public.shrinking import simpler
from marginkit.checking.api import Case, Functions, cases, task

# What `fit` returns in turn. On a line, these call rows +1 left of 4.5, left of 8.5, right of 2.5.
ON_A_LINE = [table([4, 5]), table([8, 9]), table([3, 2])]
IN_A_PLANE = [table([[1, 0], [0, 0]]), table([[0, 1], [0, -1]]), table([[1, 1], [0, 0]])]


def line(signs: str) -> Case:
    return table(range(len(signs))), np.array([1 if s == "+" else -1 for s in signs]), ON_A_LINE, 0


AWKWARD = [
    line("+++++-----"),  # C1 is right on every row
    line("+++++++++---"),  # C1 and C2 may disagree on one class only
    line("+++++++++++++++-"),  # a class of one row
    line("-----++++++-"),  # C1 is right on too few rows to match its errors
    line("+-+-++++++--+-"),  # D3 holds one class only
]
VOTES = [(inputs.committee(seed, 2), points(seed, 12, 2)) for seed in (1, 2)]


@task("6.1")
@cases({"D1, D2 and D3 follow the rules": [(*clouds(3, 64, 2, plus=40), IN_A_PLANE, 0)]})
def test_subsets(submission: Functions, reference: Functions, case: Case) -> None:
    judge_prototypes.subsets_are_random(submission, reference, *case)


@task("6.1")
@cases({"small classes, and empty or one-class subsets": AWKWARD}, simpler("X y"))
def test_awkward_subsets(submission: Functions, reference: Functions, case: Case) -> None:
    judge_prototypes.boost_three(submission, reference, *case)


@task("6.2")
@cases(worked("6.2", "committee X"))
def test_vote_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.committee_predict(*case[:-1]), case[-1], "The label")


@task("6.2")
@cases({"other committees": VOTES}, simpler("committee X"))
def test_vote(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.committee_predict(*case), reference.committee_predict(*case), "The label")
