"""The SVM against AdaBoost, on splits that both share."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from data import Dataset, mixture
from records import Array, Errors
from reports.context import Context
from reports.sampling import (
    LEAST_PER_CLASS,
    TEST_SHARE,
    Scaling,
    Split,
    at_most,
    hold_out,
    stratified,
)
from reports.settings import fixed_folds
from reports.surface import View, view

SPLITS, FOLDS, TUNING_ROWS = 10, 5, 500
CS = (1.0, 10.0, 100.0)


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    data: Dataset
    first: Split
    fresh_draws: bool
    rounds: int
    chosen: list[tuple[float, float]]  # (C, gamma) for each split
    errors: Array | None  # a row for each split, and a column for each field of Errors
    views: tuple[View, View] | None  # of the SVM and of AdaBoost, on the first split
    bayes_error: float | None

    @property
    def majority_error(self) -> float:
        """The test error of always naming the larger class of the training rows."""
        return float(np.mean(self.first.y_test != (1 if self.first.y.sum() >= 0 else -1)))

    def difference(self, errors: Array) -> Interval:
        """AdaBoost's test error less the SVM's."""
        overlap = 0 if self.fresh_draws else TEST_SHARE / (1 - TEST_SHARE)
        return paired_interval(errors[:, 3] - errors[:, 1], overlap)

    def numbers(self) -> dict[str, Any]:
        numbers: dict[str, Any] = {"rounds": self.rounds, "bayes_error": self.bayes_error}
        if self.errors is not None:
            numbers |= Errors(*self.errors.mean(axis=0))._asdict()
            numbers["sd"] = Errors(*self.errors.std(axis=0, ddof=1))._asdict()
            numbers["difference"] = self.difference(self.errors)._asdict()
            numbers["splits"] = [
                {"C": C, "gamma": gamma, **Errors(*row)._asdict()}
                for (C, gamma), row in zip(self.chosen, self.errors, strict=True)
            ]
        return numbers


def run(context: Context) -> Comparison:
    data = context.data("mixture", LEAST_PER_CLASS)
    is_mixture = mixture.is_training_set(data.X)
    fresh_draws = is_mixture and not context.users_file
    splits = [draw_split(context, data, index, fresh_draws) for index in range(SPLITS)]
    scaled = [Scaling.to_unit_range(split.X).apply_to(split) for split in splits]
    rounds = context.affordable_rounds(splits[0].X, splits[0].y, ensembles=SPLITS + 1)
    gammas = gamma_grid(data.X.shape[1])
    if len(splits[0].y) > TUNING_ROWS:
        context.notes.append(
            f"Each split tunes its SVM on a subsample of {TUNING_ROWS} training rows."
        )

    def tune(index: int) -> tuple[float, float]:
        X, y = at_most(TUNING_ROWS, scaled[index].X, scaled[index].y, context.rng(index, 2))
        errors = context.functions.cv_grid(X, y, fixed_folds(y, FOLDS, context.seed), CS, gammas)
        return context.functions.best_parameters(errors, CS, gammas)

    def trial(index: int) -> tuple[tuple[float, float], Errors]:
        C, gamma = tune(index)
        return (C, gamma), context.functions.compare(scaled[index], C, gamma, rounds)

    trials = context.attempt(lambda: context.map(trial, range(SPLITS)))
    chosen = [pair for pair, _ in trials] if trials else [tune(0)]
    return Comparison(
        data=data,
        first=splits[0],
        fresh_draws=fresh_draws,
        rounds=rounds,
        chosen=chosen,
        errors=np.array([errors for _, errors in trials]) if trials else None,
        views=context.attempt(lambda: _views(context, splits[0], *chosen[0], rounds)),
        bayes_error=mixture.bayes_error() if is_mixture else None,
    )


def gamma_grid(features: int) -> list[float]:
    """Squared distances grow with the number of features, so the gammas shrink with it."""
    return [gamma * 2 / features for gamma in (0.3, 1, 3, 10, 30, 100)]


def draw_split(context: Context, data: Dataset, index: int, fresh: bool) -> Split:
    rng = context.rng(index, 1)
    if fresh:
        first, second = (mixture.draw(int(seed)) for seed in rng.integers(2**32, size=2))
        return Split(*first, *second)
    split = hold_out(data.X, data.y, rng)
    if data.X_test is None or data.y_test is None:
        return split
    # A test file's rows are never trained on. They vary by split just as held-out rows would.
    test = stratified(data.y_test, TEST_SHARE, rng)
    return split._replace(X_test=data.X_test[test], y_test=data.y_test[test])


def paired_interval(differences: Array, overlap: float) -> Interval:
    """A 95% t interval for the mean difference.

    Splits of one data set share rows, so more of them cannot shrink the interval without end.
    Nadeau and Bengio's correction adds `overlap`, the ratio of test rows to training rows, to 1/n.
    """
    n, mean = len(differences), float(differences.mean())
    half = float(stdtrit(n - 1, 0.975) * np.sqrt(differences.var(ddof=1) * (1 / n + overlap)))
    return Interval(mean, mean - half, mean + half)


def _views(
    context: Context, split: Split, C: float, gamma: float, rounds: int
) -> tuple[View, View]:
    scaled = Scaling.to_unit_range(split.X).apply
    model = context.functions.train_svm(scaled(split.X), split.y, C, gamma)
    ensemble = context.functions.adaboost(scaled(split.X), split.y, rounds)
    return (
        view(lambda X: context.functions.svm_scores(model, scaled(X)), split.X_test),
        view(lambda X: context.functions.staged_scores(ensemble, scaled(X))[-1], split.X_test),
    )
