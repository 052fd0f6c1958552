"""Results of the right shape that do none of the work. `verify` adds tables of public answers."""

from typing import Any

import numpy as np

from marginkit.checking.api import nonsense
from records import Array


@nonsense("1.1")
def kernel_of_ones(X: Array, Z: Array, gamma: float) -> Any:
    return np.ones((len(X), len(Z)))


@nonsense("1.2")
def every_row_with_its_label(X: Array, y: Array, C: float, gamma: float) -> Any:
    return X, y, 0.0, gamma


@nonsense("1.3", "3.1", "5.2", "6.2")
def plus_one_for_every_row(model: Any, X: Array) -> Any:
    return np.ones(len(X))


@nonsense("3.1", "5.2", "6.2")
def minus_one_for_every_row(model: Any, X: Array) -> Any:
    return -np.ones(len(X))


@nonsense("1.4")
def perfect_accuracies(X: Array, y: Array, gammas: Any) -> Any:
    return np.ones(len(gammas))


@nonsense("2.1")
def one_row_in_each_fold(n: int, k: int, rng: Any) -> Any:
    return [np.array([i]) for i in range(k)]


@nonsense("2.2", "4.1")
def zero(*case: Any) -> Any:
    return 0.0


@nonsense("2.2", "4.1")
def one_half(*case: Any) -> Any:
    return 0.5


@nonsense("2.3")
def grid_of_zeros(X: Array, y: Array, folds: Any, Cs: Any, gammas: Any) -> Any:
    return np.zeros((len(Cs), len(gammas)))


@nonsense("2.4")
def first_cell(errors: Array, Cs: Any, gammas: Any) -> Any:
    return Cs[0], gammas[0]


@nonsense("2.5")
def untrained_model(X: Array, y: Array, *rest: Any) -> Any:
    *_, Cs, gammas = rest
    return (X, y, 0.0, gammas[0]), Cs[-1], 0


@nonsense("3.2", "3.3")
def one_stump(X: Array, y: Array, w: Array) -> Any:
    return (0, 0.0, 1), 0.5


@nonsense("4.2")
def the_old_weights(w: Array, *rest: Any) -> Any:
    return w


@nonsense("4.3")
def stumps_with_no_vote(X: Array, y: Array, rounds: int) -> Any:
    return [(0, 0.0, 1)] * rounds, np.zeros(rounds)


@nonsense("4.3")
def stumps_with_small_votes(X: Array, y: Array, rounds: int) -> Any:
    return [(0, 0.0, 1)] * rounds, np.full(rounds, 0.02)


@nonsense("4.3")
def no_stumps(*case: Any) -> Any:
    return [], np.zeros(0)


@nonsense("4.4")
def scores_of_zero(ensemble: Any, X: Array) -> Any:
    return np.zeros((len(ensemble.stumps), len(X)))


@nonsense("4.5")
def curves_of_zero(scores: Array, y: Array) -> Any:
    return np.zeros(len(scores)), np.zeros(len(scores))


@nonsense("4.6")
def even_odds(scores: Array) -> Any:
    return np.full(scores.shape, 0.5)


@nonsense("5.1", "5.4")
def first_row_of_each_class(X: Array, y: Array, *rest: Any) -> Any:
    return X[[y.argmax(), y.argmin()]]


@nonsense("5.3")
def first_pair(*case: Any) -> Any:
    return 0, 0.0


@nonsense("6.1")
def one_member_three_times(X: Array, y: Array, fit: Any, rng: Any) -> Any:
    return [fit(X, y)] * 3, [np.arange(len(y)), [], []]


@nonsense("7.1")
def no_errors(*case: Any) -> Any:
    return 0.0, 0.0, 0.0, 0.0
