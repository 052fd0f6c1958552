"""The plotting helpers of the notebook and the report.

Each draws on `ax`, or on a new figure without one, and returns the axes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.contour import QuadContourSet

from records import Array
from reports.surface import Surface, sample

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes differ too, for print.
BLUE, ORANGE, GREEN, PURPLE, INK = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#1c2430"
GREY = "#66758a"
SHADES = ("#f7c59b", "#ffffff", "#9ccbea")
DIVERGING = LinearSegmentedColormap.from_list("classes", SHADES)
MOST_POINTS = 2000


@dataclass(frozen=True)
class Scale:
    """A colour scale. Its middle is the boundary between the classes."""

    label: str
    low: float
    high: float


SCORES = Scale("score (clipped)", -1, 1)
PROBABILITIES = Scale("P(y = +1)", 0, 1)


def points(X: Array, y: Array, *, ax: Axes | None = None) -> Axes:
    """The rows of X, (n, 2), by class. Of very many rows, an evenly spaced selection."""
    ax = _axes(ax)
    size = float(np.clip(5000 / len(y), 7, 18) * min(ax.bbox.width / ax.figure.dpi / 3.4, 1))
    for label, colour, marker, name in ((1, BLUE, "o", "+1"), (-1, ORANGE, "^", "−1")):
        rows = X[y == label][:: 1 + len(y) // (MOST_POINTS + 1)]
        ax.scatter(rows[:, 0], rows[:, 1], size, colour, marker=marker, lw=0, label=f"class {name}")
    ax.set(xlabel="feature 1", ylabel="feature 2")
    return ax


def boundary(
    score: Callable[[Array], Array] | Surface,
    X: Array,
    y: Array,
    *,
    filled: bool = False,
    support_vectors: Array | None = None,
    scale: Scale = SCORES,
    title: str = "",
    key: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The rows of X, (n, 2), and the line where `score` changes from one class to the other.

    score maps (m, 2) points to (m,) scores or labels, such as `lambda Z: svm_scores(model, Z)`.
    `filled` shades the plane by score. `key` adds the legend and the colour bar.
    """
    ax = _axes(ax)
    surface = score if isinstance(score, Surface) else sample(score, X)
    if filled:
        shading = shade(surface, scale, ax)
        if key:
            ticks = np.linspace(scale.low, scale.high, 5)
            ax.figure.colorbar(shading, ax=ax, label=scale.label, ticks=ticks)
    points(X, y, ax=ax)
    if support_vectors is not None:
        rings(np.asarray(support_vectors), ax)
    outline(surface, (scale.low + scale.high) / 2, ax)
    ax.set_title(title)
    if key:
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=3, frameon=False)
    return ax


def heat_map(
    errors: Array,
    Cs: Sequence[float],
    gammas: Sequence[float],
    *,
    best: tuple[float, float] | None = None,
    limits: tuple[float, float] | None = None,
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Cross-validation errors, (len(Cs), len(gammas)), with a frame round `best`, a (C, gamma).

    `limits` are the errors at the ends of the colour scale, for maps that share one.
    """
    ax = _axes(ax)
    percent = 100 * np.asarray(errors, dtype=float)
    low, high = 100 * np.array(limits) if limits else (percent.min(), percent.max())
    image = ax.imshow(percent, "cividis_r", origin="lower", aspect="auto", vmin=low, vmax=high)
    ax.figure.colorbar(image, ax=ax, label="cross-validation error (%)")
    for (i, j), error in np.ndenumerate(percent):
        colour = "white" if error > (low + high) / 2 else INK
        text = f"{error:.1f}" if len(gammas) <= 10 else f"{error:.0f}"
        ax.text(j, i, text, ha="center", va="center", fontsize=8.5, color=colour)
    if best is not None:
        row, column = list(Cs).index(best[0]), list(gammas).index(best[1])
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2 + (column, row)
        ax.plot(*corners.T, color=ORANGE, linewidth=2.5, clip_on=False)
    ax.set_xticks(range(len(gammas)), [f"{gamma:g}" for gamma in gammas], rotation=45)
    ax.set_yticks(range(len(Cs)), [f"{C:g}" for C in Cs])
    ax.set(xlabel="gamma", ylabel="C", title=title)
    return ax


def rings(vectors: Array, ax: Axes) -> None:
    """Circle the support vectors."""
    ax.plot(*vectors.T, "o", ms=6, mfc="none", mec=INK, mew=0.4, label="support vector")


def shade(surface: Surface, scale: Scale, ax: Axes) -> QuadContourSet:
    """Fill the plane by value."""
    levels = np.linspace(scale.low, scale.high, 17)
    values = surface.values.clip(scale.low, scale.high)
    return ax.contourf(surface.xs, surface.ys, values, levels, cmap=DIVERGING, zorder=0)


def outline(surface: Surface, level: float, ax: Axes, width: float = 1.4) -> None:
    """Draw the line where the values cross `level`, if they do."""
    if surface.values.min() < level < surface.values.max():
        ax.contour(surface.xs, surface.ys, surface.values, [level], colors=INK, linewidths=width)
    ax.set(xlim=surface.xs[[0, -1]], ylim=surface.ys[[0, -1]])


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot  # the report brings its own axes, and needs no window

        _, ax = pyplot.subplots(figsize=(5.4, 4.8), layout="constrained")
    return ax
