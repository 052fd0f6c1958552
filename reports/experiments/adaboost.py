"""AdaBoost round by round, and the cost of its stump search."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from data import Dataset, mixture
from records import Array, Ensemble
from reports.context import Context
from reports.settings import SHOWN_ROUNDS
from reports.surface import Surface, View, sample, view

SEARCH_SIZES = (50, 100, 200, 400, 800, 1600, 3200)
LONGEST_SEARCH_SECONDS = 0.05


class Curves(NamedTuple):
    loss: Array
    errors: Array
    test_errors: Array | None


class Posteriors(NamedTuple):
    true: Surface
    estimates: dict[int, Surface]  # by round
    distance: Array  # the root mean square difference, by round


@dataclass(frozen=True)
class Boosting:
    data: Dataset
    ensemble: Ensemble
    views: dict[int, View]  # by round
    curves: Curves | None
    posteriors: Posteriors | None

    def numbers(self) -> dict[str, Any]:
        series = self.curves._asdict() if self.curves else {}
        if self.posteriors:
            series["posterior_rmse"] = self.posteriors.distance
        lists = {name: values.tolist() for name, values in series.items() if values is not None}
        return {"n": len(self.data.y), **lists}


def run(context: Context) -> Boosting:
    data = context.data("mixture")
    ensemble = context.functions.adaboost(
        data.X, data.y, context.affordable_rounds(data.X, data.y, 1)
    )

    shown = sorted({min(rounds, len(ensemble.stumps)) for rounds in SHOWN_ROUNDS})
    views = {
        rounds: view(partial(context.functions.scores_after, rounds, ensemble), data.X)
        for rounds in shown
    }
    curves = context.attempt(lambda: _curves(context, data, ensemble))
    is_mixture = mixture.is_training_set(data.X)
    posteriors = (
        context.attempt(lambda: _posteriors(context, data, ensemble, views)) if is_mixture else None
    )
    return Boosting(data, ensemble, views, curves, posteriors)


def time_searches(context: Context) -> dict[str, dict[int, float]]:
    """CPU seconds for one search, by kind and number of rows. These alone vary from run to run."""

    def timings(search: str) -> dict[int, float]:
        found = {}
        for n in SEARCH_SIZES:
            rows = context.rng(n).random((n, 2)), np.resize([1, -1], n), np.full(n, 1 / n)
            name = f"best_stump_{search}"
            found[n] = context.functions.seconds(name, *rows)
            if found[n] > LONGEST_SEARCH_SECONDS:
                break
            found[n] = min(found[n], context.functions.seconds(name, *rows))
        return found

    timed = {search: context.attempt(partial(timings, search)) for search in ("naive", "fast")}
    return {search: found for search, found in timed.items() if found}


def _curves(context: Context, data: Dataset, ensemble: Ensemble) -> Curves:
    def curves(X: Array, y: Array) -> tuple[Array, Array]:
        return context.functions.loss_curves(context.functions.staged_scores(ensemble, X), y)

    if data.X_test is None or data.y_test is None:
        return Curves(*curves(data.X, data.y), None)
    return Curves(*curves(data.X, data.y), curves(data.X_test, data.y_test)[1])


def _posteriors(
    context: Context, data: Dataset, ensemble: Ensemble, views: dict[int, View]
) -> Posteriors:
    unseen, _ = mixture.draw(mixture.TEST_SEED)
    estimates = context.functions.posterior(context.functions.staged_scores(ensemble, unseen))
    return Posteriors(
        true=sample(mixture.true_posterior, data.X),
        estimates={
            rounds: surface._replace(values=context.functions.posterior(surface.values))
            for rounds, surface in views.items()
            if isinstance(surface, Surface)
        },
        distance=np.sqrt(((estimates - mixture.true_posterior(unseen)) ** 2).mean(axis=1)),
    )
