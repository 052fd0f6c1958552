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
        columns = [np.unique(column, return_inverse=True) for column in X.T]
        width = 1 + max(len(values) for values, _ in columns)

        # thresholds[j, k] is the k-th smallest distinct value of feature j, and infinity past the
        # last. Equal values share one threshold, so that no stump can part them.
        self.thresholds = np.full((d, width), np.inf)
        passed_at = np.empty((d, n), dtype=np.int32)
        for j, (values, ranks) in enumerate(columns):
            self.thresholds[j, : len(values)] = values
            passed_at[j] = j * width + ranks + 1

        # One matrix row for each threshold, holding the labels of the data rows that it passes.
        data_rows = np.tile(np.arange(n, dtype=np.int32), d)
        labels = np.tile(y.astype(float), d)
        self.passed_labels = csr_array((labels, (passed_at.ravel(), data_rows)), (d * width, n))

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
