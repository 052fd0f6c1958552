import numpy as np

from checks.public import judge_prototypes
from checks.public.examples import worked
from checks.public.inputs import clouds, pairs, points, prototypes, signs, table
from checks.public.results import expect
from checks.public.shares import EXAMPLE, PUBLIC
from checks.public.shrinking import simpler
from marginkit.checking.api import Case, Families, Functions, cases, task


def choice(seed: int, n: int, d: int, plus: int, q: int) -> Case:
    X, y = clouds(seed, n, d, plus)
    return X, y, pairs(seed, y, q)


FITS = [clouds(1, 7, 2, plus=3), clouds(2, 9, 3, plus=5)]
SPECIAL_FITS = {
    "a class of one row": [clouds(3, 5, 2, plus=1), clouds(4, 4, 2, plus=3)],
    "classes of one size": [clouds(15, 6, 2, plus=3)],
}
PREDICTIONS = [
    (table([[0.5, 0.25], [5, 3]]), table([[1, 0.5], [4, 4], [4.25, -1], [0.25, 4.75], [3, -2]])),
    (prototypes(1, 3), points(1, 8, 3)),
]
SPECIAL_PREDICTIONS = {
    "a row as near to one prototype as to the other": [
        (table([[3, 1], [-1, 1]]), table([[0.5, 3], [1, 2], [2, -1]]))
    ]
}
CHOICES = [choice(7, 11, 2, plus=6, q=4), choice(3, 12, 3, plus=5, q=3)]
SPECIAL_CHOICES: Families = {
    "copies of a pair's rows": [
        (
            table([[1, 2], [1, 2], [3, 5], [3, 5], [4, 6]]),
            signs("+--+-"),
            np.array([[0, 2], [0, 4]]),
        )
    ],
    "no row is left": [(table([[1, 2], [3, 5]]), signs("-+"), np.array([[1, 0], [1, 0]]))],
}
DRAWS = [(*clouds(73, 13, 2, plus=7), 6)]
FOUR_ROWS = table([[1, 1], [5, 1.25], [7, 1.5], [6, 1.75]]), signs("+-+-")
FIVE_ROWS = table([[0.5, 1], [4, 0.5], [6, 0.25], [5, 3], [1, -0.5]]), signs("+-+-+")
SEPARABLE = table([[1, 2], [2, 1], [8, 9], [9, 7]]), signs("++--")
SPECIAL_DRAWS = {
    "q is larger than either class": [(*FIVE_ROWS, 100, 0)],
    "every pair gets every row right": [(*SEPARABLE, 64, 0)],
}


@task("5.1", weight=EXAMPLE)
@cases(worked("5.1", "X v"))
def test_means_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.fit_med(*case[:-1]), case[-1], "The prototype array")


@task("5.1", weight=PUBLIC)
@cases({"classes of any size, in any order": FITS}, simpler("X y"), special=SPECIAL_FITS)
def test_means(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.fit_med(*case), reference.fit_med(*case), "The prototype array")


@task("5.2", weight=EXAMPLE)
@cases(worked("5.2", "X X"))
def test_nearest_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.med_predict(*case[:-1]), case[-1], "The label")


@task("5.2", weight=PUBLIC)
@cases({"the Euclidean distance": PREDICTIONS}, simpler("P X"), special=SPECIAL_PREDICTIONS)
def test_nearest(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.med_predict(*case), reference.med_predict(*case), "The label")


@task("5.3", weight=EXAMPLE)
@cases(worked("5.3", "X v v"))
def test_best_pair_by_hand(submission: Functions, reference: Functions, case: Case) -> None:
    test_best_pair(submission, reference, case[:-1])


@task("5.3", weight=PUBLIC)
@cases({"a best pair, and its rate": CHOICES}, simpler("X y pairs"), special=SPECIAL_CHOICES)
def test_best_pair(submission: Functions, reference: Functions, case: Case) -> None:
    rates = judge_prototypes.pair_rates(reference, *case)
    judge_prototypes.best_pair(submission.best_pair(*case), rates)


@task("5.4", weight=EXAMPLE + PUBLIC)
@cases({"a row of each class, as good as the best of q draws": DRAWS})
def test_draws(submission: Functions, reference: Functions, case: Case) -> None:
    X, y, q = case
    rates = judge_prototypes.pair_rates(reference, X, y, judge_prototypes.every_pair(y))
    judge_prototypes.best_of_q(submission, X, y, q, rates, runs=20)


@task("5.4")
@cases({}, special={"the draws come from rng alone": [(*DRAWS[0][:2], 2)]})
def test_draws_come_from_rng(submission: Functions, case: Case) -> None:
    judge_prototypes.pairs_come_from_rng(submission, *case)


@task("5.4")
@cases({}, special={"with q = 1, every pair is as likely": [(*FOUR_ROWS, 44)]})
def test_one_draw(submission: Functions, case: Case) -> None:
    judge_prototypes.one_draw_is_uniform(submission, *case)


@task("5.4")
@cases({}, special=SPECIAL_DRAWS)
def test_many_draws(submission: Functions, reference: Functions, case: Case) -> None:
    judge_prototypes.many_draws_find_the_best(submission, reference, *case)
