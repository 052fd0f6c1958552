"""Part 4."""

import numpy as np

from checks.hidden import oracles
from checks.hidden.test_hidden_stumps import long_sweep
from checks.public import judge_boosting, judge_stumps
from checks.public import test_part4_boosting as part4
from checks.public.inputs import (
    HUGE,
    HUNDREDS,
    MANY,
    TINY,
    clouds,
    ensemble,
    float_labels,
    labels,
    lattice,
    moved,
    points,
    signs,
    table,
    weights,
)
from checks.public.shares import HIDDEN
from checks.public.shrinking import simpler
from checks.public.test_part3_stumps import in_a_plane
from checks.public.test_part4_boosting import reweighting, scoring
from marginkit.checking.api import Case, Families, Functions, Wrong, cases, task
from records import Array, Ensemble, Stump

ALPHAS = {
    "errors up to 1/4": [(0.04,), (0.1,), (0.17,)],
    "errors from 1/4 to 1/2": [(0.29,), (0.37,), (0.45,)],
}
SPECIAL_ALPHAS = {
    "an error of 1/2, or close to it": [(0.5,), (0.499,), (0.501,)],
    "an error above 1/2": [(0.75,), (0.99,), (0.9995,)],
    "tiny errors": [(error,) for error in (0.008, 0.002, 3e-4, 1e-6, 1e-20, 5e-324)],
}


def one_wrong(weight: float, alpha: float) -> Case:
    """Only the last row is wrong, and it has this weight."""
    return np.array([0.25, 0.75 - weight, weight]), alpha, signs("+-+"), signs("+--")


def heavy_at_the_end(n: int) -> Case:
    w, alpha, y, predictions = reweighting(9, n, 0.6)
    w[-3:] = 0.25
    return w / w.sum(), alpha, y, predictions


SIX_WEIGHTS, SIX_LABELS = weights(5, 6), labels(5, 6, plus=4)
REWEIGHTINGS = {
    "an alpha below 1": [reweighting(5, 9, 0.3), reweighting(6, 40, 0.8)],
    "an alpha above 1": [reweighting(7, 12, 1.7), reweighting(8, 4, 1.2)],
}
SPECIAL_REWEIGHTINGS: Families = {
    "an alpha of 0, or close to it": [reweighting(10, 5, 0.0), reweighting(10, 5, 0.002)],
    "a large alpha": [(SIX_WEIGHTS, 18.4, SIX_LABELS, labels(6, 6, plus=2))],
    "a stump that is always right, or always wrong": [
        (SIX_WEIGHTS, alpha, SIX_LABELS, sign * SIX_LABELS)
        for alpha, sign in [(0.9, 1), (18.4, 1), (0.9, -1)]
    ],
    "a tiny weight, with the alpha that goes with it": [
        one_wrong(1e-6, 6.9),
        one_wrong(1e-15, 17.3),
    ],
    "weights of 0": [one_wrong(0, 0.8), one_wrong(0, 18.4)],
    "one row": [(np.ones(1), 0.5, signs("+"), signs("-"))],
    "labels stored as floats": [(SIX_WEIGHTS, 0.7, SIX_LABELS * 1.0, labels(7, 6, plus=3) * 1.0)],
    "thousands of rows": [heavy_at_the_end(MANY)],
}


def overlapping(seed: int, n: int, d: int, plus: int) -> tuple[Array, Array]:
    return clouds(seed, n, d, plus, apart=0.4)


XOR = table([[1, 1], [2, 2], [1, 2], [2, 1]]), signs("++--")
ROWS = overlapping(7, 16, 2, plus=10)
ONE_LABEL = in_a_plane("+++-+++")
RUNS = {
    "every round replayed, on two features": [(*overlapping(58, 22, 2, plus=13), 7)],
    "every round replayed, on more features": [(*overlapping(19, 19, 3, plus=7), 5)],
}
PROGRESS = [(*overlapping(41, 21, 2, plus=8), 6), (*overlapping(52, 18, 4, plus=11), 4)]
SPECIAL_RUNS: Families = {
    "a stump that makes no error": [(*in_a_plane("++++---")[:2], rounds) for rounds in (1, 4)],
    "no stump beats an error of 1/2": [(*XOR, 3), (np.ones((2, 2)), signs("+-"), 2)],
    "an error close to 0, or to 1/2": [
        (np.tile(XOR[0], (26, 1))[1:], np.tile(XOR[1], 26)[1:], 2),
        (table([[1, 1]] * 60 + [[2, 1]] * 60), signs("-" + "+" * 59 + "-" * 60), 3),
    ],
    "the best stump gives every row one label": [
        (*ONE_LABEL[:2], 2),
        (ONE_LABEL[0], -ONE_LABEL[1], 2),
    ],
    "rows with equal values": [
        (*lattice(45, 16, 2, plus=7, levels=4), 6),
        (*lattice(47, 9, 4, plus=3, levels=2), 4),
    ],
    "one round": [(*ROWS, 1)],
    "more rounds than rows": [(*in_a_plane("+--++-")[:2], 60)],
    "one feature": [(*overlapping(46, 15, 1, plus=6), 4)],
    "tiny values, or very close ones": [
        (*moved(*ROWS, scale=TINY), 3),
        (*moved(*ROWS, scale=2**-40, shift=1), 3),
    ],
    "huge values": [(ONE_LABEL[0] * HUGE, ONE_LABEL[1], 3), (*moved(*ROWS, shift=-5000), 3)],
    "labels stored as floats": [(*float_labels(*ROWS), 3)],
}


def staging(seed: int, rounds: int, n: int, d: int) -> Case:
    return ensemble(seed, rounds, d), points(seed, n, d)


def with_stumps(stumps: list[Stump], alphas: list[float], X: Array) -> Case:
    return Ensemble(stumps, np.array(alphas)), X


STUMPS, FIVE_ROWS = ensemble(9, 3, 2).stumps, points(9, 5, 2)
STAGINGS = {
    "more rows than rounds": [staging(4, 5, 9, 2)],
    "more rounds than rows": [staging(5, 12, 7, 3)],
}
SPECIAL_STAGINGS: Families = {
    "an alpha of 0": [with_stumps(STUMPS, [0.5, 0, 0.75], FIVE_ROWS)],
    "a tiny or a large alpha": [with_stumps(STUMPS, [0.002, 18.4, 0.75], FIVE_ROWS)],
    "a score of exactly 0": [
        with_stumps([Stump(0, 0.0625, 1), Stump(1, 0.0625, -1)], [0.5, 0.5], points(3, 7, 2))
    ],
    "a stump that repeats": [with_stumps([*STUMPS, STUMPS[0]], [0.5, 0.25, 1, 0.625], FIVE_ROWS)],
    "an infinite threshold": [
        with_stumps([Stump(0, -np.inf, 1), Stump(1, np.inf, 1)], [0.5, 0.75], FIVE_ROWS)
    ],
    "values very close to a threshold": [
        with_stumps([Stump(0, 1.0, 1), Stump(1, 1.0, -1)], [0.5, 0.75], 1 + FIVE_ROWS * 2**-44)
    ],
    "one row": [staging(7, 4, 1, 3)],
    "one feature": [staging(8, 3, 5, 1)],
    "as many rounds as rows": [staging(10, 4, 4, 2)],
    "thousands of rows, or hundreds of rounds": [
        staging(11, 2, MANY, 2),
        staging(12, 263, 3, 2),
    ],
}

CURVES = [scoring(3, 4, 9), scoring(4, 7, 3), scoring(5, 3, 12, scale=0.25)]
SPECIAL_CURVES: Families = {
    "a score of exactly 0": [(np.array([[0.0, 0, 0], [-0.0, -0.0, -0.0]]), signs("+--"))],
    "tiny scores": [scoring(6, 3, 8, scale=TINY)],
    "large scores": [scoring(7, 3, 4, scale=300)],
    "a round with no errors, or nothing but errors": [
        (np.array([[0.5], [-1.5], [2.0]]) * signs("+--+"), signs("+--+"))
    ],
    "one round": [scoring(8, 1, 6)],
    "one row": [scoring(9, 3, 1)],
    "as many rounds as rows": [scoring(10, 5, 5)],
    "labels stored as floats": [float_labels(*scoring(11, 2, 6))],
    "thousands of rows, or hundreds of rounds": [scoring(12, 2, MANY), scoring(13, HUNDREDS, 3)],
}

SCORES = {
    "scores up to 1": [(points(1, 12, 1)[:, 0] / 2,)],
    "scores up to 3": [(points(2, 9, 1)[:, 0] * 1.5,)],
}
SPECIAL_SCORES = {
    "huge scores": [(np.array([-1e300, -1e6, -400, -20, -4.5, 4.5, 20, 400, 1e6, 1e300]),)],
    "scores of 0, or close to it": [(np.array([-0.004, -1e-9, 0, 1e-9, 0.004]),)],
    "a matrix of scores": [(points(3, 4, 1),), (points(4, 1, 3),)],
    "an array of three axes": [(points(5, 6, 2).reshape(2, 3, 2),)],
    "one score": [(np.array([0.3]),)],
    "thousands of scores": [(points(6, MANY, 1)[:, 0],)],
}


@task("4.1", weight=HIDDEN / 2)
@cases(ALPHAS, special=SPECIAL_ALPHAS)
def test_alpha(submission: Functions, case: Case) -> None:
    judge_boosting.stump_weight(submission, *case)


@task("4.2", weight=HIDDEN / 2)
@cases(REWEIGHTINGS, simpler("w - v v"), special=SPECIAL_REWEIGHTINGS)
def test_reweighting(submission: Functions, reference: Functions, case: Case) -> None:
    part4.test_reweighting(submission, reference, case)


@task("4.3", weight=2)
@cases(RUNS, simpler("X y count"), special=SPECIAL_RUNS)
def test_rounds(submission: Functions, case: Case) -> None:
    X, y, rounds = case
    judge_boosting.adaboost(submission.adaboost(*case), X, y, rounds, oracles.rivals(X))


@task("4.3")
@cases({}, special={"hundreds of rows": [(*long_sweep(HUNDREDS)[:2], 2)]})
def test_rounds_on_many_rows(submission: Functions, reference: Functions, case: Case) -> None:
    result = judge_stumps.on_many_rows(submission, "adaboost", *case)
    X, y, rounds = case
    rivals = judge_stumps.votes(reference.adaboost(X, y, 6).stumps, X)
    judge_boosting.adaboost(result, X, y, rounds, rivals)


def run_and_loss(submission: Functions, case: Case) -> tuple[judge_boosting.Replay, Array]:
    run = judge_boosting.replay(submission.adaboost(*case), *case)
    if len(run.stumps) != case[2]:
        raise Wrong(f"There should be {case[2]} stumps, not {len(run.stumps)}.")
    return run, np.exp(-run.margins).sum(axis=1)


@task("4.3")
@cases({"the exponential loss never rises": PROGRESS})
def test_loss_never_rises(submission: Functions, case: Case) -> None:
    run, loss = run_and_loss(submission, case)
    rises = np.flatnonzero(loss[1:] > loss[:-1] * (1 + 1e-6))
    if len(rises):
        t = rises[0]
        message = f"The loss rises in round {t + 1}, from {loss[t]:.5g} to {loss[t + 1]:.5g}."
        raise Wrong(message, plot=judge_boosting.loss_plot(run))
    assert loss[-1] < 0.99 * loss[1], "The loss hardly falls after the first round."


@task("4.3")
@cases({"the loss bounds the training errors in every round": PROGRESS})
def test_loss_bounds_errors(submission: Functions, case: Case) -> None:
    """Any loss bounds the errors. The theorem adds that each round shrinks it by 2√(ε(1 - ε))."""
    run, loss = run_and_loss(submission, case)
    errors = (run.margins[1:] <= 0).sum(axis=1)
    bound = len(case[1]) * np.cumprod(2 * np.sqrt(run.errors * (1 - run.errors)))
    holds = (errors <= loss[1:]) & (loss[1:] <= bound * (1 + 1e-3)) & (run.errors < 0.49)
    if not holds.all():
        t = holds.argmin()
        raise Wrong(
            f"In round {t + 1}, the stump should beat chance, and errors ≤ loss ≤ AdaBoost's bound "
            f"should hold. Its weighted error is {run.errors[t]:.3g}, and those three are "
            f"{errors[t]}, {loss[t + 1]:.4g} and {bound[t]:.4g}.",
            plot=judge_boosting.loss_plot(run),
        )


@task("4.4", weight=HIDDEN / 2)
@cases(STAGINGS, simpler("ensemble X"), special=SPECIAL_STAGINGS)
def test_stages(submission: Functions, reference: Functions, case: Case) -> None:
    part4.test_stages(submission, reference, case)


@task("4.5", weight=HIDDEN / 2)
@cases({"the loss, at other sizes": CURVES}, simpler("S v"))
def test_loss(submission: Functions, reference: Functions, case: Case) -> None:
    part4.test_loss(submission, reference, case)


@task("4.5", weight=HIDDEN / 2)
@cases({"the number of errors, at other sizes": CURVES}, simpler("S v"))
def test_errors(submission: Functions, reference: Functions, case: Case) -> None:
    part4.test_errors(submission, reference, case)


@task("4.5")
@cases({}, simpler("S v"), special=SPECIAL_CURVES)
def test_curves(submission: Functions, reference: Functions, case: Case) -> None:
    part4.test_curves(submission, reference, case)


@task("4.6", weight=HIDDEN / 2)
@cases(SCORES, simpler("v"), special=SPECIAL_SCORES)
def test_posterior(submission: Functions, reference: Functions, case: Case) -> None:
    part4.test_posterior(submission, reference, case)
