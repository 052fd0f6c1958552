import numpy as np

from checks.public import judge_boosting, judge_stumps
from checks.public.examples import worked
from checks.public.inputs import clouds, ensemble, labels, points, signs, table, weights
from checks.public.results import expect, items
from checks.public.shares import EXAMPLE, PUBLIC
from checks.public.shrinking import simpler
from marginkit.checking.api import Case, Families, Functions, cases, task
from records import Array, Ensemble, Stump


def reweighting(seed: int, n: int, alpha: float, zeros: int = 0) -> Case:
    """Every third prediction is wrong."""
    y = labels(seed, n, plus=n // 2 + 1)
    return weights(seed, n, zeros), alpha, y, np.where(np.arange(n) % 3 == 1, -y, y)


def scoring(seed: int, rounds: int, n: int, scale: float = 1) -> Case:
    return points(seed, n, rounds).T.copy() * scale, labels(seed, n, plus=1 + n // 3)


SPECIAL_ALPHAS = {"an error of 0": [(0.0,)], "an error above 1/2": [(0.9,), (0.6,)]}
REWEIGHTINGS = [reweighting(1, 3, 1.0), reweighting(2, 7, 0.4)]
SPECIAL_REWEIGHTINGS = {
    "a negative alpha": [reweighting(3, 5, -0.5)],
    "weights of 0": [reweighting(4, 6, 0.7, zeros=2)],
}
RUNS = [(*clouds(43, 15, 2, plus=6, apart=0.4), 5), (*clouds(5, 17, 3, plus=10, apart=0.4), 4)]
SPECIAL_RUNS: Families = {
    "the vote gets every row right before the last round": [
        (table([[1, 2], [2, 4], [3, 3], [4, 5], [5, 6], [6, 1]]), signs("++--++"), 6)
    ],
    "a stump that makes no error": [(table([[2, 1], [4, 2], [1, 3], [3, 4]]), signs("--++"), 3)],
}
STAGINGS = [(ensemble(1, 3, 2), points(1, 4, 2)), (ensemble(2, 4, 3), points(2, 6, 3))]
SPECIAL_STAGINGS = {
    "a row exactly on a threshold": [
        (
            Ensemble([Stump(0, 2.0, 1), Stump(1, 5.0, -1)], np.array([0.75, 0.5])),
            table([[1, 5], [2, 4], [3, 6]]),
        )
    ],
    "one round": [(ensemble(6, 1, 2), points(6, 6, 2))],
    "a negative alpha": [
        (ensemble(3, 3, 2)._replace(alphas=np.array([0.5, -0.375, 1])), points(3, 4, 2))
    ],
}
CURVES = [scoring(1, 2, 5), scoring(2, 4, 7)]
SPECIAL_CURVES = {
    "a score of exactly 0": [
        (table([[0, 0, 0.5], [1, -2, 0]]), signs("+-+")),
        (table([[0, 0, 0, -1], [1, 0.5, 0, 2]]), signs("++-+")),
    ]
}
SCORES = [(np.array([-1, 0.25, 0.5, 2]),), (np.array([1.5, -0.125, -2.5]),)]
SPECIAL_SCORES = {
    "a matrix of scores": [(table([[-1, 0.25, 1.5], [0.5, 2, -0.75]]),)],
    "huge scores": [(np.array([-1000.0, 1000.0]),)],
}


@task("4.1", weight=EXAMPLE)
@cases(worked("4.1", "-"))
def test_alpha_by_hand(submission: Functions, case: Case) -> None:
    judge_boosting.stump_weight(submission, case[0])


@task("4.1", weight=PUBLIC)
@cases({"other errors below 1/2": [(0.06,), (0.33,), (0.42,)]}, special=SPECIAL_ALPHAS)
def test_alpha(submission: Functions, case: Case) -> None:
    judge_boosting.stump_weight(submission, *case)


@task("4.2", weight=EXAMPLE)
@cases(worked("4.2", "v - v v"))
def test_reweighting_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.reweight(*case[:-1]), case[-1], "The new weight")


@task("4.2", weight=PUBLIC)
@cases({"uneven weights": REWEIGHTINGS}, simpler("w - v v"), special=SPECIAL_REWEIGHTINGS)
def test_reweighting(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.reweight(*case), reference.reweight(*case), "The new weight")


@task("4.3", weight=EXAMPLE)
@cases(worked("4.3", "X v -"))
def test_rounds_by_hand(submission: Functions, reference: Functions, case: Case) -> None:
    test_rounds(submission, reference, case[:-1])


@task("4.3", weight=PUBLIC)
@cases(
    {"each round's stump and alpha fit its weights": RUNS},
    simpler("X y count"),
    special=SPECIAL_RUNS,
)
def test_rounds(submission: Functions, reference: Functions, case: Case) -> None:
    X, y, rounds = case
    rivals = judge_stumps.votes(reference.adaboost(X, y, 30).stumps, X)
    judge_boosting.adaboost(submission.adaboost(X, y, rounds), X, y, rounds, rivals)


@task("4.4", weight=EXAMPLE)
@cases(worked("4.4", "ensemble X"))
def test_stages_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.staged_scores(*case[:-1]), case[-1], "The score")


@task("4.4", weight=PUBLIC)
@cases({"other ensembles": STAGINGS}, simpler("ensemble X"), special=SPECIAL_STAGINGS)
def test_stages(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.staged_scores(*case), reference.staged_scores(*case), "The score")


def expect_loss(result: object, right: tuple[Array, Array]) -> None:
    expect(items(result, "a pair (loss, errors)", 2)[0], right[0], "The loss")


def expect_errors(result: object, right: tuple[Array, Array]) -> None:
    expect(items(result, "a pair (loss, errors)", 2)[1], right[1], "The number of errors")


@task("4.5", weight=EXAMPLE)
@cases(worked("4.5", "X v"))
def test_curves_by_hand(submission: Functions, case: Case) -> None:
    result = submission.loss_curves(*case[:-1])
    expect_loss(result, case[-1])
    expect_errors(result, case[-1])


@task("4.5", weight=PUBLIC - 3)
@cases({"each round's loss": CURVES}, simpler("S v"))
def test_loss(submission: Functions, reference: Functions, case: Case) -> None:
    expect_loss(submission.loss_curves(*case), reference.loss_curves(*case))


@task("4.5", weight=3)
@cases({"each round's number of errors": CURVES}, simpler("S v"))
def test_errors(submission: Functions, reference: Functions, case: Case) -> None:
    expect_errors(submission.loss_curves(*case), reference.loss_curves(*case))


@task("4.5")
@cases({}, simpler("S v"), special=SPECIAL_CURVES)
def test_curves(submission: Functions, reference: Functions, case: Case) -> None:
    result, right = submission.loss_curves(*case), reference.loss_curves(*case)
    expect_loss(result, right)
    expect_errors(result, right)


@task("4.6", weight=EXAMPLE)
@cases(worked("4.6", "v"))
def test_posterior_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.posterior(*case[:-1]), case[-1], "The probability")


@task("4.6", weight=PUBLIC)
@cases({"other scores": SCORES}, simpler("v"), special=SPECIAL_SCORES)
def test_posterior(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.posterior(*case), reference.posterior(*case), "The probability")
