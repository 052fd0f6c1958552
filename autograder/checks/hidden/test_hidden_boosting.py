"""Parts 3 and 4."""

import numpy as np

from checks.hidden import oracles
from checks.public import judge_boosting, judge_stumps
from checks.public import test_part3_stumps as part3
from checks.public import test_part4_boosting as part4
from checks.public.inputs import clouds, ensemble, labels, lattice, points, table, weights
from checks.public.shrinking import simpler
from marginkit.checking.api import Case, Functions, Wrong, cases, task
from records import Array, Stump

PREDICTIONS = {
    "rows on the threshold, in any feature": [
        (Stump(j, float(X[0, j]), polarity), X)
        for X in (points(1, 9, 4), lattice(2, 7, 1)[0], points(3, 1, 2), points(4, 3, 3, -20))
        for j, polarity in ((0, 1), (X.shape[1] - 1, -1))
    ],
    "thresholds of 0, of infinity, and just beside a row": [
        (Stump(0, threshold, polarity), table([-1, -(2**-30), 0, 2**-30, 1, 1 + 2**-20]))
        for threshold in (0.0, -np.inf, np.inf, 2**-31, 1 + 2**-20)
        for polarity in (1, -1)
    ],
}


def weighted(seed: int, data: tuple[Array, Array], zeros: int = 0, scale: float = 1) -> Case:
    return data[0] * scale, data[1], weights(seed, len(data[1]), zeros)


def last_gap(n: int, label: int) -> Case:
    """The best threshold parts one end row from all the rest."""
    return table(range(n)), label * np.where(np.arange(n) == n - 1, 1, -1), weights(n, n)


NEARLY_PERFECT = [0.5, 1e-4, 1e-4, 0.4998], [1e-4, 1e-4, 0.5, 0.4998]
SEARCHES = {
    "as good as trying every stump, with uneven weights and several features": [
        *(weighted(s, clouds(s, 9 + s, 1 + s % 4, plus=3 + s % 5)) for s in range(8)),
        (np.c_[np.ones((3, 5)), [2, 0, 1]], np.array([1, -1, 1]), weights(8, 3)),
        *((*clouds(1, 10, 2, plus=4), weights(s, 10)) for s in (30, 31)),  # only w changes
        *((table([0, 1, 2, 3]), np.array([-1, -1, 1, 1]), np.array(w)) for w in NEARLY_PERFECT),
        weighted(9, (np.c_[RANKS := np.arange(130.0) * 37 % 130], np.where(RANKS > 76, 1, -1))),
    ],
    "ties, repeated values and zero weights": [
        *(weighted(s, lattice(s, 6 + s, 1 + s % 3, 2 + s % 3), zeros=s % 4) for s in range(12)),
        *((*lattice(s, 12, 2), np.full(12, 1 / 12)) for s in range(20, 23)),
        (table([[5, 0], [5, 1], [5, 2]]), np.array([1, -1, -1]), np.array([0.5, 0.25, 0.25])),
        (table([0, 1, 2, 3]), np.array([1, -1, 1, -1]), np.array([0, 1.0, 0, 0])),
    ],
    "the ends of the range, and values that are shifted, tiny or huge": [
        *(last_gap(n, label) for n in (2, 5) for label in (1, -1)),
        *((-X, y, w) for X, y, w in (last_gap(4, 1), last_gap(4, -1))),
        *(
            (table([0, 1, 2]) + shift, np.array([label, -label, label]), np.array([0.4, 0.2, 0.4]))
            for shift in (-5000, 5000)
            for label in (1, -1)
        ),
        *((table([3, 3]), np.array([1, -1]), np.array([p, 1 - p])) for p in (0.25, 0.5, 0.75)),
        weighted(1, clouds(1, 10, 2), scale=2.0**-40),
        weighted(2, clouds(2, 10, 2), scale=2.0**40),
        *((table([0, x, 9]), np.array([-1, 1, 1]), weights(3, 3)) for x in (0.1, 2 / 3)),
        (table([0, 1, 2, 3]), np.array([-1, 1, -1, 1]), np.array([0.3, 0.2001, 0.1999, 0.3])),
        (table([0, 1, 2, 3]), np.array([-1, 1, -1, 1]), np.array([0.3, 0.1999, 0.2001, 0.3])),
    ],
}


@task("3.1")
@cases(PREDICTIONS, simpler("stump X"))
def test_prediction(submission: Functions, reference: Functions, case: Case) -> None:
    part3.test_prediction(submission, reference, case)


@task("3.2")
@cases(SEARCHES, simpler("X y w"))
def test_naive(submission: Functions, case: Case) -> None:
    X, y, w = case
    judge_stumps.search(submission.best_stump_naive(X, y, w), X, y, w, oracles.least_error(X, y, w))


@task("3.3")
@cases(SEARCHES, simpler("X y w"))
def test_fast(submission: Functions, case: Case) -> None:
    X, y, w = case
    judge_stumps.search(submission.best_stump_fast(X, y, w), X, y, w, oracles.least_error(X, y, w))


ALPHAS = {
    "errors on either side of 1/2": [(e,) for e in (0.1, 0.37, 0.499, 0.5, 0.501, 0.62, 0.99)],
    "small errors, and 0": [(e,) for e in (0.01, 0.002, 3e-4, 1e-6, 1e-20, 0.0)],
}
REWEIGHTINGS = {
    "uneven and zero weights": [
        (weights(s, n, zeros=s % 3), alpha, labels(s, n), labels(s + 7, n, plus=1 + n // 3))
        for s, (n, alpha) in enumerate(
            [(7, 0.3), (12, 1.7), (5, -1.2), (9, 0.0), (2, 0.5), (40, 2)]
        )
    ],
    "large alphas, and a stump that is always right or always wrong": [
        (weights(s, 6), alpha, labels(s, 6), sign * labels(s, 6))
        for s, (alpha, sign) in enumerate([(18.4, 1), (4.6, 1), (3.0, -1)])
    ]
    + [(np.array([1 - 1e-6, 1e-6]), 6.9, np.array([1, -1]), np.array([1, 1]))],
}
XOR = table([[0, 0], [1, 1], [0, 1], [1, 0]]), np.array([1, 1, -1, -1])
RUNS = {
    "every round replayed": [
        (*clouds(41, 20, 2), 10),
        (*clouds(42, 13, 3, plus=4, shift=-9), 7),
        (*clouds(43, 11, 1, plus=8), 1),
        (*clouds(44, 20, 2, plus=12), 5),
    ],
    "every round replayed, with ties and repeated rows": [
        (*lattice(45, 16, 2, levels=4), 10),
        (*lattice(46, 15, 1, levels=5, plus=10), 6),
        (*lattice(47, 9, 4, levels=2, plus=2), 5),
    ],
    "a long run, and the errors 0 and 1/2": [
        (table([0, 1, 2, 3, 4, 5]), np.array([1, -1, -1, 1, 1, -1]), 60),
        (table([[3, -1], [1, -2], [2, -4]]), np.array([1, 1, -1]), 4),
        (GRID := lattice(5, 45, 2)[0], np.where(GRID.sum(axis=1) > 0, 1, -1), 25),
        (*XOR, 3),
        (np.tile(XOR[0], (26, 1))[1:], np.tile(XOR[1], 26)[1:], 2),
        (table([0] * 60 + [1] * 60), np.array([-1] + [1] * 59 + [-1] * 60), 3),
    ],
}
PROGRESS = [(*clouds(48, 18, 2), 8), (*clouds(49, 14, 1, plus=5), 5)]


@task("4.1")
@cases(ALPHAS)
def test_alpha(submission: Functions, case: Case) -> None:
    judge_boosting.stump_weight(submission, *case)


@task("4.2")
@cases(REWEIGHTINGS, simpler("w - v v"))
def test_reweighting(submission: Functions, reference: Functions, case: Case) -> None:
    part4.test_reweighting(submission, reference, case)


@task("4.3")
@cases(RUNS, simpler("X y count"))
def test_rounds(submission: Functions, case: Case) -> None:
    X, y, rounds = case
    judge_boosting.adaboost(submission.adaboost(*case), X, y, rounds, oracles.every_stump(X))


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


def staging(seed: int, rounds: int, n: int, d: int) -> Case:
    return ensemble(seed, rounds, X := points(seed, n, d)), X


STAGINGS = {
    "negative and zero alphas, and rows on a threshold": [
        staging(3, 12, 7, 3),
        staging(4, 5, 5, 2),
        staging(5, 60, 4, 1),
    ],
    "one round, and one row": [staging(6, 1, 6, 2), staging(7, 4, 1, 4), staging(8, 1, 1, 1)],
}
CURVES = {
    "any number of rounds and rows": [
        (points(s, rounds, n) * scale, labels(s, n, plus=1 + n // 3))
        for s, (rounds, n, scale) in enumerate(
            [(4, 9, 1), (5, 5, 0.25), (1, 6, 2), (7, 2, 1), (3, 300, 1)]
        )
    ],
    "zero, tiny and large scores": [
        (lattice(1, 4, 7)[0], labels(1, 7, plus=5)),
        (lattice(2, 3, 8)[0] * 2.0**-40, labels(2, 8, plus=2)),
        (points(3, 3, 4) * 30, labels(3, 4)),
        (np.zeros((1, 3)), np.array([1, -1, -1])),
    ],
}
SCORES = {
    "any shape": [
        (points(s, 12, 1).reshape(shape),)
        for s, shape in enumerate([(12,), (3, 4), (2, 3, 2), (12, 1)])
    ],
    "huge and tiny scores": [
        (np.array([-1e6, -400, -20, -4, -1e-9, 0, 0.01, 3.5, 20, 400, 1e6]),),
        (np.array([0.3]),),
    ],
}


@task("4.4")
@cases(STAGINGS, simpler("ensemble X"))
def test_stages(submission: Functions, reference: Functions, case: Case) -> None:
    part4.test_stages(submission, reference, case)


@task("4.5")
@cases(CURVES, simpler("S v"))
def test_curves(submission: Functions, reference: Functions, case: Case) -> None:
    part4.test_curves(submission, reference, case)


@task("4.6")
@cases(SCORES, simpler("v"))
def test_posterior(submission: Functions, reference: Functions, case: Case) -> None:
    part4.test_posterior(submission, reference, case)
