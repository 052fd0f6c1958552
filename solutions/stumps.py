"""Part 3: decision stumps, and the search for the best one."""

import numpy as np

from records import Array, Stump
from sweep import Sweep


def stump_predict(stump: Stump, X: Array) -> Array:
    """Return the stump's polarity where X[:, dimension] >= threshold, and its opposite elsewhere.

    X is (n, d). The result is (n,), with values -1 and +1.
    """
    at_or_above = X[:, stump.dimension] >= stump.threshold
    return np.where(at_or_above, stump.polarity, -stump.polarity)


def best_stump_naive(X: Array, y: Array, w: Array) -> tuple[Stump, float]:
    """Try every stump, and return (stump, error) for any one of least weighted error.

    X is (n, d), y is (n,), and w is (n,), non-negative and summing to 1. A stump's error is the
    total weight of the rows that it gets wrong. A stump that gives every row the same label counts
    too. The training values suffice as thresholds; midpoints and infinities are as good.
    """
    candidates = [
        Stump(dimension, float(threshold), polarity)
        for dimension in range(X.shape[1])
        for threshold in np.unique(X[:, dimension])
        for polarity in (1, -1)
    ]
    errors = [_weighted_error(stump, X, y, w) for stump in candidates]
    best = np.argmin(errors)
    return candidates[best], errors[best]


def best_stump_fast(X: Array, y: Array, w: Array) -> tuple[Stump, float]:
    """Meet the contract of best_stump_naive in O(d n log n) time.

    X is (n, d), and y and w are (n,). Sort each feature, then update the error from one threshold
    to the next. The result is (stump, error).
    """
    stump = Sweep(X, y).best_stump(w)
    return stump, _weighted_error(stump, X, y, w)


def _weighted_error(stump: Stump, X: Array, y: Array, w: Array) -> float:
    is_wrong = stump_predict(stump, X) != y
    return float(w @ is_wrong)
