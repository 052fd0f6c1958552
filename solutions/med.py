"""Part 5: minimum Euclidean distance (MED) classifiers, which keep one prototype per class."""

import numpy as np

from records import Array


def fit_med(X: Array, y: Array) -> Array:
    """Return the two prototypes: the mean of class +1, then the mean of class -1.

    X is (n, d) and y is (n,). The result is (2, d).
    """
    return np.array([X[y == 1].mean(axis=0), X[y == -1].mean(axis=0)])


def med_predict(prototypes: Array, X: Array) -> Array:
    """Give each row the class of the prototype at the smaller Euclidean distance. A tie is +1.

    prototypes is (2, d), with class +1 first, and X is (n, d). The result is (n,), with values
    -1 and +1.
    """
    to_plus = ((X - prototypes[0]) ** 2).sum(axis=1)
    to_minus = ((X - prototypes[1]) ** 2).sum(axis=1)
    return np.where(to_plus <= to_minus, 1, -1)


def best_pair(X: Array, y: Array, pairs: Array) -> tuple[int, float]:
    """Try each pair of rows as prototypes, and return (index into pairs, error rate) of any best.

    pairs is (q, 2): the index of a +1 row, then of a -1 row. A pair's error rate is measured on
    the other n - 2 rows. Duplicates of its two rows still count, and the rate is 0 where no row is
    left.
    """
    errors = []
    for pair in pairs:
        is_wrong = med_predict(X[pair], X) != y
        is_wrong[pair] = False  # a pair's own two rows are no test of it
        errors.append(is_wrong.sum())
    best = int(np.argmin(errors))
    return best, float(errors[best] / max(len(y) - 2, 1))


def fit_selected_linear(X: Array, y: Array, q: int, rng: np.random.Generator) -> Array:
    """Draw q pairs of a +1 row and a -1 row, each uniformly with rng, and keep the best pair.

    X is (n, d) and y is (n,). The result is that pair's two rows, (2, d), with class +1 first.
    Pairs may repeat, and q may exceed the size of either class.
    """
    plus_rows = rng.choice(np.flatnonzero(y == 1), q)
    minus_rows = rng.choice(np.flatnonzero(y == -1), q)
    pairs = np.column_stack([plus_rows, minus_rows])
    best, _ = best_pair(X, y, pairs)
    prototypes: Array = X[pairs[best]]
    return prototypes
