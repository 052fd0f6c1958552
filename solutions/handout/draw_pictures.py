"""Remake the handout's pictures. From the assignment's folder:

    python -m solutions.handout.draw_pictures

They are committed, so that a build is the same with any matplotlib. They use toy data of their own,
and show no error rates, so that they answer none of the written questions.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.datasets import make_blobs, make_circles, make_moons

from boosting import adaboost, loss_curves, staged_scores
from committee import boost_three
from cross_validation import best_parameters, cv_grid, make_folds
from kernel_svm import svm_scores, train_svm
from med import fit_med, fit_selected_linear
from records import Array, Ensemble, Stump
from reports import plots
from reports.surface import sample
from stumps import best_stump_naive, stump_predict


def signed(X: Array, labels: Array) -> tuple[Array, Array]:
    return X, 2 * labels - 1


def arcs(noise: float = 0.12) -> tuple[Array, Array]:
    return signed(*make_moons(120, noise=noise, random_state=3))


def blobs(n: int, spread: float) -> tuple[Array, Array]:
    return signed(*make_blobs(n, centers=[(0, 0), (2, 1.2)], cluster_std=spread, random_state=4))


def vote(ensemble: Ensemble, rounds: int) -> Callable[[Array], Array]:
    return lambda points: staged_scores(ensemble, points)[rounds - 1]


def panels(figure: Figure, count: int) -> list[Axes]:
    return [figure.add_subplot(1, count, k + 1) for k in range(count)]


def plain(ax: Axes) -> None:
    ax.set(xticks=[], yticks=[], xlabel="", ylabel="", aspect="equal")


def kernel(figure: Figure) -> None:
    X, y = arcs()
    model = train_svm(X, y, 10, 1.5)
    figure.set_size_inches(5.6, 4)
    score, (ax,) = partial(svm_scores, model), panels(figure, 1)
    plots.boundary(score, X, y, filled=True, support_vectors=model.support_vectors, ax=ax)


def selection(figure: Figure) -> None:
    left, right = panels(figure, 2)
    for k, fold in enumerate(make_folds(23, 5, np.random.default_rng(0)), 1):
        left.scatter(range(23), [k] * 23, c="#d9dee6", marker="s")
        left.scatter(fold, [k] * len(fold), c=plots.BLUE, marker="s")
    left.set(xlabel="row", ylabel="fold", yticks=range(1, 6), title="held out (dark)")
    X, y = arcs(noise=0.25)
    Cs, gammas = (0.1, 1, 10, 100), (0.03, 0.1, 0.3, 1, 3, 10)
    errors = cv_grid(X, y, make_folds(len(y), 5, np.random.default_rng(0)), Cs, gammas)
    plots.heat_map(errors, Cs, gammas, best=best_parameters(errors, Cs, gammas), ax=right)


def stumps(figure: Figure) -> None:
    left, right = panels(figure, 2)
    X, y = blobs(24, 1.5)
    w = np.random.default_rng(1).dirichlet(np.full(len(y), 2.0))
    best, error = best_stump_naive(X, y, w)
    for label, colour, marker in ((1, plots.BLUE, "o"), (-1, plots.ORANGE, "^")):
        rows = y == label
        left.scatter(X[rows, 0], X[rows, 1], s=1500 * w[rows], c=colour, marker=marker)
    (left.axhline if best.dimension else left.axvline)(best.threshold, color=plots.INK)
    left.set(xlabel="feature 1", ylabel="feature 2", title="the best stump")
    thresholds = np.sort(X[:, best.dimension])
    for polarity, colour, line in ((1, plots.GREEN, "-"), (-1, plots.PURPLE, "--")):
        errors = [
            w @ (stump_predict(Stump(best.dimension, t, polarity), X) != y) for t in thresholds
        ]
        right.step(thresholds, errors, line, color=colour, label=f"polarity {polarity:+}")
    right.plot(best.threshold, error, "o", color=plots.INK)
    right.set(xlabel=f"threshold on feature {best.dimension + 1}", ylabel="weighted error")
    right.set_ylim(0, 1)
    right.legend(frameon=False, loc="upper right")


def boosting(figure: Figure) -> None:
    X, y = signed(*make_circles(140, noise=0.13, factor=0.35, random_state=0))
    ensemble = adaboost(X, y, 30)
    figure.set_size_inches(7.4, 2.6)
    *axes, last = panels(figure, 3)
    for rounds, ax in zip((1, 30), axes, strict=True):
        title = f"after round {rounds}"
        plots.boundary(vote(ensemble, rounds), X, y, filled=True, title=title, key=False, ax=ax)
        plain(ax)
    loss, errors = loss_curves(staged_scores(ensemble, X), y)
    last.plot(range(1, 31), loss, color=plots.GREEN, label="loss")
    last.plot(range(1, 31), errors, "--", color=plots.PURPLE, label="errors")
    last.set_xlabel("round")
    last.legend(frameon=False)


def prototypes(figure: Figure) -> None:
    X, y = blobs(60, 0.6)
    pair = fit_selected_linear(X, y, 3, np.random.default_rng(2))
    choices = {"MED: the class means": fit_med(X, y), "selected-linear: two rows": pair}
    for (title, chosen), ax in zip(choices.items(), panels(figure, 2), strict=True):
        plots.boundary(bisector(chosen), X, y, title=title, key=False, ax=ax)
        ax.plot(*chosen.T, "*:", color=plots.INK, markersize=14, markerfacecolor="white")
        plain(ax)


def bisector(pair: Array) -> Callable[[Array], Array]:
    """A smooth score with the boundary of med_predict, whose labels would draw a jagged line."""
    return lambda points: (points - pair.mean(axis=0)) @ (pair[0] - pair[1])


def committee(figure: Figure) -> None:
    X, y = blobs(120, 1.0)
    rng = np.random.default_rng(23)
    members, subsets = boost_three(X, y, partial(fit_selected_linear, q=4, rng=rng), rng)
    figure.set_size_inches(7.4, 2.8)
    titles = ("D1, and h1", "D2, and h2 (bold)", "D3")
    for k, ax in enumerate(panels(figure, 3)):
        ax.scatter(X[:, 0], X[:, 1], s=8, c="#c9cfd9", linewidths=0)
        plots.points(X[subsets[k]], y[subsets[k]], ax=ax)
        for m, member in enumerate(members[: min(k + 1, 2)]):
            plots.outline(sample(bisector(member), X), 0, ax, width=0.9 + 1.1 * m)
        ax.set_title(titles[k])
        plain(ax)


def comparison(figure: Figure) -> None:
    X, y = arcs()
    figure.set_size_inches(7.4, 2.7)
    svm: Callable[[Array], Array] = partial(svm_scores, train_svm(X, y, 10, 1.5))
    scores = {"SVM": svm, "AdaBoost": vote(adaboost(X, y, 30), 30)}
    for (title, score), ax in zip(scores.items(), panels(figure, 2), strict=True):
        plots.boundary(score, X, y, filled=True, title=title, key=False, ax=ax)
        plain(ax)


if __name__ == "__main__":
    for draw in (kernel, selection, stumps, boosting, prototypes, committee, comparison):
        canvas = Figure(figsize=(7.4, 3.1), layout="constrained")
        draw(canvas)
        path = Path(__file__).parent / "pictures" / f"{draw.__name__}.png"
        canvas.savefig(path, dpi=110, metadata={"Software": None})
        print(path)
