"""The figures and table on choosing C and gamma."""

from collections.abc import Iterator

from matplotlib.axes import Axes

from reports import panels, plots
from reports.blocks import Block, Figure, Headline, Panel, Table, percent
from reports.experiments.selection import Selection, Tested, run
from reports.lab import Lab
from reports.settings import CS

__all__ = ["NEEDS", "TITLE", "run", "show"]

TITLE = "Choosing C and gamma"
NEEDS = ("cv_grid",)


def show(result: Selection, lab: Lab) -> Iterator[Block]:
    def draw(ax: Axes) -> None:
        plots.heat_map(result.errors, CS, result.gammas, best=result.best, ax=ax)

    scaled = ", with features scaled to [0, 1] by the training rows' range" * result.scaled
    framed = " The frame marks the chosen cell." * bool(result.best)
    alt = f"Heat map of error over {len(CS)} values of C and {len(result.gammas)} of gamma."
    yield Figure(
        f"Error (%) by 10-fold cross-validation on the training rows{scaled}.{framed}",
        [Panel("Cross-validation error", alt, draw, (5.6, 4.2))],
    )
    if result.best and result.tested:
        yield from _tested(result, *result.best, result.tested)


def _tested(result: Selection, C: float, gamma: float, tested: Tested) -> Iterator[Block]:
    data, (X, y, X_test, y_test) = result.data, result.split
    cv_error = percent(result.errors[CS.index(C), result.gammas.index(gamma)])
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
        ax.scatter(*X_test[tested.wrong].T, s=26, c=plots.INK, marker="x", linewidths=0.8)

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
