"""The fast stump search, in two steps, so that AdaBoost can sort once and search in every round."""

import numpy as np

from records import Array, Stump


class Sweep:
    """The rows of one data set, sorted by each feature, ready to be searched under any weights."""

    def __init__(self, X: Array, y: Array) -> None:
        self.y = y.astype(float)
        # np.unique sorts: it gives a feature's distinct values in order, and each row's place
        # among them. Rows with equal values share a place, so no threshold can part them.
        features = [np.unique(column, return_inverse=True) for column in X.T]

        # thresholds[j] lists the values of feature j, and then infinity up to a common width.
        self.width = 1 + max(len(values) for values, _ in features)
        self.thresholds = np.full((X.shape[1], self.width), np.inf)
        for j, (values, _) in enumerate(features):
            self.thresholds[j, : len(values)] = values

        # passed_at[j][i] is the place of the first threshold of feature j that is above row i.
        self.passed_at = [places + 1 for _, places in features]

    def best_stump(self, w: Array) -> Stump:
        """Return a stump of least weighted error under the weights w, (n,)."""
        # At the lowest threshold, polarity +1 calls every row +1, and so gets class -1 wrong.
        first_error = w @ (self.y == -1)

        # Once the threshold has passed a row, the row is called -1. Its weight joins the error if
        # its label is +1, and leaves it otherwise. bincount adds up the changes at each threshold.
        changes = w * self.y
        steps = [np.bincount(places, changes, self.width) for places in self.passed_at]
        errors = first_error + np.cumsum(steps, axis=1)

        # Polarity -1 gets just the other rows wrong, so its error is 1 - error.
        lowest, highest = errors.argmin(), errors.argmax()
        if errors.flat[lowest] <= 1 - errors.flat[highest]:
            best, polarity = lowest, 1
        else:
            best, polarity = highest, -1
        j, k = divmod(int(best), self.width)
        return Stump(j, float(self.thresholds[j, k]), polarity)
