"""The figures and table on prototype classifiers and their committees."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from reports import panels, plots
from reports.blocks import Block, Figure, Panel, Table, percent
from reports.context import Context
from reports.experiments.committee import Committees, run
from reports.panels import DARK, LIGHT, TEST, TRAINING, Curve
from reports.settings import QS, REPEATS, RUNS, Q

__all__ = ["TITLE", "run", "show"]

TITLE = "Committees of three"
NAMES = {
    "med": "MED",
    "boosted_med": "boosted MED",
    "selected": "selected-linear",
    "boosted_selected": "boosted selected-linear",
}


def show(result: Committees, context: Context) -> Iterator[Block]:
    data, (plus, minus) = result.data, result.med_errors
    caption = (
        f"MED gives each row of {data.name} the class of the nearer mean. It gets {plus + minus:,} "
        f"of {len(data.y):,} rows wrong: {plus:,} of class +1 and {minus:,} of class −1."
    )

    def stars(ax: Axes) -> None:
        ax.plot(*result.means.T, "*", ms=15, color=plots.INK, mec="white")

    if result.med_surface is None:
        yield Figure(caption, [panels.rows_alone(data, panels.WIDE)], ["classes"])
    else:
        med = panels.classifier(
            "MED", result.med_surface, data, data.X, data.y, False, overlay=stars
        )
        yield panels.keyed(caption, [med], data, ["means"])
    if result.run_surfaces:
        runs = zip(result.run_surfaces, result.errors["boosted_selected"], strict=False)
        yield panels.classifiers(
            f"The first runs of boosted selected-linear with q = {Q}.",
            {f"Run {i}: {percent(error)} wrong": view for i, (view, error) in enumerate(runs, 1)},
            data,
            filled=False,
        )
    yield _errors(result)
    yield _table(result)


def _table(result: Committees) -> Table:
    runs = list(result.errors.values())
    columns = {"Method": [NAMES[method] for method in result.errors]}
    caption = (
        f"Training error over {RUNS} runs, with q = {Q}. MED is not random, so it has one value."
    )
    if result.held_out:
        columns["Held-out error"] = [percent(errors.mean()) for errors in result.held_out.values()]
        caption += f" Held-out error is by 10-fold cross-validation, repeated {REPEATS} times."
    columns["Training error"] = [percent(errors.mean()) for errors in runs]
    columns["Its standard deviation"] = [f"{100 * errors.std():.1f}" for errors in runs]
    columns["Its range"] = [
        f"{100 * errors.min():.1f} to {percent(errors.max())}" for errors in runs
    ]
    return Table(caption, list(columns), list(zip(*columns.values(), strict=True)))


def _errors(result: Committees) -> Figure:
    caption = "Each dot is one run or one cross-validation, and each bar their mean."
    alt = "The training and held-out error of every run, by method."
    charts = [Panel(f"The methods, with q = {Q}", alt, partial(_draw_runs, result))]
    if result.errors_by_q:
        runs = result.errors_by_q["selected"].shape[1]
        caption += f" Against q: the mean of {runs} runs, ± one standard deviation."
        styles = {"selected": LIGHT, "boosted_selected": DARK}
        means = {
            NAMES[method]: Curve(np.array(QS), 100 * errors.mean(axis=1), styles[method])
            for method, errors in result.errors_by_q.items()
        }
        chart = panels.lines("Error against q", means, "q (pairs tried)", "training error (%)", "x")

        def draw(ax: Axes) -> None:
            for method, errors in result.errors_by_q.items():
                mean, sd = 100 * errors.mean(axis=1), 100 * errors.std(axis=1)
                colour = styles[method].colour
                ax.fill_between(QS, mean - sd, mean + sd, color=colour, alpha=0.12, linewidth=0)
            chart.draw(ax)
            ax.set_xticks(QS)

        charts.append(Panel(chart.title, chart.alt, draw))
    return Figure(caption, charts)


def _draw_runs(result: Committees, ax: Axes) -> None:
    kinds = ("training", result.errors, TRAINING, -0.2), ("held out", result.held_out, TEST, 0.2)
    for name, errors, style, shift in kinds:
        for place, runs in enumerate(errors.values()):
            middle, label = place + shift, name if place == 0 else None
            spread = middle + np.linspace(-0.14, 0.14, len(runs) + 2)[1:-1]
            ax.plot(spread, 100 * runs, style.marker, color=style.colour, ms=3, mew=0, label=label)
            ax.hlines(100 * runs.mean(), middle - 0.17, middle + 0.17, plots.INK, lw=2, zorder=3)
    names = [NAMES[method].replace(" ", "\n") for method in result.errors]
    ax.set_xticks(range(len(names)), [name.removesuffix("-linear") for name in names])
    ax.set(ylabel="error (%)", ylim=(0, None))
    ax.grid(axis="y", alpha=0.25)
    ax.legend(frameon=False, markerscale=2, loc="lower left")
