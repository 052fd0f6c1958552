import numpy as np

from checks.public import judge_prototypes
from checks.public.examples import TITLE, worked
from checks.public.inputs import clouds, pairs, table
from checks.public.results import expect
from checks.public.shrinking import simpler
from marginkit.checking.api import Case, Functions, cases, task

FITS = [clouds(1, 7, 2, plus=3), clouds(2, 4, 3, plus=1), clouds(3, 6, 2)]
PREDICTIONS = [
    (table([[0, 0], [5, 3]]), table([[1, 0], [4, 4], [4, -1], [0, 4.5], [3.875, 0]])),
    (table([3, -1]), table([0, 1, 2])),
]
CHOICES = [(X, y, pairs(seed, y, 4)) for seed in (107, 31) for X, y in [clouds(seed, 11, 2)]] + [
    (table([0, 0, 1, 1, 1]), np.array([1, -1, -1, 1, 1]), np.array([[0, 2]])),
    (table([0, 0, 0, 0]), np.array([1, -1, 1, -1]), np.array([[0, 1]])),
    (table([0, 1]), np.array([-1, 1]), np.array([[1, 0]])),
]
FOUR_ROWS = table([0, 4, 6, 5]), np.array([1, -1, 1, -1])
FIVE_ROWS = table([[0, 1], [4, 0], [6, 0], [5, 3], [1, 0]]), np.array([1, -1, 1, -1, 1])
SEPARABLE = table([0, 1, 8, 9]), np.array([1, 1, -1, -1])


@task("5.1")
@cases(worked("5.1", "X v"))
def test_means_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.fit_med(*case[:-1]), case[-1], "The prototype array")


@task("5.1")
@cases({"classes of any size, in any order": FITS}, simpler("X y"))
def test_means(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.fit_med(*case), reference.fit_med(*case), "The prototype array")


@task("5.2")
@cases(worked("5.2", "X X"))
def test_nearest_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.med_predict(*case[:-1]), case[-1], "The label")


@task("5.2")
@cases({"Euclidean distance, and ties": PREDICTIONS}, simpler("P X"))
def test_nearest(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.med_predict(*case), reference.med_predict(*case), "The label")


@task("5.3")
@cases(
    {"a best pair, and its rate": [c[:-1] for c in worked("5.3", "X v v")[TITLE]] + CHOICES},
    simpler("X y pairs"),
)
def test_best_pair(submission: Functions, reference: Functions, case: Case) -> None:
    rates = judge_prototypes.pair_rates(reference, *case)
    judge_prototypes.best_pair(submission.best_pair(*case), rates)


@task("5.4")
@cases({"with q = 1, every pair is as likely": [(*FOUR_ROWS, 44)]})
def test_one_draw(submission: Functions, case: Case) -> None:
    judge_prototypes.one_draw_is_uniform(submission, *case)


@task("5.4")
@cases({"with a large q, the best pair wins": [(*FIVE_ROWS, 100, 0), (*SEPARABLE, 64, 0)]})
def test_many_draws(submission: Functions, reference: Functions, case: Case) -> None:
    judge_prototypes.many_draws_find_the_best(submission, reference, *case)
