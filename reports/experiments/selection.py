"""Choosing C and gamma by 10-fold cross-validation, then testing once."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from data import Dataset
from records import Array
from reports.context import Context
from reports.facade import Grid
from reports.sampling import LEAST_PER_CLASS, Scaling, Split, at_most, hold_out
from reports.settings import CS, GAMMAS, fixed_folds
from reports.surface import View, view

TUNING_ROWS, REFINING_ROWS = 1000, 3500


class Search(NamedTuple):
    rows: int
    folds: int
    Cs: Grid
    gammas: Grid
    errors: Array
    best: tuple[float, float] | None


class Tested(NamedTuple):
    errors: int
    wrong: Array  # for each test row
    support_vectors: Array  # in the file's own units
    training_view: View
    test_view: View


@dataclass(frozen=True)
class Selection:
    data: Dataset
    split: Split
    scaled: bool
    searches: list[Search]  # the whole grid, then for a big file a closer look; the last decides
    tested: Tested | None

    def numbers(self) -> dict[str, Any]:
        C, gamma = self.searches[-1].best or (None, None)
        return {
            "C": C,
            "gamma": gamma,
            "test_errors": self.tested.errors if self.tested else None,
            "n_train": len(self.split.y),
            "n_test": len(self.split.y_test),
            "searches": [{**s._asdict(), "errors": s.errors.tolist()} for s in self.searches],
        }


def run(context: Context) -> Selection:
    data = context.data("mixture", LEAST_PER_CLASS)
    split = training_and_test(context, data)
    # The assignment's own set stays as it is, so that the figures are those of the notebook.
    scaling = Scaling.to_unit_range(split.X) if context.users_file else Scaling()

    def search(rows: int, Cs: Grid, gammas: Grid) -> Search:
        X, y = at_most(rows, scaling.apply(split.X), split.y, context.rng())
        folds = fixed_folds(y)
        errors = np.hstack(
            context.map(lambda g: context.functions.cv_grid(X, y, folds, Cs, [g]), gammas)
        )
        best = context.attempt(lambda: context.functions.best_parameters(errors, Cs, gammas))
        return Search(len(y), len(folds), Cs, gammas, errors, best)

    gammas = _gammas(split.X.shape[1]) if context.users_file else GAMMAS
    searches = [first := search(TUNING_ROWS, CS, gammas)]
    if first.best and first.rows < len(split.y):
        # Few rows favour too smooth a model, so more rows decide among the best cell's neighbours.
        nearby = _around(first.best[0], CS), _around(first.best[1], gammas)
        searches.append(search(REFINING_ROWS, *nearby))
        context.notes.append(
            f"The whole grid is searched on a subsample of {first.rows:,} of the {len(split.y):,} "
            f"training rows, and the cells round its best one again on {searches[-1].rows:,}."
        )
    best = searches[-1].best
    tested = context.attempt(lambda: _test(context, split, scaling, *best)) if best else None
    return Selection(data, split, context.users_file, searches, tested)


def _around(value: float, grid: Grid) -> Grid:
    return grid[max(grid.index(value) - 2, 0) : grid.index(value) + 3]


def training_and_test(context: Context, data: Dataset) -> Split:
    if data.X_test is not None and data.y_test is not None:
        return Split(data.X, data.y, data.X_test, data.y_test)
    if context.users_file:
        return hold_out(data.X, data.y, context.rng())
    training, test = fixed_folds(data.y, 2)  # the halves of the notebook
    return Split(data.X[training], data.y[training], data.X[test], data.y[test])


def _gammas(features: int) -> list[float]:
    """The usual grid, continued downwards where many features make every distance long."""
    gammas = list(GAMMAS)
    while gammas[0] * features > 0.5:
        gammas.insert(0, float(f"{gammas[0] * GAMMAS[0] / GAMMAS[1]:.2g}"))
    return gammas


def _test(context: Context, split: Split, scaling: Scaling, C: float, gamma: float) -> Tested:
    # The search has been made, so a grid of its one best cell spares making it again.
    tuned = context.functions.tune_and_test(
        scaling.apply_to(split), fixed_folds(split.y, 2), [C], [gamma]
    )

    def score(X: Array) -> Array:
        return context.functions.svm_scores(tuned.model, scaling.apply(X))

    return Tested(
        errors=tuned.test_errors,
        wrong=(score(split.X_test) >= 0) != (split.y_test > 0),
        support_vectors=scaling.undo(tuned.model.support_vectors),
        training_view=view(score, split.X),
        test_view=view(score, split.X_test),
    )
