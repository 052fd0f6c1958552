import numpy as np
from numpy.random import Generator

from marginkit.checking.api import mistake
from med import best_pair, fit_med, fit_selected_linear, med_predict
from records import Array


@mistake("5.1")
def median_prototypes(X: Array, y: Array) -> Array:
    """The prototypes are medians, and should be means."""
    return np.array([np.median(X[y == label], axis=0) for label in (1, -1)])


@mistake("5.1")
def prototypes_swapped(X: Array, y: Array) -> Array:
    """The prototype of class -1 comes first, where that of class +1 should."""
    return fit_med(X, -y)


@mistake("5.1")
def mean_over_wrong_axis(X: Array, y: Array) -> Array:
    """The mean runs over the features. It should run over the rows, and keep the features."""
    return np.array([X[y == label].mean(axis=1) for label in (1, -1)])


@mistake("5.1", id="mean-over-wrong-axis")
def mean_over_everything(X: Array, y: Array) -> Array:
    return np.array([X[y == label].mean() for label in (1, -1)])


@mistake("5.1")
def classes_assumed_in_blocks(X: Array, y: Array) -> Array:
    """The rows are split by their position, and not by their labels, which may be in any order."""
    return fit_med(X, -np.sort(-y))


@mistake("5.2")
def city_block_distance(prototypes: Array, X: Array) -> Array:
    """The distance adds absolute differences, which is not the Euclidean one."""
    plus, minus = (np.abs(X - prototype).sum(axis=1) for prototype in prototypes)
    return np.where(plus <= minus, 1, -1)


@mistake("5.2")
def farther_prototype(prototypes: Array, X: Array) -> Array:
    """Each row gets the class of the farther prototype. Row 0 of the prototypes is class +1."""
    return med_predict(prototypes[::-1], X)


@mistake("5.2", id="farther-prototype")
def labels_reversed(prototypes: Array, X: Array) -> Array:
    return -med_predict(prototypes, X)


@mistake("5.2", slip=True)
def tie_goes_to_minus(prototypes: Array, X: Array) -> Array:
    """A row at the same distance from both prototypes gets -1, where it should get +1."""
    return -med_predict(prototypes[::-1], X)


@mistake("5.2")
def prototype_index_for_label(prototypes: Array, X: Array) -> Array:
    """These are positions, 0 and 1, and not labels."""
    return np.where(med_predict(prototypes, X) > 0, 0, 1)


def _counts(X: Array, y: Array, pairs: Array) -> Array:
    return np.array([(med_predict(X[pair], X) != y).sum() for pair in pairs])


@mistake("5.3")
def prototypes_in_the_rate(X: Array, y: Array, pairs: Array) -> tuple[int, float]:
    """The rate is taken over all n rows. A pair's own two rows are no test of it."""
    counts = _counts(X, y, pairs)
    return int(counts.argmin()), counts.min() / len(y)


@mistake("5.3")
def last_pair_kept(X: Array, y: Array, pairs: Array) -> tuple[int, float]:
    """The last pair always wins, whatever its error."""
    return len(pairs) - 1, best_pair(X, y, pairs[-1:])[1]


@mistake("5.3")
def worst_pair_kept(X: Array, y: Array, pairs: Array) -> tuple[int, float]:
    """This is the pair with the most errors."""
    worst = int(_counts(X, y, pairs).argmax())
    return worst, best_pair(X, y, pairs[[worst]])[1]


@mistake("5.3", slip=True)
def duplicates_left_out(X: Array, y: Array, pairs: Array) -> tuple[int, float]:
    """Rows are left out of the rate for being equal to a prototype, though they are other rows."""
    rates = []
    for pair in pairs:
        kept = ~(X[:, np.newaxis] == X[pair]).all(axis=2).any(axis=1)
        rates.append((med_predict(X[pair], X) != y)[kept].sum() / max(kept.sum(), 1))
    return int(np.argmin(rates)), min(rates)


@mistake("5.3", slip=True)
def no_rows_left(X: Array, y: Array, pairs: Array) -> tuple[int, float]:
    """With only two rows there are none left to test on, and the rate should then be 0."""
    return best_pair(X, y, pairs) if len(y) > 2 else (0, np.nan)


@mistake("5.3", id="no-rows-left", slip=True)
def divides_by_no_rows(X: Array, y: Array, pairs: Array) -> tuple[int, float]:
    index, rate = best_pair(X, y, pairs)
    return index, rate * (len(y) - 2) / (len(y) - 2)


@mistake("5.4")
def q_ignored(X: Array, y: Array, q: int, rng: Generator) -> Array:
    """With q = 1 some pairs are favoured: q is not the number drawn, or the draws are uneven."""
    return fit_selected_linear(X, y, 10, rng)


@mistake("5.4")
def drawn_pairs_not_compared(X: Array, y: Array, q: int, rng: Generator) -> Array:
    """The pair returned is worse than the best of q draws would be."""
    return fit_selected_linear(X, y, 1, rng)


@mistake("5.4")
def rows_from_any_class(X: Array, y: Array, q: int, rng: Generator) -> Array:
    """Both of the returned rows can come from one class."""
    pairs = rng.integers(len(y), size=(q, 2))
    pairs[:, 0] = rng.choice(np.flatnonzero(y > 0), q)
    return np.asarray(X[pairs[_counts(X, y, pairs).argmin()]])


@mistake("5.4")
def selected_rows_swapped(X: Array, y: Array, q: int, rng: Generator) -> Array:
    """The row of class -1 comes first, and should come second."""
    return fit_selected_linear(X, y, q, rng)[::-1]


@mistake("5.4", slip=True)
def drawn_without_replacement(X: Array, y: Array, q: int, rng: Generator) -> Array:
    """It fails when q is larger than a class. Pairs may repeat, so rows may too."""
    rows = [rng.choice(np.flatnonzero(y == label), q, replace=False) for label in (1, -1)]
    pairs = np.column_stack(rows)
    return np.asarray(X[pairs[best_pair(X, y, pairs)[0]]])


@mistake("5.4", slip=True)
def pairs_from_global_randomness(X: Array, y: Array, q: int, rng: Generator) -> Array:
    """The draws come from np.random or from a new generator, not from the rng argument."""
    return fit_selected_linear(X, y, q, np.random.default_rng(np.random.randint(10**9)))


@mistake("5.4", slip=True)
def retries_for_ever(X: Array, y: Array, q: int, rng: Generator) -> Array:
    """It never ends on data that every pair gets right."""
    while True:
        prototypes = fit_selected_linear(X, y, q, rng)
        if (med_predict(fit_selected_linear(X, y, 1, rng), X) != y).any():
            return prototypes
