import numpy as np

from checks.public import inputs, judge_boosting
from checks.public.examples import worked
from checks.public.inputs import clouds, labels, points, table, weights
from checks.public.results import expect, items
from checks.public.shrinking import simpler
from marginkit.checking.api import Case, Functions, cases, task

REWEIGHTINGS = [
    (np.array([0.5, 0.25, 0.25]), 1.0, np.array([1, -1, 1]), np.array([1, 1, -1])),
    (weights(1, 6, zeros=1), -0.5, labels(1, 6), labels(2, 6)),
]
RUNS = [
    (*clouds(11, 15, 2), 6),  # no two stumps tie in its first rounds
    (table([1, 2, 3, 4, 5]), np.array([1, 1, -1, -1, 1]), 9),
    (table([0, 1, 2]), np.array([-1, 1, 1]), 3),
    (*clouds(2, 15, 1, plus=5), 4),
]
STAGINGS = [
    (inputs.ensemble(seed, 3, X), X) for seed, X in [(1, points(1, 4, 2)), (2, points(2, 3, 1))]
]
CURVES = [
    (table([[0, 0, 0.5], [1, -2, 0]]), np.array([1, -1, 1])),
    (table([[0, 0, 0, -1]]), np.array([1, 1, -1, 1])),
]
SCORES = [(table([[-1, 0.25], [0.5, 2]]),), (np.array([-1000.0, 1000.0]),)]


@task("4.1")
@cases({"the worked example, and the ends of the range": [(0.2,), (0.25,), (0.5,), (0.9,), (0.0,)]})
def test_alpha(submission: Functions, case: Case) -> None:
    judge_boosting.stump_weight(submission, *case)


@task("4.2")
@cases(worked("4.2", "v - v v"))
def test_reweighting_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.reweight(*case[:-1]), case[-1], "The new weight")


@task("4.2")
@cases({"uneven weights, and any alpha": REWEIGHTINGS}, simpler("w - v v"))
def test_reweighting(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.reweight(*case), reference.reweight(*case), "The new weight")


@task("4.3")
@cases({"each round's stump and alpha fit its weights": RUNS}, simpler("X y count"))
def test_rounds(submission: Functions, reference: Functions, case: Case) -> None:
    X, y, rounds = case
    rivals = reference.adaboost(X, y, 30).stumps
    judge_boosting.adaboost(submission.adaboost(X, y, rounds), X, y, rounds, rivals)


@task("4.4")
@cases(worked("4.4", "ensemble X"))
def test_stages_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.staged_scores(*case[:-1]), case[-1], "The score")


@task("4.4")
@cases({"other ensembles": STAGINGS}, simpler("ensemble X"))
def test_stages(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.staged_scores(*case), reference.staged_scores(*case), "The score")


def expect_curves(result: object, right: Case) -> None:
    loss, errors = items(result, "a pair (loss, errors)", 2)
    expect(loss, right[0], "The loss")
    expect(errors, right[1], "The number of errors")


@task("4.5")
@cases(worked("4.5", "X v"))
def test_curves_by_hand(submission: Functions, case: Case) -> None:
    expect_curves(submission.loss_curves(*case[:-1]), case[-1])


@task("4.5")
@cases({"scores of exactly 0": CURVES}, simpler("S v"))
def test_curves(submission: Functions, reference: Functions, case: Case) -> None:
    expect_curves(submission.loss_curves(*case), reference.loss_curves(*case))


@task("4.6")
@cases(worked("4.6", "v"))
def test_posterior_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.posterior(*case[:-1]), case[-1], "The probability")


@task("4.6")
@cases({"a matrix, and huge scores": SCORES}, simpler("v"))
def test_posterior(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.posterior(*case), reference.posterior(*case), "The probability")
