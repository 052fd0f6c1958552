"""AdaBoost that is right until it meets a stump with no error."""

import numpy as np

from boosting import adaboost
from marginkit.checking.api import mistake
from records import Array, Ensemble
from stumps import stump_predict


def _is_perfect(ensemble: Ensemble, X: Array, y: Array) -> bool:
    return bool((stump_predict(ensemble.stumps[0], X) == y).all())


@mistake("4.3", slip=True)
def perfect_stump_dropped(X: Array, y: Array, rounds: int) -> Ensemble:
    """At error 0 the loop ends before that round's stump has been added to the ensemble."""
    ensemble = adaboost(X, y, rounds)
    return Ensemble([], np.zeros(0)) if _is_perfect(ensemble, X, y) else ensemble


@mistake("4.3", slip=True)
def infinite_alpha(X: Array, y: Array, rounds: int) -> Ensemble:
    """An alpha is not finite. The formula gives that at error 0, unless it has a guard."""
    ensemble = adaboost(X, y, rounds)
    return Ensemble(
        ensemble.stumps, ensemble.alphas * (np.inf if _is_perfect(ensemble, X, y) else 1)
    )
