"""Seeded inputs for the checks.

Values are multiples of 1/8, so that a tie is exact however it is computed. RandomState is used
because NumPy promises that its streams will never change.
"""

import numpy as np
from numpy.random import RandomState

from records import Array, Committee, Ensemble, Stump, Svm


def table(values: object) -> Array:
    """Rows as float64. A flat list is one feature."""
    X = np.array(values, dtype=float)
    return X.reshape(len(X), -1)


def points(seed: int, n: int, d: int, shift: float = 0) -> Array:
    return RandomState(seed).randint(-16, 17, (n, d)) / 8 + shift


def labels(seed: int, n: int, plus: int | None = None) -> Array:
    """`plus` rows of class +1, by default half, in shuffled order. Odd seeds give floats."""
    y = np.where(np.arange(n) < (plus or n // 2), 1, -1)
    return RandomState(seed).permutation(y).astype(float if seed % 2 else np.int64)


def clouds(
    seed: int, n: int, d: int, plus: int | None = None, shift: float = 0
) -> tuple[Array, Array]:
    """Two classes that overlap."""
    y = labels(seed, n, plus)
    return points(seed + 1000, n, d, shift) + 0.625 * y[:, np.newaxis], y


def lattice(
    seed: int, n: int, d: int, levels: int = 3, plus: int | None = None
) -> tuple[Array, Array]:
    """Few distinct values, so that values and whole rows repeat, with either label."""
    return RandomState(seed + 2000).randint(levels, size=(n, d)) - 1.0, labels(seed, n, plus)


def weights(seed: int, n: int, zeros: int = 0) -> Array:
    rng = RandomState(seed + 3000)
    w = rng.randint(1, 10, n) ** 2.0
    w[rng.permutation(n)[:zeros]] = 0
    return w / float(w.sum())


def folds(seed: int, y: Array, sizes: list[int]) -> list[Array]:
    """Shuffled folds of these sizes, such that both classes remain when any one is held out."""
    rng = RandomState(seed + 4000)
    while True:
        parts = np.split(rng.permutation(len(y)).astype(np.int64), np.cumsum(sizes)[:-1])
        if all(len(set(np.delete(y, part))) == 2 for part in parts):
            return parts


def svm(seed: int, m: int, d: int, gamma: float, bias: float, shift: float = 0) -> Svm:
    coefficients = RandomState(seed).randint(1, 17, m) / 8 * (-1) ** np.arange(m)
    return Svm(points(seed, m, d, shift), coefficients, bias, gamma)


def ensemble(seed: int, rounds: int, X: Array) -> Ensemble:
    """Each threshold is the value of some row, and a few alphas are negative or zero."""
    rng = RandomState(seed)
    dimensions = rng.randint(X.shape[1], size=rounds).tolist()
    stumps = [Stump(j, float(rng.choice(X[:, j])), int(rng.choice([-1, 1]))) for j in dimensions]
    return Ensemble(stumps, rng.randint(-3, 17, rounds) / 8)


def pairs(seed: int, y: Array, q: int) -> Array:
    rng = RandomState(seed)
    return np.array([[rng.choice(np.flatnonzero(y == c)) for c in (1, -1)] for _ in range(q)])


def committee(seed: int, d: int) -> Committee:
    subsets = [np.array(rows, dtype=np.int64) for rows in ([0, 1], [1, 2], [] if seed % 2 else [2])]
    return Committee([points(3 * seed + i, 2, d) for i in range(3)], subsets)


def split(seed: int, n: int, m: int, d: int, plus: int | None = None) -> tuple[Array, ...]:
    """X, y, X_test and y_test.

    Each test value is also a training value of its feature, so it makes no difference where in a
    gap a threshold lies.
    """
    X, y = clouds(seed, n, d, plus)
    wanted, y_test = clouds(seed + 500, m, d)
    nearest = np.abs(wanted[:, np.newaxis] - X).argmin(axis=1)
    return X, y, np.take_along_axis(X, nearest, axis=0), y_test
