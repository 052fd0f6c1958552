"""Prototype classifiers, alone and boosted into committees of three."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from data import Dataset
from records import Array
from reports.context import Context
from reports.experiments import committee_runs
from reports.experiments.committee_runs import Method, fitted
from reports.sampling import can_hold_out
from reports.settings import QS, REPEATS, RUNS, Q, fixed_folds
from reports.surface import Surface, sample

METHODS = ("med", "boosted_med", "selected", "boosted_selected")
SHOWN_RUNS = 4
RUNS_PER_Q = {"reference": 100, "submission": 40, "slow submission": 20}
SLOW_RUN_SECONDS = 0.02


@dataclass(frozen=True)
class Committees:
    data: Dataset
    means: Array
    med_errors: tuple[int, int]  # in class +1, and in class -1
    med_surface: Surface | None
    run_surfaces: list[Surface]  # of the first runs of boosted_selected
    errors: dict[str, Array]  # each run's training error, by method
    held_out: dict[str, Array]  # each repeat's 10-fold error, by method; empty for a tiny file
    errors_by_q: dict[str, Array]  # a row of runs for each of QS, by method

    def numbers(self) -> dict[str, Any]:
        by_q = {method: e.mean(axis=1).tolist() for method, e in self.errors_by_q.items()}
        return {
            "n": len(self.data.y),
            "med_errors": sum(self.med_errors),
            "med_errors_by_class": self.med_errors,
            "means": self.means.tolist(),
            "mean_error": {method: errors.mean() for method, errors in self.errors.items()},
            "sd_error": {method: errors.std() for method, errors in self.errors.items()},
            "held_out_error": {method: errors.mean() for method, errors in self.held_out.items()},
            "qs": QS,
            "mean_error_by_q": by_q,
        }


def run(context: Context) -> Committees:
    data = context.data("clouds")
    X, y, is_plane = data.X, data.y, data.X.shape[1] == 2
    means = context.functions.fit_med(X, y)
    wrong = context.functions.med_predict(means, X) != y

    errors, held_out, errors_by_q, run_surfaces = {}, {}, {}, []
    for method in METHODS:
        if (found := context.attempt(partial(_training_errors, context, data, method))) is not None:
            errors[method] = found
            if can_hold_out(y):
                held_out[method] = _held_out_errors(context, data, method)
    count = _affordable_runs(context, data) if "selected" in errors else 0
    for method in ("selected", "boosted_selected"):
        if method in errors:
            errors_by_q[method] = np.array(
                [
                    errors[method][:count]
                    if q == Q and count <= RUNS
                    else _training_errors(context, data, method, q, count)
                    for q in QS
                ]
            )
    if is_plane and "boosted_selected" in errors:
        shown = Method("boosted_selected", Q, context.seed)
        runs = [fitted(context.functions, shown, X, y, run) for run in range(SHOWN_RUNS)]
        run_surfaces = [sample(predict, X, steps=200) for predict in runs]
    return Committees(
        data=data,
        means=means,
        med_errors=(int(wrong[y > 0].sum()), int(wrong[y < 0].sum())),
        med_surface=sample(partial(context.functions.med_predict, means), X, 200)
        if is_plane
        else None,
        run_surfaces=run_surfaces,
        errors=errors,
        held_out=held_out,
        errors_by_q=errors_by_q,
    )


def _training_errors(
    context: Context, data: Dataset, name: str, q: int = Q, runs: int = RUNS
) -> Array:
    numbers = list(range(1 if name == "med" else runs))
    method = Method(name, q, context.seed)
    return context.many(committee_runs.training_errors, numbers, method, data.X, data.y)


def _held_out_errors(context: Context, data: Dataset, name: str) -> Array:
    """Every method meets the same folds, which are dealt afresh for each repeat."""
    repeats = [
        (RUNS + 10 * repeat, fixed_folds(data.y, seed=context.seed * REPEATS + repeat))
        for repeat in range(REPEATS)
    ]
    method = Method(name, Q, context.seed)
    return context.many(committee_runs.held_out_errors, repeats, method, data.X, data.y)


def _affordable_runs(context: Context, data: Dataset) -> int:
    """Fewer runs for a submission, and fewer still if it loops over the rows in Python."""
    if context.reference:
        return RUNS_PER_Q["reference"]
    arguments = data.X, data.y, QS[-1], context.rng()
    seconds = min(context.functions.seconds("fit_selected_linear", *arguments) for _ in range(3))
    return RUNS_PER_Q["slow submission" if seconds > SLOW_RUN_SECONDS else "submission"]
