"""Choosing C and gamma by 10-fold cross-validation, then testing once."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from data import Dataset
from records import Array
from reports.lab import Lab
from reports.sampling import LEAST_PER_CLASS, Scaling, Split, at_most, hold_out
from reports.settings import CS, GAMMAS, fixed_folds
from reports.surface import View, view

TUNING_ROWS = 1000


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
    gammas: list[float]
    errors: Array
    best: tuple[float, float] | None
    tested: Tested | None

    def numbers(self) -> dict[str, Any]:
        C, gamma = self.best or (None, None)
        return {
            "C": C,
            "gamma": gamma,
            "test_errors": self.tested.errors if self.tested else None,
            "n_train": len(self.split.y),
            "n_test": len(self.split.y_test),
            "Cs": CS,
            "gammas": self.gammas,
            "cv_errors": self.errors.tolist(),
        }


def run(lab: Lab) -> Selection:
    data = lab.data("mixture", LEAST_PER_CLASS)
    if data.X_test is None or data.y_test is None:
        split = hold_out(data.X, data.y, lab.rng())
    else:
        split = Split(data.X, data.y, data.X_test, data.y_test)
    # The assignment's own set stays as it is, so that the figures are those of the notebook.
    scaling = Scaling.to_unit_range(split.X) if lab.users_file else Scaling()
    X, y = at_most(TUNING_ROWS, scaling.apply(split.X), split.y, lab.rng())
    if len(y) < len(split.y):
        lab.notes.append(
            f"Tuning uses a subsample of {len(y):,} of the {len(split.y):,} training rows. The "
            "chosen SVM is then trained on all of them."
        )
    gammas, folds = _gammas(X.shape[1]) if lab.users_file else list(GAMMAS), fixed_folds(y)
    errors = np.hstack(lab.map(lambda gamma: lab.code.cv_grid(X, y, folds, CS, [gamma]), gammas))
    best = lab.attempt(lambda: lab.code.best_parameters(errors, CS, gammas))
    tested = lab.attempt(lambda: _test(lab, split, scaling, *best)) if best else None
    return Selection(data, split, lab.users_file, gammas, errors, best, tested)


def _gammas(features: int) -> list[float]:
    """The usual grid, continued downwards where many features make every distance long."""
    gammas = list(GAMMAS)
    while gammas[0] * features > 0.5:
        gammas.insert(0, float(f"{gammas[0] * GAMMAS[0] / GAMMAS[1]:.2g}"))
    return gammas


def _test(lab: Lab, split: Split, scaling: Scaling, C: float, gamma: float) -> Tested:
    # The search has been made, so a grid of its one best cell spares making it again.
    tuned = lab.code.tune_and_test(scaling.apply_to(split), fixed_folds(split.y, 2), [C], [gamma])

    def score(X: Array) -> Array:
        return lab.code.svm_scores(tuned.model, scaling.apply(X))

    return Tested(
        errors=tuned.test_errors,
        wrong=(score(split.X_test) >= 0) != (split.y_test > 0),
        support_vectors=scaling.undo(tuned.model.support_vectors),
        training_view=view(score, split.X),
        test_view=view(score, split.X_test),
    )
