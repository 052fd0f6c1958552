"""Prototype classifiers, alone and boosted into committees of three."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from data import Dataset
from records import Array
from reports.context import Context, seconds
from reports.settings import QS, RUNS, Q
from reports.surface import Surface, sample

RUNS_PER_Q, FEWER_RUNS_PER_Q, SHOWN_RUNS = 100, 20, 4
SLOW_RUN_SECONDS = 0.02
Predict = Callable[[Array], Array]


@dataclass(frozen=True)
class Committees:
    data: Dataset
    means: Array
    med_errors: tuple[int, int]  # in class +1, and in class -1
    med_surface: Surface | None
    run_surfaces: list[Surface]  # of the first runs of boosted_selected
    errors: dict[str, Array]  # each run's training error, by method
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
            "qs": QS,
            "mean_error_by_q": by_q,
        }


def run(context: Context) -> Committees:
    data = context.data("clouds")
    X, y, is_plane = data.X, data.y, data.X.shape[1] == 2
    means = context.functions.fit_med(X, y)
    wrong = context.functions.med_predict(means, X) != y

    def run_errors(method: str, q: int = Q, runs: int = RUNS) -> Array:
        return np.array(
            [np.mean(_fit(context, data, method, q, run)(X) != y) for run in range(runs)]
        )

    errors, errors_by_q, run_surfaces = {"med": np.array([wrong.mean()])}, {}, []
    for method in ("boosted_med", "selected", "boosted_selected"):
        if (found := context.attempt(partial(run_errors, method))) is not None:
            errors[method] = found
    runs_per_q = _affordable_runs(context, data) if "selected" in errors else 0
    for method in ("selected", "boosted_selected"):
        if method in errors:
            errors_by_q[method] = np.array([run_errors(method, q, runs_per_q) for q in QS])
    if is_plane and "boosted_selected" in errors:
        runs = [_fit(context, data, "boosted_selected", Q, run) for run in range(SHOWN_RUNS)]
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
        errors_by_q=errors_by_q,
    )


def _affordable_runs(context: Context, data: Dataset) -> int:
    """Fewer runs for a submission that loops over the rows in Python, which would take minutes."""
    longest = partial(_fit, context, data, "selected", QS[-1], 0)
    is_slow = not context.reference and min(seconds(longest) for _ in range(3)) > SLOW_RUN_SECONDS
    return FEWER_RUNS_PER_Q if is_slow else RUNS_PER_Q


def _fit(context: Context, data: Dataset, method: str, q: int, run: int) -> Predict:
    # Two streams, because a generator that is lent to the sandbox cannot be used here meanwhile.
    subsets, pairs = context.rng(run, 1), context.rng(run, 2)
    code = context.functions

    def fit(X: Array, y: Array) -> Array:
        if method == "boosted_med":
            return code.fit_med(X, y)
        return code.fit_selected_linear(X, y, q, pairs)

    if method == "selected":
        return partial(code.med_predict, fit(data.X, data.y))
    return partial(code.committee_predict, code.boost_three(data.X, data.y, fit, subsets))
