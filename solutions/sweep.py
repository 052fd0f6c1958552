"""The fast stump search, split so that AdaBoost can sort once and search in every round."""

import numpy as np
from scipy.sparse import csr_array

from records import Array, Stump


class Sweep:
    """The candidate thresholds of one data set, ready to be searched under any weights.

    With polarity +1 and the lowest threshold, every row is called +1, so the error is the weight
    of class -1. Raising the threshold past a row turns its prediction to -1. That adds the row's
    weight to the error if its label is +1, and takes it off if it is -1: a change of w * y.
    The errors of all thresholds are therefore a running sum of w * y, in sorted order.
    """

    def __init__(self, X: Array, y: Array) -> None:
        n, d = X.shape
        orders = np.argsort(X.T)  # (d, n): the rows in order of each feature

        # Equal values form one run and share one threshold, so that no stump can part them.
        runs = []
        for column, order in zip(X.T, orders, strict=True):
            values = column.take(order)
            is_first = np.concatenate([[True], values[1:] > values[:-1]])
            runs.append((values[is_first], np.flatnonzero(is_first)))
        width = 1 + max(len(values) for values, _ in runs)

        # thresholds[j, k] is the k-th smallest value of feature j, or infinity past the last, and
        # rows_below[j, k] is the number of rows below it.
        self.thresholds = np.full((d, width), np.inf)
        rows_below = np.full((d, width), n)
        for j, (values, starts) in enumerate(runs):
            self.thresholds[j, : len(values)] = values
            rows_below[j, : len(values)] = starts

        # A sparse matrix with a line for each threshold. It holds the labels of the rows that lie
        # between that threshold and the one before: a slice of the sorted rows.
        slice_ends = np.append(0, rows_below + n * np.arange(d)[:, np.newaxis])
        rows = orders.ravel()
        layout = y.astype(float).take(rows), rows.astype(np.int32), slice_ends.astype(np.int32)
        self.passed_labels = csr_array(layout, shape=(d * width, n))

    def best_stump(self, w: Array) -> Stump:
        """Return a stump of least weighted error under the weights w, (n,)."""
        steps = (self.passed_labels @ w).reshape(self.thresholds.shape)
        change = steps.cumsum(axis=1, out=steps).ravel()

        # Polarity +1 starts at the weight of class -1, and wants the lowest change. Polarity -1 is
        # its mirror image: it starts at the weight of class +1, and wants the highest.
        lowest, highest = change.argmin(), change.argmax()
        balance = change[-1]  # the weight of class +1, less that of class -1
        best, polarity = (
            (lowest, 1) if change[lowest] <= balance - change[highest] else (highest, -1)
        )
        dimension, k = divmod(int(best), steps.shape[1])
        return Stump(dimension, float(self.thresholds[dimension, k]), polarity)
