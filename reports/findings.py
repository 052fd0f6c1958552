"""What the model answers quote, and what they claim. For staff only: this file is not handed out.

A question names one of these functions as its `findings`. The function receives the question's data
set, and returns figures, as text, and claims, as True or False. `marginkit build` writes the
figures into solutions/answers.md, and lists each sentence there whose claim is false.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from data import Dataset, generate, mixture
from marginkit.assignment.layout import open_assignment
from reports import settings
from reports.context import Context
from reports.experiments import committee, comparison, kernel, selection
from reports.facade import TaskFunctions

Findings = dict[str, str | bool]
_committees: dict[int, committee.Committees] = {}  # four questions share each run


def overfitting(data: Dataset) -> Findings:
    context = _context(data)
    training = 1 - context.functions.gamma_sweep(data.X, data.y, settings.SWEEP_GAMMAS)
    held_out = kernel.held_out_errors(context, data)
    return {
        "training": _percents(training),
        "held_out": _percents(held_out),
        "shipped": np.array_equal(data.X, generate.sweep()[0]),
        "overfits": bool(training[-1] < training[0] and held_out[-1] > held_out[0] + 0.01),
    }


def committees(data: Dataset) -> Findings:
    if id(data) not in _committees:
        _committees[id(data)] = committee.run(_context(data))
    result = _committees[id(data)]
    mean = {method: runs.mean() for method, runs in result.errors.items()}
    sd = {method: runs.std() for method, runs in result.errors.items()}
    held_out = {method: repeats.mean() for method, repeats in result.held_out.items()}
    by_q = result.errors_by_q["boosted_selected"].mean(axis=1)
    at_usual_q = by_q[settings.QS.index(settings.Q)]
    early_gain, late_gain = by_q[0] - at_usual_q, at_usual_q - by_q[-1]
    others = [held_out[method] for method in held_out if method != "boosted_selected"]
    return {
        **{method: _percents([mean[method]]) for method in mean},
        **{f"{method}_sd": _percents([sd[method]]) for method in sd},
        "training": _percents(mean.values()),
        "held_out": _percents(held_out.values()),
        "least": _percents([result.errors["boosted_selected"].min()]),
        "most": _percents([result.errors["boosted_selected"].max()]),
        "by_q": _percents(by_q),
        "shipped": np.array_equal(data.X, generate.clouds()[0]),
        "small_gain": bool(abs(mean["med"] - mean["boosted_med"]) < 0.02),
        "varies": bool(sd["boosted_selected"] > 0.02),
        "levels_off": bool(early_gain > 0.02 and late_gain < early_gain / 2),
        "pairs_win": bool(held_out["boosted_selected"] + 0.01 < min(others)),
        "least_repeatable": bool(sd["boosted_selected"] == max(sd.values())),
    }


def head_to_head(data: Dataset) -> Findings:
    """As in the notebook's part 7."""
    context = _context(data)
    split = selection.training_and_test(context, data)
    folds = settings.fixed_folds(split.y, settings.SHARED_FOLDS)
    grid = settings.COARSE_CS, settings.COARSE_GAMMAS
    errors = context.functions.cv_grid(split.X, split.y, folds, *grid)
    rounds = comparison.tune_rounds(context, split.X, split.y, folds, settings.MOST_TUNED_ROUNDS)
    chosen = comparison.Settings(*context.functions.best_parameters(errors, *grid), rounds)
    rates = comparison.measure(context, split, chosen, settings.ROUNDS)
    standard_error = np.sqrt(rates.svm_test * (1 - rates.svm_test) / len(split.y_test))
    return {
        **{name: _percents([rate]) for name, rate in rates._asdict().items()},
        "rounds": str(rounds),
        "standard_error": _percents([standard_error]),
        "overfits": bool(
            rates.adaboost_train < rates.adaboost_tuned_train
            and rates.adaboost_test > rates.adaboost_tuned_test
        ),
        "close": bool(abs(rates.adaboost_tuned_test - rates.svm_test) < 2 * standard_error),
    }


def posterior_drift(data: Dataset) -> Findings:
    """As in the notebook's part 4, where the test labels stand in for an unknown posterior."""
    context = _context(data)
    X, y, X_test, y_test = selection.training_and_test(context, data)
    ensemble = context.functions.adaboost(X, y, settings.ROUNDS)
    beliefs = context.functions.posterior(context.functions.staged_scores(ensemble, X_test))
    truth = mixture.true_posterior(X_test) if mixture.is_training_set(X) else y_test > 0
    distance = np.sqrt(np.mean((beliefs - truth) ** 2, axis=1))
    shown = [distance[min(rounds, len(distance)) - 1] for rounds in settings.SHOWN_ROUNDS]
    return {
        "distances": ", ".join(f"{value:.2f}" for value in shown),
        "drifts": bool(1.05 * distance.min() < min(distance[0], distance[-1])),
    }


def _context(data: Dataset) -> Context:
    assignment = open_assignment(Path(__file__).parents[1])
    functions = TaskFunctions(assignment.import_functions(), assignment.manifest.tasks)
    return Context(functions, lambda name: data, reference=True)


def _percents(rates: Iterable[float]) -> str:
    return ", ".join(f"{100 * rate:.1f}" for rate in rates)
