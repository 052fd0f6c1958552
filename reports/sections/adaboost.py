"""The figures and table on AdaBoost."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from data import Dataset
from reports import panels, plots
from reports.blocks import Block, Figure, Panel, Slider, Table
from reports.context import Context
from reports.experiments.adaboost import Boosting, Curves, Posteriors, run, time_searches
from reports.panels import DARK, LIGHT, TEST, TRAINING, Curve
from reports.surface import Surface, plane

__all__ = ["TITLE", "run", "show"]

TITLE = "AdaBoost, round by round"


def show(result: Boosting, context: Context) -> Iterator[Block]:
    if result.curves:
        yield _curves(result.curves, result.data)
    views = {_after(rounds): view for rounds, view in result.views.items()}
    yield panels.classifiers("The strong learner's score f.", views, result.data)
    if result.posteriors:
        yield _posteriors(result.posteriors, result.data)
    if result.data.X.shape[1] == 2:
        yield _slider(result)
    if charts := [*_distance(result.posteriors), *_searches(time_searches(context))]:
        yield Figure(" ".join(caption for caption, _ in charts), [panel for _, panel in charts])
    if result.curves:
        yield _table(result, result.curves)


def _after(rounds: int) -> str:
    return f"After {rounds} round" + "s" * (rounds > 1)


def _curves(curves: Curves, data: Dataset) -> Figure:
    rounds = np.arange(len(curves.loss)) + 1
    counts = {
        "exponential loss": Curve(rounds, curves.loss, DARK),
        "training errors": Curve(rounds, curves.errors, TRAINING),
    }
    rates = {"training": Curve(rounds, 100 * curves.errors / len(data.y), TRAINING)}
    if curves.test_errors is not None and data.y_test is not None:
        rates["test"] = Curve(rounds, 100 * curves.test_errors / len(data.y_test), TEST)
    return Figure(
        f"AdaBoost with decision stumps on the {len(data.y):,} rows of {data.name}.",
        [
            panels.lines("Loss and error count", counts, "round", "sum over the training rows"),
            panels.lines("Error rate", rates, "round", "error (%)"),
        ],
    )


def _posteriors(posteriors: Posteriors, data: Dataset) -> Figure:
    def draw(surface: Surface, ax: Axes) -> None:
        plots.shade(surface, plots.PROBABILITIES, ax)
        plots.outline(surface, 0.5, ax, width=0.9)
        panels.name_axes(data, ax)

    estimates = {_after(rounds): surface for rounds, surface in posteriors.estimates.items()}
    return Figure(
        "The mixture's exact posterior, and AdaBoost's estimates of it.",
        [
            Panel(title, f"{title}: a map of P(y = +1).", partial(draw, surface), panels.SMALL)
            for title, surface in {"True posterior": posteriors.true, **estimates}.items()
        ],
        ["boundary"],
        plots.PROBABILITIES,
    )


def _slider(result: Boosting) -> Slider:
    data, (stumps, alphas) = result.data, result.ensemble
    low, high = plane(data.X)
    # JSON has no infinity, and any threshold beyond the picture gives the same stump.
    cuts = [(j % 2, float(np.clip(t, low[j], high[j])), polarity) for j, t, polarity in stumps]
    return Slider(
        "Step through the rounds. The browser redraws these from the stumps and alphas that "
        "AdaBoost returned. The weights are those for which the round's stump, the straight line, "
        "was chosen: a row's area is its weight, and the outlined rows are the stump's mistakes.",
        {
            "X": data.X.tolist(),
            "y": data.y.tolist(),
            "features": [name[:24] for name in data.features],
            "low": low.tolist(),
            "high": high.tolist(),
            "stumps": cuts,
            "alphas": alphas.tolist(),
        },
    )


def _distance(posteriors: Posteriors | None) -> Iterator[tuple[str, Panel]]:
    if posteriors:
        rounds = np.arange(len(posteriors.distance)) + 1
        series = {"on the test rows": Curve(rounds, posteriors.distance, TEST)}
        yield (
            "The distance is the root mean square difference (RMSE) over the test rows.",
            panels.lines("Distance from the true posterior", series, "round", "RMSE"),
        )


def _searches(timings: dict[str, dict[int, float]]) -> Iterator[tuple[str, Panel]]:
    styles = {"naive": LIGHT, "fast": DARK}
    series = {
        f"{search} search": Curve(
            np.array(list(found)), 1000 * np.array(list(found.values())), styles[search]
        )
        for search, found in timings.items()
    }
    if series:
        yield (
            "Searches are timed on random rows with two features; the times vary from run to run.",
            panels.lines("Time to find the best stump", series, "rows", "milliseconds", log="xy"),
        )


def _table(result: Boosting, curves: Curves) -> Table:
    columns = {
        "Loss": (curves.loss, ".4g"),
        "Training errors": (curves.errors, ","),
        "Test errors": (curves.test_errors, ","),
        "Posterior RMSE": (result.posteriors.distance if result.posteriors else None, ".3f"),
    }
    known = {name: (values, form) for name, (values, form) in columns.items() if values is not None}
    return Table(
        "The rounds that are pictured above. Errors are numbers of rows.",
        ["Round", *known],
        [
            [str(rounds), *(format(values[rounds - 1], form) for values, form in known.values())]
            for rounds in result.views
        ],
    )
