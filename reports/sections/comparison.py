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
from reports.panels import TEST, TRAINING

__all__ = ["TITLE", "run", "show"]

TITLE = "SVM against AdaBoost"


def show(result: Comparison, context: Context) -> Iterator[Block]:
    if result.rates:
        yield from _headlines(result)
        yield _charts(result)
        yield _table(result)
    if result.views is not None:
        C, gamma, tuned_rounds = result.chosen[0]
        titles = [
            f"SVM, C = {C:g}, gamma = {gamma:.3g}",
            f"AdaBoost, tuned: {tuned_rounds} rounds",
            f"AdaBoost, {result.rounds} rounds",
        ]
        yield panels.classifiers(
            f"The classifiers of the first split, over {len(result.shown[1]):,} of its test rows.",
            dict(zip(titles, result.views, strict=True)),
            result.data,
            result.shown,
        )


def _headlines(result: Comparison) -> Iterator[Headline]:
    mean, gap = result.mean, result.interval("adaboost_tuned_test")
    yield Headline("Tuned SVM, test", percent(mean.svm_test), f"training {percent(mean.svm_train)}")
    yield Headline(
        "Tuned AdaBoost, test",
        percent(mean.adaboost_tuned_test),
        f"training {percent(mean.adaboost_tuned_train)}",
    )
    yield Headline("Difference, in points", signed_points(gap.mean), f"95%: {_ends(gap)}")
    yield Headline(
        f"{result.rounds} rounds, test",
        percent(mean.adaboost_test),
        f"training {percent(mean.adaboost_train)}",
    )
    if result.bayes_error is None:
        yield Headline("Baseline", percent(result.majority_error), "always the larger class")
    else:
        yield Headline("Bayes error", percent(result.bayes_error), "the least possible")


def _ends(gap: Interval) -> str:
    return f"{signed_points(gap.low)} to {signed_points(gap.high)}"


def _charts(result: Comparison) -> Figure:
    gap = result.interval("adaboost_tuned_test")
    return Figure(
        f"{_design(result, len(result.rates))} In each, the features are scaled to [0, 1], and the "
        f"same {FOLDS} folds of the training rows choose the SVM's C and gamma and AdaBoost's "
        f"number of rounds (median {result.median_rounds:g}).",
        [
            Panel(
                "Error on each split",
                "Training and test error of the three classifiers, with a line for each split.",
                partial(_draw_errors, result),
            ),
            Panel(
                "Paired difference in test error",
                f"Tuned AdaBoost's test error minus the SVM's; 95% interval {_ends(gap)}.",
                partial(_draw_differences, 100 * result.differences("adaboost_tuned_test"), gap),
            ),
        ],
    )


def _table(result: Comparison) -> Table:
    cells = [
        f"{percent(mean)} ± {100 * sd:.1f}" for mean, sd in zip(result.mean, result.sd, strict=True)
    ]
    tuned, full = (
        f"{signed_points(gap.mean)} ({_ends(gap)})"
        for gap in map(result.interval, ("adaboost_tuned_test", "adaboost_test"))
    )
    return Table(
        f"Mean ± standard deviation over the {len(result.rates)} splits. A difference is in "
        "points, with its 95% interval.",
        ["Classifier", "Training error", "Test error", "Test error minus the SVM's"],
        [
            ["SVM, tuned", *cells[:2], ""],
            ["AdaBoost, tuned", *cells[2:4], tuned],
            [f"AdaBoost, {result.rounds} rounds", *cells[4:], full],
        ],
    )


def _design(result: Comparison, splits: int) -> str:
    sizes = f"{len(result.first.y):,} training and {len(result.first.y_test):,} test rows"
    if result.fresh_draws:
        return (
            f"The classifiers see the same {splits} splits, each a fresh draw of {sizes} from the "
            "mixture. The draws are independent, so the interval is Student's paired t interval."
        )
    origin = ", with the test rows from the test file" * (result.data.X_test is not None)
    return (
        f"The classifiers see the same {splits} random splits of {sizes}{origin}. The splits "
        "overlap, so the t interval is widened by Nadeau and Bengio's correction."
    )


def _draw_errors(result: Comparison, ax: Axes) -> None:
    errors = 100 * np.reshape(result.rates, (-1, 3, 2))  # split, classifier, training or test
    for place in range(3):
        places, pairs = [place - 0.25, place + 0.25], errors[:, place]
        ax.plot(places, pairs.T, color=plots.GREY, alpha=0.35, linewidth=0.8)
        ax.plot(places, pairs.mean(axis=0), color=plots.INK, label="mean" if place == 0 else None)
    for side, (name, style) in enumerate({"training": TRAINING, "test": TEST}.items()):
        across = np.tile(np.arange(3) + side / 2 - 0.25, len(errors))
        ax.plot(
            across, errors[..., side].ravel(), style.marker, color=style.colour, ms=3.5, label=name
        )
    if result.bayes_error is not None:
        ax.axhline(100 * result.bayes_error, color=plots.GREY, linestyle=":", label="Bayes error")
    ax.set_xticks(
        range(3), ["SVM,\ntuned", "AdaBoost,\ntuned", f"AdaBoost,\n{result.rounds} rounds"]
    )
    ax.set(xlim=(-0.5, 2.5), ylabel="error (%)")
    ax.margins(y=0.22)
    ax.legend(
        frameon=False,
        ncols=4,
        loc="upper center",
        columnspacing=0.8,
        handlelength=1.2,
        handletextpad=0.3,
    )


def _draw_differences(differences: Array, gap: Interval, ax: Axes) -> None:
    splits = np.arange(len(differences)) + 1
    ax.axhspan(100 * gap.low, 100 * gap.high, color="#dde3ea", label="95% interval")
    ax.axhline(100 * gap.mean, color=plots.INK, label="mean")
    ax.axhline(0, color="grey", linestyle=":")
    ax.plot(splits, differences, "o", color=plots.INK)
    ax.set(xticks=splits, xlabel="split", ylabel="tuned AdaBoost − SVM (points)")
    ax.margins(y=0.2)
    ax.legend(frameon=False, ncols=2, loc="upper center")
