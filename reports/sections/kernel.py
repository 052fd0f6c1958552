"""The figures and table on gamma."""

from collections.abc import Iterator

from reports import panels, plots
from reports.blocks import Block, Table, percent
from reports.context import Context
from reports.experiments.kernel import SHOWCASE_GAMMA, Kernel, run
from reports.settings import SWEEP_GAMMAS

__all__ = ["TITLE", "run", "show"]

TITLE = "The RBF kernel"


def show(result: Kernel, context: Context) -> Iterator[Block]:
    data, size = result.showcase, panels.MEDIUM
    pictures = [panels.rows_alone(data, size)]
    titles = {"The boundary": False, "The decision value": True}
    for title in titles if data.X.shape[1] == 2 else ["The decision value"]:
        view = result.showcase_view
        pictures.append(panels.classifier(title, view, data, data.X, data.y, titles[title], size))
    caption = f"An SVM with C = 1 and gamma = {SHOWCASE_GAMMA} on {data.name}, unscaled."
    yield panels.keyed(caption, pictures, data, scale=plots.SCORES)

    n = len(result.data.y)
    names = [f"gamma = {gamma}" for gamma in SWEEP_GAMMAS]
    columns = {"gamma": list(map(str, SWEEP_GAMMAS))}
    if result.correct:
        columns[f"Rows right, of {n:,}"] = [f"{correct:,}" for correct in result.correct]
        accuracies = columns["Training accuracy"] = [percent(c / n) for c in result.correct]
        names = [f"{name}: {share}" for name, share in zip(names, accuracies, strict=True)]
    if result.held_out_errors:
        columns["Held-out accuracy"] = [percent(1 - error) for error in result.held_out_errors]
    columns["Support vectors"] = [f"{count:,}" for count in result.support_vectors]
    yield panels.classifiers(
        f"Four SVMs with C = 1 on {result.data.name}, with their training rows and accuracy.",
        dict(zip(names, result.views, strict=True)),
        result.data,
    )
    held_out = " Held-out accuracy is by 10-fold cross-validation." * bool(result.held_out_errors)
    rows = list(zip(*columns.values(), strict=True))
    yield Table(f"The same four SVMs.{held_out}", list(columns), rows)
