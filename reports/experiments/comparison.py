"""The SVM against AdaBoost, each tuned on the same folds of the same splits."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from data import Dataset, mixture
from records import Array
from reports.context import Context
from reports.sampling import (
    LEAST_PER_CLASS,
    TEST_SHARE,
    Scaling,
    Split,
    at_most,
    count_errors,
    hold_out,
    stratified,
    without,
)
from reports.settings import MOST_TUNED_ROUNDS, fixed_folds
from reports.surface import View, view

SPLITS, FOLDS, TUNING_ROWS = 10, 5, 500
CS = (1.0, 10.0, 100.0)
STILL_IMPROVING = 0.6  # of the rounds tried: a best number beyond it calls for more
TEST_DRAWS = 10  # of the mixture, for each split: on one draw, luck moves a rate by 1.7 points


class Settings(NamedTuple):
    """What cross-validation chose."""

    C: float
    gamma: float
    tuned_rounds: int


class Rates(NamedTuple):
    """The errors on one split. Plain `adaboost` has run for all the rounds."""

    svm_train: float
    svm_test: float
    adaboost_tuned_train: float
    adaboost_tuned_test: float
    adaboost_train: float
    adaboost_test: float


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
    chosen: list[Settings]  # for each split
    rates: list[Rates]  # for each split; empty without the function `compare`
    shown: tuple[Array, Array]  # the first split's test rows that the pictures show
    views: tuple[View, View, View] | None  # of the classifiers of Rates, on the first split
    bayes_error: float | None

    @property
    def majority_error(self) -> float:
        """The test error of always naming the larger class of the training rows."""
        return float(np.mean(self.first.y_test != (1 if self.first.y.sum() >= 0 else -1)))

    @property
    def mean(self) -> Rates:
        return Rates(*np.mean(self.rates, axis=0))

    @property
    def sd(self) -> Rates:
        return Rates(*np.std(self.rates, axis=0, ddof=1))

    @property
    def median_rounds(self) -> float:
        return float(np.median([settings.tuned_rounds for settings in self.chosen]))

    def differences(self, rate: str, less: str = "svm_test") -> Array:
        """One field of Rates less another, on each split."""
        return np.array([getattr(rates, rate) - getattr(rates, less) for rates in self.rates])

    def interval(self, rate: str, less: str = "svm_test") -> Interval:
        overlap = 0 if self.fresh_draws else TEST_SHARE / (1 - TEST_SHARE)
        return paired_interval(self.differences(rate, less), overlap)

    def numbers(self) -> dict[str, Any]:
        numbers: dict[str, Any] = {"rounds": self.rounds, "bayes_error": self.bayes_error}
        if self.rates:
            numbers |= self.mean._asdict()
            numbers["n_test"] = len(self.first.y_test)
            numbers["sd"] = self.sd._asdict()
            numbers["tuned_difference"] = self.interval("adaboost_tuned_test")._asdict()
            numbers["difference"] = self.interval("adaboost_test")._asdict()
            numbers["splits"] = [
                settings._asdict() | rates._asdict()
                for settings, rates in zip(self.chosen, self.rates, strict=True)
            ]
        return numbers


def run(context: Context) -> Comparison:
    data = context.data("mixture", LEAST_PER_CLASS)
    is_mixture = mixture.is_training_set(data.X)
    fresh_draws = is_mixture and not context.users_file
    splits = [draw_split(context, data, index, fresh_draws) for index in range(SPLITS)]
    scaled = [Scaling.to_unit_range(split.X).apply_to(split) for split in splits]
    first = splits[0]
    rounds = context.affordable_rounds(first.X, first.y, ensembles=SPLITS * (FOLDS + 1))
    if len(first.y) > TUNING_ROWS:
        context.notes.append(f"Each split is tuned on a subsample of {TUNING_ROWS} training rows.")

    @functools.cache
    def settings_of(index: int) -> Settings:
        X, y = at_most(TUNING_ROWS, scaled[index].X, scaled[index].y, context.rng(index, 2))
        return tune(context, X, y, rounds)

    def trial(index: int) -> Rates:
        return measure(context, scaled[index], settings_of(index), rounds)

    rates = context.attempt(lambda: context.map(trial, range(SPLITS))) or []
    chosen = [settings_of(index) for index in range(len(rates) or 1)]
    count = len(first.y_test) // (TEST_DRAWS if fresh_draws else 1)
    shown = first.X_test[:count], first.y_test[:count]
    return Comparison(
        data=data,
        first=first,
        fresh_draws=fresh_draws,
        rounds=rounds,
        chosen=chosen,
        rates=rates,
        shown=shown,
        views=context.attempt(lambda: _views(context, first, shown[0], chosen[0], rounds)),
        bayes_error=mixture.bayes_error() if is_mixture else None,
    )


def tune(context: Context, X: Array, y: Array, rounds: int) -> Settings:
    """Choose the settings of both classifiers on the same folds."""
    folds = fixed_folds(y, FOLDS, context.seed)
    # A submission's search may be slow, so it gets all the rounds only where they seem to help.
    most = rounds if context.reference else min(rounds, MOST_TUNED_ROUNDS)
    tuned_rounds = tune_rounds(context, X, y, folds, most)
    if most < rounds and tuned_rounds > STILL_IMPROVING * most:
        tuned_rounds = tune_rounds(context, X, y, folds, rounds)
    return Settings(*_tune_svm(context, X, y, folds), tuned_rounds)


def _tune_svm(context: Context, X: Array, y: Array, folds: list[Array]) -> tuple[float, float]:
    """Gamma at the middle C, and then C at that gamma: under half the work of the whole grid."""

    functions, gammas = context.functions, gamma_grid(X.shape[1])
    low, middle, high = CS
    by_gamma = functions.cv_grid(X, y, folds, [middle], gammas)
    _, gamma = functions.best_parameters(by_gamma, [middle], gammas)
    at_ends = functions.cv_grid(X, y, folds, [low, high], [gamma])
    by_C = np.insert(at_ends, 1, by_gamma[0, gammas.index(gamma)], axis=0)
    return functions.best_parameters(by_C, CS, [gamma])


def tune_rounds(context: Context, X: Array, y: Array, folds: list[Array], rounds: int) -> int:
    """The fewest rounds, up to `rounds`, that give AdaBoost its least held-out error."""
    wrong = np.zeros(rounds, dtype=int)
    for fold in folds:
        split = without(fold, X, y)
        ensemble = context.functions.adaboost(split.X, split.y, rounds)
        counts = count_errors(context.functions.staged_scores(ensemble, split.X_test), split.y_test)
        wrong += np.pad(counts, (0, rounds - len(counts)), "edge")  # it may have stopped early
    return int(wrong.argmin()) + 1


def measure(context: Context, split: Split, settings: Settings, rounds: int) -> Rates:
    C, gamma, tuned_rounds = settings
    tuned = context.functions.compare(split, C, gamma, tuned_rounds)
    full = context.functions.compare(split, C, gamma, rounds)
    return Rates(*tuned, full.adaboost_train, full.adaboost_test)


def gamma_grid(features: int) -> list[float]:
    """Squared distances grow with the number of features, so the gammas shrink with it."""
    return [gamma * 2 / features for gamma in (0.3, 1, 3, 10, 30, 100)]


def draw_split(context: Context, data: Dataset, index: int, fresh: bool) -> Split:
    rng = context.rng(index, 1)
    if fresh:
        training, *tests = (mixture.draw(int(s)) for s in rng.integers(2**32, size=1 + TEST_DRAWS))
        return Split(*training, np.vstack([X for X, _ in tests]), np.hstack([y for _, y in tests]))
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
    context: Context, split: Split, shown: Array, settings: Settings, rounds: int
) -> tuple[View, View, View]:
    functions, scaled = context.functions, Scaling.to_unit_range(split.X).apply
    model = functions.train_svm(scaled(split.X), split.y, settings.C, settings.gamma)
    ensemble = functions.adaboost(scaled(split.X), split.y, rounds)
    return (
        view(lambda X: functions.svm_scores(model, scaled(X)), shown),
        view(lambda X: functions.scores_after(settings.tuned_rounds, ensemble, scaled(X)), shown),
        view(lambda X: functions.scores_after(rounds, ensemble, scaled(X)), shown),
    )
