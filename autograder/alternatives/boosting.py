"""Parts 3 and 4."""

import itertools
import math
from typing import Any

import numpy as np

from boosting import reweight
from marginkit.checking.api import alternative
from records import Array, Ensemble, Stump
from stumps import best_stump_naive, stump_predict


@alternative("3.1")
def prediction_in_a_loop(stump: Stump, X: Array) -> Any:
    dimension, threshold, polarity = stump
    return [polarity if row[dimension] >= threshold else -polarity for row in X]


@alternative("3.1")
def prediction_in_small_integers(stump: Stump, X: Array) -> Any:
    below = X[:, [stump.dimension]] < stump.threshold
    return (stump.polarity * (1 - 2 * below)).astype(np.int8).reshape(-1)


@alternative("3.2")
def midpoints_and_infinity_in_loops(X: Array, y: Array, w: Array) -> Any:
    best: Any = None, math.inf
    for j in range(X.shape[1]):
        values = sorted(set(X[:, j]))
        for t in [-math.inf, *((a + b) / 2 for a, b in itertools.pairwise(values)), math.inf]:
            for p in (-1, 1):
                error = sum(w[i] for i in range(len(y)) if (p if X[i, j] >= t else -p) != y[i])
                if error <= best[1]:
                    best = (j, t, p), error
    return best


@alternative("3.2")
def all_stumps_at_once_in_float32(X: Array, y: Array, w: Array) -> Any:
    errors = np.einsum("tij,i->tj", (X[:, None] <= X) != (y > 0)[:, None], w.astype(np.float32))
    side, t, j = np.unravel_index(np.argmin([errors, 1 - errors]), (2, *errors.shape))
    return [np.array([j, X[t, j], 1 - 2 * side]), abs(side - errors[t, j])]


@alternative("3.3")
def sweep_in_plain_python(X: Array, y: Array, w: Array) -> Any:
    best: Any = None, math.inf
    for j in range(X.shape[1]):
        error = sum(w[i] for i in range(len(y)) if y[i] < 0)
        previous = None
        for value, label, weight in sorted(zip(X[:, j], y, w, strict=True)):
            if value != previous:
                for polarity, candidate in ((1, error), (-1, 1 - error)):
                    if candidate < best[1]:
                        best = Stump(j, value, polarity), candidate
            error, previous = error + label * weight, value
    return best


@alternative("3.3")
def sweep_with_midpoints(X: Array, y: Array, w: Array) -> Any:
    order = X.argsort(axis=0)
    values = np.take_along_axis(X, order, axis=0)
    errors = w[y < 0].sum() + np.cumsum((w * y)[order], axis=0)
    above = np.vstack([values[1:], np.full(X.shape[1], np.inf)])
    k, j = np.unravel_index(np.where(above > values, abs(errors - 0.5), -1).argmax(), X.shape)
    polarity = 1 if errors[k, j] < 0.5 else -1
    return (j, (values[k, j] + above[k, j]) / 2, polarity), min(errors[k, j], 1 - errors[k, j])


@alternative("4.1")
def largest_guard_added(error: float) -> Any:
    return np.log((1 - error) / (error + 1e-4)) / 2


@alternative("4.1")
def largest_guard_on_both_sides(error: float) -> Any:
    return np.array((math.log(1 - error + 1e-4) - math.log(error + 1e-4)) / 2)


@alternative("4.1")
def clipped_inverse_tanh(error: float) -> Any:
    return np.float32(np.arctanh(1 - 2 * np.clip(error, 1e-10, 1 - 1e-10)))


@alternative("4.2")
def reweighting_by_cases(w: Array, alpha: float, y: Array, predictions: Array) -> Any:
    raised = np.where(y == predictions, w, w * math.exp(2 * alpha))
    return (raised / math.fsum(raised)).astype(np.float32)


@alternative("4.3")
def boosting_inline_with_the_closed_form(X: Array, y: Array, rounds: int) -> Any:
    w = np.ones(len(y)) / len(y)
    stumps, alphas = [], []
    for _ in range(rounds):
        (j, t, p), _ = midpoints_and_infinity_in_loops(X, y, w)
        votes = np.where(X[:, j] >= t, p, -p)
        error = w[votes != y].sum()
        stumps.append((j, t, p))
        alphas.append(math.log((1 - error) / max(error, 1e-10)) / 2)
        if error < 1e-12:
            break
        w = w * np.exp(-alphas[-1] * y * votes) / (2 * math.sqrt(error * (1 - error)))
    return stumps, alphas


@alternative("4.3")
def boosting_that_stops_at_a_half(X: Array, y: Array, rounds: int) -> Any:
    w = np.ones(len(y)) / len(y)
    stumps, alphas = [], []
    for _ in range(rounds):
        stump, error = best_stump_naive(X, y, w)
        if error >= 0.5 - 1e-12:
            break
        stumps.append(stump)
        alphas.append(largest_guard_added(error))
        w = reweight(w, alphas[-1], y, stump_predict(stump, X))
    return Ensemble(stumps, np.array(alphas))


@alternative("4.3")
def boosting_from_the_margins(X: Array, y: Array, rounds: int) -> Any:
    margins = np.zeros(len(y))
    stumps, alphas = [], []
    for _ in range(rounds):
        w = np.exp(margins.min() - margins)
        found, error = sweep_with_midpoints(X, y, w / w.sum())
        stumps.append(Stump(*found))
        alphas.append(clipped_inverse_tanh(error))
        margins += alphas[-1] * y * stump_predict(stumps[-1], X)
    return tuple(stumps), np.array(alphas)


@alternative("4.4")
def stages_by_a_triangular_matrix(ensemble: Ensemble, X: Array) -> Any:
    votes = [prediction_in_a_loop(stump, X) for stump in ensemble.stumps]
    return (np.tri(len(votes)) * ensemble.alphas) @ votes


@alternative("4.5")
def curves_in_loops(scores: Array, y: Array) -> Any:
    rounds = [list(zip(row, y, strict=True)) for row in scores]
    loss = [sum(math.exp(-label * f) for f, label in row) for row in rounds]
    errors = [sum((1 if f >= 0 else -1) != label for f, label in row) for row in rounds]
    return np.array([loss, errors])


@alternative("4.6")
def posterior_by_tanh(scores: Array) -> Any:
    return ((1 + np.tanh(scores)) / 2).tolist()


@alternative("4.6")
def posterior_that_overflows_harmlessly(scores: Array) -> Any:
    return 1 / (1 + np.exp(-2 * scores.astype(np.float32)))
