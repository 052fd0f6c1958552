"""Part 4: AdaBoost on decision stumps."""

import math

import numpy as np

from records import Array, Ensemble
from stumps import best_stump_fast, best_stump_naive, stump_predict


# Task 4.1 (2 points). Check it with: python -m marginkit check 4.1
def stump_weight(error: float) -> float:
    """Return alpha = 1/2 * ln((1 - error) / error), for 0 <= error < 1.

    Keep it finite at error 0, by clipping at, or adding, any guard from 1e-16 to 1e-4.
    """
    raise NotImplementedError("Task 4.1: write this function")


# Task 4.2 (3 points). Check it with: python -m marginkit check 4.2
def reweight(w: Array, alpha: float, y: Array, predictions: Array) -> Array:
    """Return the new weights w * exp(-alpha * y * predictions), scaled to sum to 1.

    w, y, predictions and the result are all (n,). Leave w itself as it is.
    """
    raise NotImplementedError("Task 4.2: write this function")


# Task 4.3 (9 points). Check it with: python -m marginkit check 4.3
def adaboost(X: Array, y: Array, rounds: int) -> Ensemble:
    """Run AdaBoost from uniform weights, and return an Ensemble of `rounds` stumps and alphas.

    X is (n, d) and y is (n,). Each stump is a best stump for the weights that the earlier stumps
    and alphas imply. You may stop early only after keeping a stump of error 0, or at a stump of
    error 1/2, kept or not (both within 1e-12).
    """
    raise NotImplementedError("Task 4.3: write this function")


# Task 4.4 (3 points). Check it with: python -m marginkit check 4.4
def staged_scores(ensemble: Ensemble, X: Array) -> Array:
    """Return the strong learner's score f(x), the alpha-weighted vote, after every round.

    The ensemble has T stumps and X is (n, d). The result is (T, n): row t holds the scores
    after t + 1 rounds.
    """
    raise NotImplementedError("Task 4.4: write this function")


# Task 4.5 (3 points). Check it with: python -m marginkit check 4.5
def loss_curves(scores: Array, y: Array) -> tuple[Array, Array]:
    """Return (loss, errors): each round's sum of exp(-y * f), and its number of wrong rows.

    scores is (T, n), as from staged_scores, and y is (n,). Both results are (T,). A score of
    exactly 0 means +1.
    """
    raise NotImplementedError("Task 4.5: write this function")


# Task 4.6 (2 points). Check it with: python -m marginkit check 4.6
def posterior(scores: Array) -> Array:
    """Return AdaBoost's estimate of P(y = +1), which is 1 / (1 + exp(-2 * f)), for each score f.

    scores is an array of any shape, and the result has that shape. It is never NaN, however large
    the scores.
    """
    raise NotImplementedError("Task 4.6: write this function")
