"""The figures and table on choosing C and gamma."""

from collections.abc import Iterator

from matplotlib.axes import Axes

from reports import panels, plots
from reports.blocks import Block, Figure, Headline, Panel, Table, percent
from reports.context import Context
from reports.experiments.selection import Search, Selection, Tested, run

__all__ = ["TITLE", "run", "show"]

TITLE = "Choosing C and gamma"


def show(result: Selection, context: Context) -> Iterator[Block]:
    last = result.searches[-1]
    scaled = ", with features scaled to [0, 1] by the training rows' range" * result.scaled
    framed = " The frame marks the chosen cell." * bool(last.best)
    yield Figure(
        f"Cross-validation error (%) on the training rows{scaled}.{framed}",
        [_heat_map(search, result.searches) for search in result.searches],
    )
    if last.best and result.tested:
        yield from _tested(result, *last.best, result.tested)


def _heat_map(search: Search, searches: list[Search]) -> Panel:
    limits = min(s.errors.min() for s in searches), max(s.errors.max() for s in searches)

    def draw(ax: Axes) -> None:
        plots.heat_map(
            search.errors, search.Cs, search.gammas, best=search.best, limits=limits, ax=ax
        )

    alt = f"Heat map of error over {len(search.Cs)} values of C and {len(search.gammas)} of gamma."
    return Panel(f"{search.folds} folds of {search.rows:,} rows", alt, draw, (5.8, 4.2), True)


def _tested(result: Selection, C: float, gamma: float, tested: Tested) -> Iterator[Block]:
    data, (X, y, X_test, y_test), last = result.data, result.split, result.searches[-1]
    cv_error = percent(last.errors[last.Cs.index(C), last.gammas.index(gamma)])
    yield Headline("Chosen", f"C = {C:g}", f"gamma = {gamma:g}")
    yield Headline("Cross-validation error", cv_error, "on the training rows")
    yield Headline(
        "Test error",
        percent(tested.errors / len(y_test)),
        f"{tested.errors:,} of {len(y_test):,} rows",
    )

    def rings(ax: Axes) -> None:
        plots.rings(tested.support_vectors, ax)

    def crosses(ax: Axes) -> None:
        ax.plot(*X_test[tested.wrong].T, "x", ms=5, mew=0.8, color=plots.INK)

    origin = " The test rows were held out at random before tuning." * (data.X_test is None)
    yield panels.keyed(
        f"The chosen SVM, trained on all {len(y):,} training rows.{origin}",
        [
            panels.classifier("Training rows", tested.training_view, data, X, y, overlay=rings),
            panels.classifier("Test rows", tested.test_view, data, X_test, y_test, overlay=crosses),
        ],
        data,
        ["support vectors", "mistakes"],
        plots.SCORES,
    )
    classes = {"class +1": y_test > 0, "class −1": y_test < 0}
    yield Table(
        f"The test rows by class. The SVM has {len(tested.support_vectors):,} support vectors.",
        ["Test rows of", "Rows", "Misclassified", "Error"],
        [
            [name, f"{rows.sum():,}", f"{wrong.sum():,}", percent(wrong.mean())]
            for name, rows in classes.items()
            if len(wrong := tested.wrong[rows])
        ],
    )
