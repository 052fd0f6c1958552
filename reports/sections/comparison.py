"""The figures and table of the comparison."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from records import Array
from reports import panels, plots
from reports.blocks import Block, Figure, Headline, Panel, Table, percent, signed_points
from reports.context import Context
from reports.experiments.comparison import FOLDS, Comparison, Interval, run

__all__ = ["NEEDS", "TITLE", "run", "show"]

TITLE = "SVM against AdaBoost"
NEEDS = ("train_svm", "adaboost")


def show(result: Comparison, context: Context) -> Iterator[Block]:
    if result.errors is not None:
        yield from _errors(result, result.errors)
    if result.views is not None:
        (C, gamma), (svm, adaboost) = result.chosen[0], result.views
        yield panels.classifiers(
            "Both classifiers of the first split, over its test rows.",
            {f"SVM, C = {C:g}, gamma = {gamma:.3g}": svm, "AdaBoost": adaboost},
            result.data,
            (result.first.X_test, result.first.y_test),
        )


def _errors(result: Comparison, errors: Array) -> Iterator[Block]:
    means, sds, gap = errors.mean(axis=0), errors.std(axis=0, ddof=1), result.difference(errors)
    interval = f"{signed_points(gap.low)} to {signed_points(gap.high)}"
    yield Headline("SVM, test error", percent(means[1]), f"training {percent(means[0])}")
    yield Headline("AdaBoost, test error", percent(means[3]), f"training {percent(means[2])}")
    yield Headline(
        "AdaBoost minus SVM", f"{signed_points(gap.mean)} points", f"95% interval {interval}"
    )
    if result.bayes_error is None:
        yield Headline("Baseline", percent(result.majority_error), "always the larger class")
    else:
        yield Headline("Bayes error", percent(result.bayes_error), "the least possible on average")

    yield Figure(
        f"{_design(result, len(errors))} In each, the features are scaled to [0, 1] and the SVM is "
        f"tuned by {FOLDS}-fold cross-validation, using the training rows alone. AdaBoost runs for "
        f"{result.rounds} rounds.",
        [
            Panel(
                "Error on each split",
                "Training and test error of both classifiers, with one line for each split.",
                partial(_draw_errors, 100 * errors, result.bayes_error),
            ),
            Panel(
                "Paired difference in test error",
                f"AdaBoost's test error minus the SVM's on each split; 95% interval {interval}.",
                partial(_draw_differences, 100 * (errors[:, 3] - errors[:, 1]), gap),
            ),
        ],
    )
    cells = [f"{percent(mean)} ± {100 * sd:.1f}" for mean, sd in zip(means, sds, strict=True)]
    yield Table(
        f"Mean ± standard deviation over the {len(errors)} splits.",
        ["Classifier", "Training error", "Test error"],
        [["SVM", *cells[:2]], ["AdaBoost", *cells[2:]]],
    )


def _design(result: Comparison, splits: int) -> str:
    sizes = f"{len(result.first.y):,} training and {len(result.first.y_test):,} test rows"
    if result.fresh_draws:
        return (
            f"Both classifiers see the same {splits} splits, each a fresh draw of {sizes} from the "
            "mixture. The draws are independent, so the interval is Student's paired t interval."
        )
    origin = ", with the test rows from the test file" * (result.data.X_test is not None)
    return (
        f"Both classifiers see the same {splits} random splits of {sizes}{origin}. The splits "
        "overlap, so the t interval is widened by Nadeau and Bengio's correction."
    )


def _draw_errors(errors: Array, bayes_error: float | None, ax: Axes) -> None:
    for start, (colour, _, marker) in zip((0, 2), panels.STYLES, strict=True):
        places, pair = [start, start + 1], errors[:, start : start + 2]
        ax.plot(places, pair.T, color=colour, alpha=0.4, linewidth=1, marker=marker, markersize=3)
        ax.plot(places, pair.mean(axis=0), color=plots.INK, marker=marker, mfc=colour, ms=8)
    ax.lines[-1].set_label("mean")
    if bayes_error is not None:
        ax.axhline(100 * bayes_error, color="grey", linestyle=":", label="Bayes error")
    names = ["SVM\ntraining", "SVM\ntest", "AdaBoost\ntraining", "AdaBoost\ntest"]
    ax.set_xticks(range(4), names)
    ax.set(xlim=(-0.4, 3.4), ylabel="error (%)")
    ax.legend(frameon=False)


def _draw_differences(differences: Array, gap: Interval, ax: Axes) -> None:
    splits = np.arange(len(differences)) + 1
    ax.axhspan(100 * gap.low, 100 * gap.high, color="#dde3ea", label="95% interval")
    ax.axhline(100 * gap.mean, color=plots.INK, label="mean")
    ax.axhline(0, color="grey", linestyle=":")
    ax.plot(splits, differences, "o", color=plots.INK)
    ax.set(xticks=splits, xlabel="split", ylabel="AdaBoost − SVM (points)")
    ax.margins(y=0.2)
    ax.legend(frameon=False, ncols=2, loc="upper center")
