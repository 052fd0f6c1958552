"""What gamma does to an SVM with C = 1."""

from dataclasses import dataclass
from typing import Any

from data import Dataset
from reports.context import Context
from reports.sampling import can_hold_out, count_errors, without
from reports.settings import SWEEP_GAMMAS, fixed_folds
from reports.surface import View, view

SHOWCASE_GAMMA = 100
MOST_ROWS_HELD_OUT = 2000


@dataclass(frozen=True)
class Kernel:
    showcase: Dataset
    showcase_view: View
    data: Dataset
    views: list[View]  # like the lists below, one for each of SWEEP_GAMMAS
    support_vectors: list[int]
    correct: list[int] | None
    held_out_errors: list[float] | None

    def numbers(self) -> dict[str, Any]:
        return {
            "gammas": SWEEP_GAMMAS,
            "n": len(self.data.y),
            "correct": self.correct,
            "support_vectors": self.support_vectors,
            "held_out_errors": self.held_out_errors,
        }


def run(context: Context) -> Kernel:
    code, showcase, data = context.functions, context.data("ribbon"), context.data("sweep")
    X, y = data.X, data.y

    def fitted(data: Dataset, gamma: float) -> tuple[View, int]:
        model = code.train_svm(data.X, data.y, 1.0, gamma)
        return view(lambda X: code.svm_scores(model, X), data.X), len(model.coefficients)

    def count_correct() -> list[int]:
        return [round(accuracy * len(y)) for accuracy in code.gamma_sweep(X, y, SWEEP_GAMMAS)]

    views, counts = zip(*context.map(lambda gamma: fitted(data, gamma), SWEEP_GAMMAS), strict=True)
    is_held_out = can_hold_out(y) and len(y) <= MOST_ROWS_HELD_OUT
    return Kernel(
        showcase=showcase,
        showcase_view=fitted(showcase, SHOWCASE_GAMMA)[0],
        data=data,
        views=list(views),
        support_vectors=list(counts),
        correct=context.attempt(count_correct),
        held_out_errors=held_out_errors(context, data) if is_held_out else None,
    )


def held_out_errors(context: Context, data: Dataset) -> list[float]:
    """The 10-fold error at each gamma. It needs part 1 alone, which may be set without part 2."""

    def error(gamma: float) -> float:
        wrong = 0
        for fold in fixed_folds(data.y):
            X, y, X_test, y_test = without(fold, data.X, data.y)
            model = context.functions.train_svm(X, y, 1.0, gamma)
            wrong += int(count_errors(context.functions.svm_scores(model, X_test), y_test))
        return wrong / len(data.y)

    return context.map(error, SWEEP_GAMMAS)
