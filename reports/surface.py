"""A classifier's scores over the plane, ready to be drawn."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from records import Array


class Surface(NamedTuple):
    xs: Array
    ys: Array
    values: Array  # (len(ys), len(xs))


def plane(X: Array) -> tuple[Array, Array]:
    """The lowest and the highest corner of a picture of the rows, with a little room round them."""
    margin = 0.05 * np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1)
    return X.min(axis=0) - margin, X.max(axis=0) + margin


def sample(score: Callable[[Array], Array], X: Array, steps: int = 100) -> Surface:
    """Evaluate `score` on a grid that reaches a little beyond the rows of X, (n, 2)."""
    if X.shape[1] != 2:
        raise ValueError(f"A boundary can be drawn for 2 features, and X has {X.shape[1]}.")
    xs, ys = np.linspace(*plane(X), steps).T
    grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    return Surface(xs, ys, np.asarray(score(grid), dtype=float).reshape(steps, steps))


View = Surface | Array


def view(score: Callable[[Array], Array], X: Array) -> View:
    """What can be drawn of a classifier: its surface in two dimensions, else its scores on X."""
    return sample(score, X) if X.shape[1] == 2 else score(X)
