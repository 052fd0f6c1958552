"""The Gaussian mixture of parts 2, 4 and 7, whose posterior is known exactly."""

import numpy as np
from scipy.special import expit, logsumexp

from records import Array

SIGMA = 0.1
CENTRES = {
    1: np.array([(0.4, 0.8), (0.4, 0.3), (0.6, 0.4)]),
    -1: np.array([(0.8, 0.2), (0.8, 0.5), (0.2, 0.2), (0.4, 0.6)]),
}
ROWS_PER_CLASS = 250
# On these draws, question W2 has one clear optimum and no test row sits on its boundary.
TRAINING_SEED, TEST_SEED = 113, 1001


def draw(seed: int) -> tuple[Array, Array]:
    """A sample (X, y) with equally many rows of each class, in random order."""
    rng = np.random.RandomState(seed)  # unlike Generator's, its stream is frozen for good
    y = rng.permutation(np.repeat([1, -1], ROWS_PER_CLASS))
    X = rng.normal(scale=SIGMA, size=(len(y), 2))
    for label, centres in CENTRES.items():
        X[y == label] += centres[rng.randint(len(centres), size=ROWS_PER_CLASS)]
    return X.round(5), y


def is_training_set(X: Array) -> bool:
    """Whether these are the shipped rows. A course's own data has no known posterior."""
    shipped, _ = draw(TRAINING_SEED)
    return X.shape == shipped.shape and np.allclose(X, shipped)


def true_posterior(X: Array) -> Array:
    """P(y = +1 | x) for each row of X, (n, 2)."""
    posterior: Array = expit(_log_density(X, 1) - _log_density(X, -1))
    return posterior


def bayes_error() -> float:
    """The least error rate that any classifier can reach, by numerical integration."""
    axis, step = np.linspace(-0.4, 1.4, 181, retstep=True)
    points = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    rarer = np.minimum(_log_density(points, 1), _log_density(points, -1))
    return float(np.exp(rarer).sum() * step**2 / 2)


def _log_density(X: Array, label: int) -> Array:
    squared_distances = ((X[:, np.newaxis] - CENTRES[label]) ** 2).sum(axis=2)
    scale = 2 * np.pi * SIGMA**2 * len(CENTRES[label])
    density: Array = logsumexp(-squared_distances / (2 * SIGMA**2), axis=1) - np.log(scale)
    return density
