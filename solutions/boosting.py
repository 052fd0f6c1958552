"""Part 4: AdaBoost on decision stumps."""

import math

import numpy as np
from scipy.special import expit

from records import Array, Ensemble
from stumps import stump_predict
from sweep import Sweep


def stump_weight(error: float) -> float:
    """Return alpha = 1/2 * ln((1 - error) / error), for 0 <= error < 1.

    Keep it finite at error 0, by clipping at, or adding, any guard from 1e-16 to 1e-4.
    """
    error = max(error, 1e-16)
    return 0.5 * math.log((1 - error) / error)


def reweight(w: Array, alpha: float, y: Array, predictions: Array) -> Array:
    """Return the new weights w * exp(-alpha * y * predictions), scaled to sum to 1.

    w, y, predictions and the result are all (n,). Leave w itself as it is.
    """
    updated: Array = w * np.exp(-alpha * y * predictions)
    updated /= updated.sum()
    return updated


def adaboost(X: Array, y: Array, rounds: int) -> Ensemble:
    """Run AdaBoost from uniform weights, and return an Ensemble of `rounds` stumps and alphas.

    X is (n, d) and y is (n,). Each stump is a best stump for the weights that the earlier stumps
    and alphas imply. You may stop early only after keeping a stump of error 0, or at a stump of
    error 1/2, kept or not (both within 1e-12).
    """
    sweep = Sweep(X, y)  # only the weights change between rounds, so one sort serves them all
    w = np.full(len(y), 1 / len(y))
    stumps, alphas = [], []
    for _ in range(rounds):
        stump = sweep.best_stump(w)
        predictions = stump_predict(stump, X)
        error = float(w @ (predictions != y))
        alpha = stump_weight(error)
        stumps.append(stump)
        alphas.append(alpha)
        if error == 0:
            break
        w = reweight(w, alpha, y, predictions)
    return Ensemble(stumps, np.array(alphas))


def staged_scores(ensemble: Ensemble, X: Array) -> Array:
    """Return the strong learner's score f(x), the alpha-weighted vote, after every round.

    The ensemble has T stumps and X is (n, d). The result is (T, n): row t holds the scores
    after t + 1 rounds.
    """
    votes = [
        alpha * stump_predict(stump, X)
        for stump, alpha in zip(ensemble.stumps, ensemble.alphas, strict=True)
    ]
    return np.cumsum(votes, axis=0)


def loss_curves(scores: Array, y: Array) -> tuple[Array, Array]:
    """Return (loss, errors): each round's sum of exp(-y * f), and its number of wrong rows.

    scores is (T, n), as from staged_scores, and y is (n,). Both results are (T,). A score of
    exactly 0 means +1.
    """
    loss = np.exp(-y * scores).sum(axis=1)
    predictions = np.where(scores >= 0, 1, -1)
    errors = (predictions != y).sum(axis=1)
    return loss, errors


def posterior(scores: Array) -> Array:
    """Return AdaBoost's estimate of P(y = +1), which is 1 / (1 + exp(-2 * f)), for each score f.

    scores is an array of any shape, and the result has that shape. It is never NaN, however large
    the scores.
    """
    probabilities: Array = expit(2 * scores)  # the logistic function, safe from overflow
    return probabilities
