"""Seeded inputs for the checks.

`points` and `clouds` are ordinary: no value is 0, and none repeats within a feature. The others
make an input special in one way. Values are small binary fractions, so that a tie is exact however
it is computed. RandomState is used because NumPy promises that its streams never change.
"""

import numpy as np
from numpy.random import RandomState

from records import Array, Committee, Ensemble, Stump, Svm

Data = tuple[Array, Array]

# Primes, so that work done in blocks of any size has a last, short block. The smaller is for work
# that grows faster than the rows do.
MANY = 2053
HUNDREDS = 523

# Powers of two, so that scaling by them is exact.
TINY = 2.0**-60
HUGE = 2.0**60


def table(values: object) -> Array:
    """Rows as float64. A flat list is one feature."""
    X = np.array(values, dtype=float)
    return X.reshape(len(X), -1)


def signs(text: str) -> Array:
    """Labels written as a string of + and -."""
    return np.array([1 if sign == "+" else -1 for sign in text], dtype=np.int64)


def points(seed: int, n: int, d: int) -> Array:
    """Values from -2 to 2, in steps of 1/8 or, for many rows, finer ones."""
    steps = 16
    while 2 * steps < n:
        steps *= 2
    values = np.delete(np.arange(-steps, steps + 1), steps) * 2 / steps
    rng = RandomState(seed)
    return np.column_stack([rng.permutation(values)[:n] for _ in range(d)])


def decimals(seed: int, n: int, d: int) -> Array:
    """Values that no float holds exactly, so that sums of them are rounded."""
    return RandomState(seed).uniform(-2, 2, (n, d)).round(2)


def labels(seed: int, n: int, plus: int) -> Array:
    """`plus` rows of class +1 among n, in shuffled order."""
    return RandomState(seed).permutation(signs("+" * plus + "-" * (n - plus)))


def clouds(seed: int, n: int, d: int, plus: int, apart: float = 0.6) -> Data:
    """Two classes that overlap. Class +1 tends to have the higher values."""
    y = labels(seed, n, plus)
    tendency = RandomState(seed + 500).randn(n, d) + apart * y[:, np.newaxis]
    ranks = tendency.argsort(axis=0).argsort(axis=0)
    return np.take_along_axis(np.sort(points(seed + 1000, n, d), axis=0), ranks, axis=0), y


def lattice(seed: int, n: int, d: int, plus: int, levels: int = 3) -> Data:
    """Few distinct values, so that values and whole rows repeat, with either label."""
    return RandomState(seed + 2000).randint(levels, size=(n, d)) / 2 + 0.25, labels(seed, n, plus)


def crowd(seed: int, n: int) -> Data:
    """Two classes far apart, but for three late rows. So a lost last block changes the result."""
    y = labels(seed, n, 2 * n // 5)
    X = points(seed, n, 2) / 4 + y[:, np.newaxis]
    y[-3:] *= -1
    return X, y


def doubled(X: Array, y: Array) -> Data:
    return np.tile(X, (2, 1)), np.tile(y, 2)


def by_class(X: Array, y: Array) -> Data:
    order = np.argsort(y, kind="stable")
    return X[order], y[order]


def float_labels(X: Array, y: Array) -> Data:
    return X, y.astype(float)


def moved(X: Array, y: Array, scale: float = 1, shift: float = 0) -> Data:
    return X * scale + shift, y


def weights(seed: int, n: int, zeros: int = 0) -> Array:
    rng = RandomState(seed + 3000)
    w = rng.permutation(n) + n / 4
    w[rng.permutation(n)[:zeros]] = 0
    return w / float(w.sum())


def folds(seed: int, y: Array, k: int) -> list[Array]:
    """Shuffled folds that each hold both classes, if there are rows enough for that."""
    rng = RandomState(seed + 4000)
    shuffled = rng.permutation(len(y)).astype(np.int64)
    grouped = shuffled[np.argsort(y[shuffled], kind="stable")]
    return [rng.permutation(grouped[i::k]) for i in range(k)]


def svm(seed: int, m: int, d: int, gamma: float, bias: float) -> Svm:
    coefficients = RandomState(seed).randint(1, 17, m) / 8 * (-1) ** np.arange(m)
    return Svm(points(seed + 5000, m, d), coefficients, bias, gamma)


def ensemble(seed: int, rounds: int, d: int) -> Ensemble:
    """Every alpha is positive, and no threshold is a value of `points` with up to 32 rows."""
    rng = RandomState(seed)
    thresholds = (rng.permutation(max(rounds, 16))[:rounds] - 8) / 8 + 1 / 16
    stumps = [Stump((t + 1) % d, float(x), (-1) ** (t // 2)) for t, x in enumerate(thresholds)]
    return Ensemble(stumps, rng.randint(1, 9, rounds) / 8 + 2.0 ** -(4 + np.arange(rounds) % 8))


def pairs(seed: int, y: Array, q: int) -> Array:
    """No row is in two pairs."""
    rng = RandomState(seed)
    return np.column_stack([rng.permutation(np.flatnonzero(y == c))[:q] for c in (1, -1)])


def prototypes(seed: int, d: int) -> Array:
    """They lie off the steps of `points`, so that no row is equal to one."""
    return np.asarray(points(seed + 6000, 2, d) + np.array([[1 / 64], [1 / 256]]))


def committee(seed: int, d: int) -> Committee:
    subsets = [np.array(rows, dtype=np.int64) for rows in ([0, 1], [1, 2, 3], [2, 4])]
    return Committee([prototypes(3 * seed + i, d) for i in range(3)], subsets)


def split(seed: int, n: int, m: int, d: int, plus: int) -> tuple[Array, ...]:
    """X, y, X_test and y_test.

    Each test value is also a training value of its feature, so it makes no difference where in a
    gap a threshold lies.
    """
    X, y = clouds(seed, n, d, plus)
    wanted, y_test = clouds(seed + 700, m, d, m // 2 + 1)
    nearest = np.abs(wanted[:, np.newaxis] - X).argmin(axis=1)
    return X, y, np.take_along_axis(X, nearest, axis=0), y_test
