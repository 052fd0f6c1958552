"""The figures and table on prototype classifiers and their committees."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from records import Array
from reports import panels, plots
from reports.blocks import Block, Figure, Panel, Table, percent
from reports.context import Context
from reports.experiments.committee import Committees, run
from reports.settings import QS, RUNS, Q

__all__ = ["NEEDS", "TITLE", "run", "show"]

TITLE = "Committees of three"
NEEDS = ("fit_med",)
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
    yield Table(
        f"Training error over {RUNS} runs, with q = {Q}. MED is not random, so it has one value.",
        ["Method", "Mean", "Standard deviation", "Least", "Greatest"],
        [
            [
                NAMES[method],
                percent(e.mean()),
                f"{100 * e.std():.1f}",
                *map(percent, (min(e), max(e))),
            ]
            for method, e in result.errors.items()
        ],
    )


def _errors(result: Committees) -> Figure:
    caption = f"Each dot is one of {RUNS} runs, and each bar their mean."
    alt = "The training error of every run, by method."
    charts = [Panel(f"The methods, with q = {Q}", alt, partial(_draw_runs, result.errors))]
    if result.errors_by_q:
        runs = result.errors_by_q["selected"].shape[1]
        caption += f" Against q: the mean of {runs} runs, ± one standard deviation."
        means = {
            NAMES[m]: (np.array(QS), 100 * e.mean(axis=1)) for m, e in result.errors_by_q.items()
        }
        chart = panels.lines("Error against q", means, "q (pairs tried)", "training error (%)", "x")

        def draw(ax: Axes) -> None:
            for errors, (colour, _, _) in zip(
                result.errors_by_q.values(), panels.STYLES, strict=False
            ):
                mean, sd = 100 * errors.mean(axis=1), 100 * errors.std(axis=1)
                ax.fill_between(QS, mean - sd, mean + sd, color=colour, alpha=0.15, linewidth=0)
            chart.draw(ax)
            ax.set_xticks(QS)

        charts.append(Panel(chart.title, chart.alt, draw))
    return Figure(caption, charts)


def _draw_runs(errors: dict[str, Array], ax: Axes) -> None:
    for place, runs in enumerate(errors.values()):
        spread = place + np.linspace(-0.25, 0.25, len(runs) + 2)[1:-1]
        ax.scatter(spread, 100 * runs, s=8, color="#66758a", alpha=0.5, linewidths=0)
        ax.hlines(100 * runs.mean(), place - 0.33, place + 0.33, color=plots.INK, linewidth=2.5)
    names = [NAMES[method].replace(" ", "\n").replace("-", "-\n") for method in errors]
    ax.set_xticks(range(len(errors)), names)
    ax.set(ylabel="training error (%)", ylim=(0, None))
    ax.grid(axis="y", alpha=0.25)
