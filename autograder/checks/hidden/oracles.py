"""What the contracts allow, worked out by brute force."""

import pickle
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from checks.public import judge_prototypes
from checks.public.judge_boosting import alpha_range
from checks.public.judge_stumps import missed, votes
from checks.public.judge_svms import cv_rates, error_count_range
from marginkit.checking.api import Functions
from records import Array, Stump

F = TypeVar("F", bound=Callable[..., Any])


def once(oracle: F) -> F:
    """Work each answer out once for the whole class."""
    answers: dict[bytes, Any] = {}

    @wraps(oracle)
    def remembering(*args: Any) -> Any:
        key = pickle.dumps(
            [arg for arg in args if isinstance(arg, np.ndarray | list | int | float)]
        )
        if key not in answers:
            if len(answers) > 2000:  # shrinking asks about ever new inputs
                answers.clear()
            answers[key] = oracle(*args)
        return answers[key]

    return cast(F, remembering)


def every_stump(X: Array) -> list[Stump]:
    return [Stump(j, t, p) for j, x in enumerate(X.T) for t in sorted(set(x)) for p in (1, -1)]


@once
def rivals(X: Array) -> Array:
    """(stumps, n): the `votes` of every stump."""
    return votes(every_stump(X), X)


@once
def least_error(X: Array, y: Array, w: Array) -> float:
    return min(float(w @ missed(stump, X, y)) for stump in every_stump(X))


@once
def pair_rates(reference: Functions, X: Array, y: Array, pairs: Array) -> Array:
    return judge_prototypes.pair_rates(reference, X, y, pairs)


@once
def accuracy_ranges(reference: Functions, X: Array, y: Array, gammas: list[float]) -> Array:
    """(2, len(gammas)): the lowest and the highest accuracy."""
    models = [reference.train_svm(X, y, 1, gamma) for gamma in gammas]
    errors = np.array([error_count_range(reference, model, X, y) for model in models])
    return np.asarray(1 - errors.T[::-1] / len(y))


@once
def cv_ranges(
    reference: Functions,
    X: Array,
    y: Array,
    folds: list[Array],
    Cs: list[float],
    gammas: list[float],
) -> Array:
    """(2, 2, len(Cs), len(gammas)): the lowest or the highest, then pooled or the mean."""
    return cv_rates(fold_errors(reference, X, y, folds, Cs, gammas), folds).swapaxes(0, 1)


@once
def fold_errors(
    reference: Functions,
    X: Array,
    y: Array,
    folds: list[Array],
    Cs: list[float],
    gammas: list[float],
) -> Array:
    """(len(folds), 2, len(Cs), len(gammas)): the fewest or the most errors in each fold."""
    counts = np.zeros((len(folds), 2, len(Cs), len(gammas)))
    for f, i, j in np.ndindex(len(folds), len(Cs), len(gammas)):
        kept = np.delete(np.arange(len(y)), folds[f])
        model = reference.train_svm(X[kept], y[kept], Cs[i], gammas[j])
        counts[f, :, i, j] = error_count_range(reference, model, X[folds[f]], y[folds[f]])
    return counts


@once
def rate_ranges(reference: Functions, *case: Any) -> Array:
    """(2, 4): the lowest and the highest value of each rate of 7.1."""
    X, y, X_test, y_test, C, gamma, rounds = case
    model = reference.train_svm(X, y, C, gamma)
    sets = [(X, y), (X_test, y_test)]
    svm = [np.array(error_count_range(reference, model, *rows)) / len(rows[1]) for rows in sets]
    margins = np.array(list(_final_margins(X, y, X_test, y_test, rounds)))
    boosted = [
        [(part < -0.01).mean(axis=1).min(), (part <= 0.01).mean(axis=1).max()]
        for part in np.split(margins, [len(y)], axis=1)
    ]
    return np.array([*svm, *boosted]).T


def _final_margins(
    X: Array, y: Array, X_test: Array, y_test: Array, rounds: int
) -> Iterator[Array]:
    """y * f on the training and then the test rows, for every way of breaking AdaBoost's ties."""
    rows, labels = np.vstack([X, X_test]), np.concatenate([y, y_test])
    wrong = np.unique([missed(stump, rows, labels) for stump in every_stump(X)], axis=0)

    def descend(margins: Array, left: int) -> Iterator[Array]:
        if not left:
            yield margins
            return
        w = np.exp(-margins[: len(y)])
        errors = wrong[:, : len(y)] @ w / w.sum()
        for i in np.flatnonzero(errors <= errors.min() + 1e-3):  # a guard can tip a near tie
            step = np.where(wrong[i], -1, 1) * alpha_range(errors[i])[0]
            yield from descend(margins + step, left - 1)

    return descend(np.zeros(len(labels)), rounds)
