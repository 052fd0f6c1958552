"""Part 3: decision stumps, and the search for the best one."""

import numpy as np

from records import Array, Stump


# Task 3.1 (3 points). Check it with: python -m marginkit check 3.1
def stump_predict(stump: Stump, X: Array) -> Array:
    """Return the stump's polarity where X[:, dimension] >= threshold, and its opposite elsewhere.

    X is (n, d). The result is (n,), with values -1 and +1.
    """
    raise NotImplementedError("Task 3.1: write this function")


# Task 3.2 (8 points). Check it with: python -m marginkit check 3.2
def best_stump_naive(X: Array, y: Array, w: Array) -> tuple[Stump, float]:
    """Try every stump, and return (stump, error) for any one of least weighted error.

    X is (n, d), y is (n,), and w is (n,), non-negative and summing to 1. A stump's error is the
    total weight of the rows that it gets wrong. A stump that gives every row the same label counts
    too. The training values suffice as thresholds; midpoints and infinities are as good.
    """
    raise NotImplementedError("Task 3.2: write this function")


# Task 3.3 (5 bonus points). Check it with: python -m marginkit check 3.3
def best_stump_fast(X: Array, y: Array, w: Array) -> tuple[Stump, float]:
    """Meet the contract of best_stump_naive in O(d n log n) time.

    X is (n, d), and y and w are (n,). Sort each feature, then update the error from one threshold
    to the next. The result is (stump, error).
    """
    raise NotImplementedError("Task 3.3: write this function")
