"""The committee section's many small fits.

They are run beside the functions, in their worker, where this module can import only libraries.
`functions` has each task's function as an attribute.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Method(NamedTuple):
    name: str  # med, boosted_med, selected or boosted_selected
    q: int
    seed: int


def fitted(functions: Any, method: Method, X: Array, y: Array, run: int) -> Callable[[Array], Any]:
    """A function that labels rows."""
    name, q, seed = method
    # Two streams, because a generator that is lent to the sandbox cannot be used here meanwhile.
    subsets, pairs = (np.random.default_rng([seed, run, stream]) for stream in (1, 2))

    def fit(X: Array, y: Array) -> Array:
        X, y = np.asarray(X), np.asarray(y)
        if name in ("med", "boosted_med"):
            return np.asarray(functions.fit_med(X, y), dtype=float)
        return np.asarray(functions.fit_selected_linear(X, y, q, pairs), dtype=float)

    if name in ("med", "selected"):
        return partial(functions.med_predict, fit(X, y))
    return partial(functions.committee_predict, functions.boost_three(X, y, fit, subsets))


def training_errors(
    functions: Any, runs: list[int], method: Method, X: Array, y: Array
) -> list[float]:
    """Each run's error rate."""
    return [_wrong(fitted(functions, method, X, y, run)(X), y) / len(y) for run in runs]


def held_out_errors(
    functions: Any, repeats: list[tuple[int, list[Array]]], method: Method, X: Array, y: Array
) -> list[float]:
    """Each repeat's error rate. A repeat is the number of its first run, and its folds."""
    rates = []
    for first_run, folds in repeats:
        wrong = 0
        for run, fold in enumerate(folds, first_run):
            predict = fitted(functions, method, np.delete(X, fold, 0), np.delete(y, fold), run)
            wrong += _wrong(predict(X[fold]), y[fold])
        rates.append(wrong / len(y))
    return rates


def _wrong(labels: Any, y: Array) -> int:
    return int(np.count_nonzero(np.reshape(labels, y.shape) != y))
