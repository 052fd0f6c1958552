from collections.abc import Callable, Iterable

import numpy as np

from marginkit.checking.api import mistake
from records import Array, Stump
from stumps import best_stump_naive, stump_predict
from sweep import Sweep

Found = tuple[Stump, float]


@mistake("3.1", slip=True)
def strict_comparison(stump: Stump, X: Array) -> Array:
    """A row exactly on the threshold gets the wrong side's label."""
    return np.where(X[:, stump.dimension] > stump.threshold, stump.polarity, -stump.polarity)


@mistake("3.1", slip=True)
def sign_of_zero(stump: Stump, X: Array) -> Array:
    """A row exactly on the threshold gets 0, which is no label. np.sign(0) is 0."""
    return np.asarray(stump.polarity * np.sign(X[:, stump.dimension] - stump.threshold))


@mistake("3.1")
def zero_one_labels(stump: Stump, X: Array) -> Array:
    """The result holds 0 where it should hold a label. The labels are -1 and +1."""
    return stump_predict(stump, X) > 0


@mistake("3.1", id="zero-one-labels")
def polarity_times_mask(stump: Stump, X: Array) -> Array:
    return np.asarray(stump.polarity * (X[:, stump.dimension] >= stump.threshold))


@mistake("3.1", slip=True)
def polarity_on_both_sides(stump: Stump, X: Array) -> Array:
    """Multiplying both sides by the polarity makes a row on the threshold +1 even for -1."""
    return np.where(stump.polarity * (X[:, stump.dimension] - stump.threshold) >= 0, 1, -1)


@mistake("3.1")
def polarity_ignored(stump: Stump, X: Array) -> Array:
    """The polarity makes no difference to the result."""
    return stump_predict(stump._replace(polarity=1), X)


@mistake("3.1")
def dimension_ignored(stump: Stump, X: Array) -> Array:
    """The first feature is always used, whatever the stump's dimension."""
    return stump_predict(stump._replace(dimension=0), X)


# Most wrong searches are built on the right fast one, so that they serve for 3.2 and 3.3 alike.


def _error(stump: Stump, X: Array, y: Array, w: Array) -> float:
    return float(w @ ((X[:, stump.dimension] >= stump.threshold) != (y == stump.polarity)))


def _best(X: Array, y: Array, w: Array) -> Found:
    stump = Sweep(X, y).best_stump(w)
    return stump, _error(stump, X, y, w)


def _sweep(
    X: Array,
    y: Array,
    w: Array,
    *,
    polarities: Iterable[int] = (1, -1),
    allow: Callable[[Array], Array] = lambda x: np.r_[True, x[1:] > x[:-1]],
    own_row: Callable[[Array], Array | float] = lambda signed: 0,
    sort_labels: bool = True,
    sort_weights: bool = True,
) -> Found:
    """A sweep with switches for what goes wrong in one. `allow` picks among the sorted values."""
    found = []
    for j, column in enumerate(X.T):
        order = np.argsort(column, kind="stable")
        x = column[order]
        signed = (y[order] if sort_labels else y) * (w[order] if sort_weights else w)
        for polarity in polarities:
            steps = polarity * signed
            errors = -steps[steps < 0].sum() + np.cumsum(steps) - steps + own_row(steps)
            k = np.where(allow(x), errors, np.inf).argmin()
            found.append((Stump(j, x[k], polarity), float(errors[k])))
    return min(found, key=lambda pair: pair[1])


@mistake("3.2", "3.3", slip=True)
def split_inside_ties(X: Array, y: Array, w: Array) -> Found:
    """It goes wrong where values are equal, as when a threshold is put between two equal values,
    which no stump can part.
    """
    return _sweep(X, y, w, allow=np.isfinite)


@mistake("3.2", "3.3", id="split-inside-ties", slip=True)
def split_inside_ties_then_measure(X: Array, y: Array, w: Array) -> Found:
    stump, _ = split_inside_ties(X, y, w)
    return stump, _error(stump, X, y, w)


@mistake("3.2", "3.3")
def fixed_grid(X: Array, y: Array, w: Array) -> Found:
    """It misses the best threshold where the gaps between values are very uneven, as an evenly
    spaced grid does.
    """
    grids = [np.linspace(x.min(), x.max(), 40) for x in X.T]
    snapped = [g[np.searchsorted(g, x, "right") - 1] for g, x in zip(grids, X.T, strict=True)]
    return _best(np.column_stack(snapped), y, w)


@mistake("3.2", "3.3")
def threshold_row_on_both_sides(X: Array, y: Array, w: Array) -> Found:
    """The row on the threshold is counted on both sides of it, so it is always wrong."""
    return _sweep(X, y, w, own_row=lambda steps: np.maximum(steps, 0))


@mistake("3.2", "3.3", id="threshold-row-on-both-sides")
def both_sides_keeping_the_last(X: Array, y: Array, w: Array) -> Found:
    stump, error = threshold_row_on_both_sides(-X, y, w)
    return Stump(stump.dimension, -stump.threshold, -stump.polarity), error


@mistake("3.2", "3.3")
def search_uses_strict(X: Array, y: Array, w: Array) -> Found:
    """The search puts the row on the threshold below it, but a stump puts that row above."""
    stump, error = _best(-X, y, w)
    return Stump(stump.dimension, -stump.threshold, -stump.polarity), error


@mistake("3.2", "3.3", slip=True)
def infinity_replaced(X: Array, y: Array, w: Array) -> Found:
    """The stump that gives all rows one label has a fixed threshold, which some data lie beyond."""
    stump, error = _sweep(X, y, w)
    is_constant = stump.threshold == X[:, stump.dimension].min()
    return (stump._replace(threshold=-1.0) if is_constant else stump), error


@mistake("3.2", "3.3", slip=True)
def no_constant_stump(X: Array, y: Array, w: Array) -> Found:
    """It never finds the stump that gives every row one label, which can be the best."""
    return _sweep(X, y, w, allow=lambda x: np.r_[x[0] == x[-1], x[1:] > x[:-1]])


@mistake("3.2", "3.3", slip=True)
def end_threshold_skipped(X: Array, y: Array, w: Array) -> Found:
    """The threshold that parts the highest, or the lowest, value from the rest is never tried."""
    return _sweep(X, y, w, allow=lambda x: np.r_[True, (x[1:] > x[:-1]) & (x[1:] < x[-1])])


@mistake("3.2", "3.3")
def one_polarity(X: Array, y: Array, w: Array) -> Found:
    """Only one of the two polarities is tried."""
    return _sweep(X, y, w, polarities=[1])


@mistake("3.2", "3.3")
def polarity_left_over(X: Array, y: Array, w: Array) -> Found:
    """The error is right, but the stump that comes with it can have the other polarity."""
    stump, error = _best(X, y, w)
    return stump._replace(polarity=-1), error


@mistake("3.2", "3.3")
def one_dimension(X: Array, y: Array, w: Array) -> Found:
    """The result is the best stump of one feature alone, and not the best of all the features."""
    return _best(X[:, :1], y, w)


@mistake("3.2", "3.3")
def dimension_left_over(X: Array, y: Array, w: Array) -> Found:
    """The error is right, but the stump names another feature than the one that gave it."""
    stump, error = _best(X, y, w)
    return stump._replace(dimension=X.shape[1] - 1), error


@mistake("3.2", "3.3")
def weights_ignored(X: Array, y: Array, w: Array) -> Found:
    """Every wrong row counts the same. A row should count as much as its weight."""
    return _best(X, y, np.full(len(y), 1 / len(y)))


@mistake("3.2", "3.3", id="weights-ignored")
def weights_only_in_the_report(X: Array, y: Array, w: Array) -> Found:
    stump, _ = weights_ignored(X, y, w)
    return stump, _error(stump, X, y, w)


@mistake("3.2", "3.3")
def error_as_count(X: Array, y: Array, w: Array) -> Found:
    """The error is a number of rows. It should be their total weight."""
    return _best(X, y, np.ones(len(y)))


@mistake("3.2", "3.3")
def error_divided_by_n(X: Array, y: Array, w: Array) -> Found:
    """The reported error is divided by n, though the weights already sum to 1."""
    return _best(X, y, w / len(y))


@mistake("3.3")
def weights_not_sorted(X: Array, y: Array, w: Array) -> Found:
    """The rows are sorted, but the weights stay in their old order."""
    return _sweep(X, y, w, sort_weights=False)


@mistake("3.3")
def labels_not_sorted(X: Array, y: Array, w: Array) -> Found:
    """The values are sorted, but the labels stay in their old order."""
    return _sweep(X, y, w, sort_labels=False, sort_weights=False)


@mistake("3.2", "3.3", slip=True)
def sorted_in_place(X: Array, y: Array, w: Array) -> Found:
    """An argument is changed in place, as it is by .sort(). The caller still needs it as it was."""
    order = np.argsort(X[:, 0])
    X[:], y[:], w[:] = X[order], y[order], w[order]
    return _best(X, y, w)


@mistake("3.2", "3.3", slip=True)
def threshold_nudged(X: Array, y: Array, w: Array) -> Found:
    """It goes wrong where the values are tiny, as when a threshold is moved by a small fixed
    amount.
    """
    stump, error = _best(X, y, w)
    return stump._replace(threshold=stump.threshold - 1e-6), error


@mistake("3.3")
def quadratic_search(X: Array, y: Array, w: Array) -> Found:
    """The time grows as it does when each threshold's error is added up afresh, and not got from
    the one before.
    """
    found = []
    for j, column in enumerate(X.T):
        order = np.argsort(column)
        x, signed, start = column[order], (w * y)[order], w[y < 0].sum()
        for k in np.flatnonzero(np.r_[True, x[1:] > x[:-1]]):
            error = start + signed[:k].sum()
            found += [(error, j, x[k], 1), (1 - error, j, x[k], -1)]
    error, dimension, threshold, polarity = min(found)
    return Stump(dimension, threshold, polarity), error


@mistake("3.3", id="quadratic-search")
def calls_the_naive_search(X: Array, y: Array, w: Array) -> Found:
    return best_stump_naive(X, y, w)
