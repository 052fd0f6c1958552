"""Panels that several sections share, and their stand-ins where there is no plane to draw."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, StrMethodFormatter

from data import Dataset
from records import Array
from reports import plots
from reports.blocks import Figure, Mark, Panel
from reports.surface import Surface, View

# In inches. Print shows a panel at four fifths of its size, so a row may be 8.8 wide in all.
WIDE, MEDIUM, SMALL = (4.4, 3.5), (2.9, 2.6), (2.2, 2.1)


class Style(NamedTuple):
    colour: str
    dashes: str
    marker: str


# A colour keeps its meaning on the whole page. Blue and orange are the classes.
TRAINING, TEST = Style(plots.GREEN, "-", "o"), Style(plots.PURPLE, "--", "s")
DARK, LIGHT = Style(plots.INK, "-", "D"), Style(plots.GREY, "-.", "v")


class Curve(NamedTuple):
    xs: Array
    ys: Array
    style: Style


def classifiers(
    caption: str,
    views: Mapping[str, View],
    data: Dataset,
    rows: tuple[Array, Array] | None = None,
    filled: bool = True,
) -> Figure:
    """A panel for each titled view, over `rows` (X, y), which default to the training rows."""
    X, y = rows or (data.X, data.y)
    size = {1: WIDE, 2: WIDE, 3: MEDIUM}.get(len(views), SMALL)
    panels = [classifier(title, v, data, X, y, filled, size) for title, v in views.items()]
    return keyed(caption, panels, data, scale=plots.SCORES if filled else None)


def keyed(
    caption: str,
    panels: Sequence[Panel],
    data: Dataset,
    marks: Sequence[Mark] = (),
    scale: plots.Scale | None = None,
) -> Figure:
    if data.X.shape[1] == 2:
        return Figure(caption, panels, ["classes", "boundary", *marks], scale)
    stand_in = "A boundary can be drawn only for two features, so these show the rows' scores."
    return Figure(f"{caption} {stand_in}", panels, ["classes", "boundary"])


def classifier(
    title: str,
    view: View,
    data: Dataset,
    X: Array,
    y: Array,
    filled: bool = True,
    size: tuple[float, float] = WIDE,
    overlay: Callable[[Axes], object] = lambda ax: None,
) -> Panel:
    if not isinstance(view, Surface):
        scores = view

        def histogram(ax: Axes) -> None:
            _histogram(scores, y, "score", ax)
            ax.axvline(0, color=plots.INK, linewidth=1.4)

        return Panel(title, f"{title}: a histogram of each class's scores.", histogram, size)

    def boundary(ax: Axes) -> None:
        plots.boundary(view, X, y, filled=filled, key=False, ax=ax)
        overlay(ax)
        name_axes(data, ax)

    return Panel(title, f"{title}: the decision boundary among {len(y)} rows.", boundary, size)


def rows_alone(data: Dataset, size: tuple[float, float]) -> Panel:
    def draw(ax: Axes) -> None:
        if data.X.shape[1] == 1:
            _histogram(data.X[:, 0], data.y, data.features[0], ax)
        elif data.X.shape[1] == 2:
            name_axes(data, plots.points(data.X, data.y, ax=ax))
        else:
            centred = data.X - data.X.mean(axis=0)
            directions = np.linalg.svd(centred, full_matrices=False).Vh[:2]
            plots.points(centred @ directions.T, data.y, ax=ax)
            ax.set(xlabel="first principal component", ylabel="second principal component")

    return Panel("The data", f"The {len(data.y)} rows of {data.name}, by class.", draw, size)


def lines(
    title: str, series: Mapping[str, Curve], xlabel: str, ylabel: str, log: str = ""
) -> Panel:
    """Named curves. `log` names the logarithmic axes: "x", "y" or "xy"."""

    def draw(ax: Axes) -> None:
        for name, (xs, ys, (colour, dashes, marker)) in series.items():
            ax.plot(xs, ys, dashes, color=colour, marker=marker if len(xs) < 20 else "", label=name)
        ax.set(xlabel=xlabel, ylabel=ylabel, **{f"{axis}scale": "log" for axis in log})
        for letter, axis in (("x", ax.xaxis), ("y", ax.yaxis)):
            if letter in log:
                axis.set_major_formatter(StrMethodFormatter("{x:g}"))
                axis.set_minor_locator(NullLocator())
        if "y" not in log:
            ax.set_ylim(bottom=0)
        ax.grid(alpha=0.25)
        ax.legend(frameon=False)

    return Panel(title, f"Line chart of {ylabel} against {xlabel}: {', '.join(series)}.", draw)


def name_axes(data: Dataset, ax: Axes) -> None:
    ax.locator_params(nbins=4)
    ax.set_xlabel(data.features[0][:40], parse_math=False)
    ax.set_ylabel(data.features[1][:40], parse_math=False)


def _histogram(values: Array, y: Array, label: str, ax: Axes) -> None:
    pad = 0.05 * max(np.ptp(values), 1e-3 * np.abs(values).max()) or 0.5
    edges = np.linspace(values.min() - pad, values.max() + pad, 31)
    for sign, colour, hatch in ((1, plots.BLUE, None), (-1, plots.ORANGE, "////")):
        counts, _ = np.histogram(values[y == sign], edges)
        ax.stairs(counts, edges, fill=True, fc=colour + "55", ec=colour, lw=1, hatch=hatch)
    ax.set_xlabel(label[:40], parse_math=False)
    ax.set_ylabel("rows")
