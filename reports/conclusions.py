"""The staff's conclusions, built from the numbers. They answer the written questions.

Students never receive this file. Each function is named after its section, and its first sentence
is the section's verdict.
"""

import numpy as np

from reports.blocks import percent
from reports.experiments.adaboost import Boosting
from reports.experiments.committee import Committees
from reports.experiments.comparison import Comparison
from reports.experiments.kernel import Kernel
from reports.experiments.selection import Selection
from reports.sections.committee import NAMES
from reports.settings import CS, QS, SWEEP_GAMMAS, Q


def comparison(result: Comparison) -> list[str]:
    if not result.rates:
        return []
    mean, gap = result.mean, result.interval("adaboost_tuned_test")
    if gap.low > 0:
        verdict = f"With both tuned, the SVM generalises better, by {_points(gap.mean)}."
    elif gap.high < 0:
        verdict = f"With both tuned, AdaBoost generalises better, by {_points(gap.mean)}."
    else:
        verdict = "With both tuned, the difference is too uncertain to name a winner."
    differences = result.differences("adaboost_tuned_test")
    sentences = [
        verdict,
        f"The SVM has the lower test error on {(differences > 0).sum()} of the {len(differences)} "
        f"splits, and AdaBoost on {(differences < 0).sum()}.",
    ]
    if min(mean.svm_test, mean.adaboost_tuned_test) >= result.majority_error:
        return [*sentences, "Neither does better than always naming the larger class."]
    more_rounds = (
        f"Left to run for {result.rounds} rounds, AdaBoost's training error goes from "
        f"{percent(mean.adaboost_tuned_train)} to {percent(mean.adaboost_train)}, and its test "
        f"error from {percent(mean.adaboost_tuned_test)} to {percent(mean.adaboost_test)}"
    )
    cost = result.interval("adaboost_test", less="adaboost_tuned_test")
    if cost.mean > 0 and mean.adaboost_train < mean.adaboost_tuned_train:
        doubt = "" if cost.low > 0 else ", though these splits leave its cost uncertain"
        return [*sentences, f"{more_rounds}. That is overfitting{doubt}."]
    return [*sentences, f"{more_rounds}."]


def kernel(result: Kernel) -> list[str]:
    if not result.correct:
        return []
    n, held_out, last = len(result.data.y), result.held_out_errors, SWEEP_GAMMAS[-1]
    fit = (
        f"From gamma = {SWEEP_GAMMAS[0]} to {last}, training accuracy goes from "
        f"{percent(result.correct[0] / n)} to {percent(result.correct[-1] / n)}, and the support "
        f"vectors from {result.support_vectors[0]:,} to {result.support_vectors[-1]:,}."
    )
    if result.support_vectors[0] > 0.95 * n and result.correct[0] > 0.95 * n:
        return [
            "At this data's scale, even the least gamma memorises the rows.",
            fit,
            "The rows lie far apart beside the kernel's width: scale the features first.",
        ]
    if not held_out:
        return ["Training accuracy alone cannot choose gamma.", fit]
    best = int(np.argmin(held_out))
    peak = f"Held-out accuracy is highest at gamma = {SWEEP_GAMMAS[best]}"
    if held_out[-1] - held_out[best] < 0.01 or result.correct[-1] < result.correct[best]:
        return [f"{peak}: {percent(1 - held_out[best])}.", fit]
    return [
        "A narrow kernel memorises the training rows.",
        fit,
        f"{peak} ({percent(1 - held_out[best])}) and falls to {percent(1 - held_out[-1])} at "
        f"{last}, where each row sways only its own neighbourhood.",
    ]


def selection(result: Selection) -> list[str]:
    grid, best = result.searches[0], result.searches[-1].best
    if not (best and result.tested):
        return []
    (C, gamma), least, n = best, grid.errors.min(), len(result.split.y_test)
    rate = result.tested.errors / n
    standard_error = np.sqrt(rate * (1 - rate) / n)
    close = int((grid.errors <= least + 0.01 + 1e-9).sum())
    edge = C in (CS[0], CS[-1]) or gamma in (grid.gammas[0], grid.gammas[-1])
    return [
        f"The tuned SVM gets {percent(1 - rate)} of the test rows right.",
        f"The grid's errors run from {percent(least)} to {percent(grid.errors.max())}, with "
        f"{close} of its {grid.errors.size} cells within one point of the best"
        + (", which lies on the grid's edge." if edge else "."),
        f"The least of many noisy estimates tends to flatter, so the figure to quote is the test "
        f"error: {percent(rate)}, with a standard error of {_points(standard_error)}.",
    ]


def adaboost(result: Boosting) -> list[str]:
    if not result.curves:
        return []
    loss, errors, test_errors = result.curves
    sentences = [
        f"By round {len(loss)} the loss has gone from {loss[0]:.4g} to {loss[-1]:.4g}, and the "
        f"training errors from {errors[0]:,} to {errors[-1]:,}."
    ]
    if result.posteriors:
        distance = result.posteriors.distance
        if distance[-1] > 1.1 * distance.min():
            return [
                "The loss falls on, but the posterior drifts away.",
                *sentences,
                f"The estimate is nearest the truth at round {distance.argmin() + 1} (RMSE "
                f"{distance.min():.2f}) and drifts to {distance[-1]:.2f}: the loss is measured on "
                "the training rows, and later rounds lower it by growing sure of their noise.",
            ]
    if test_errors is not None:
        sentences.append(
            f"The test errors are fewest at round {test_errors.argmin() + 1} "
            f"({test_errors.min():,}), and end at {test_errors[-1]:,}."
        )
    if (errors <= loss + 1e-9).all():
        return ["The loss bounds the training errors in every round.", *sentences]
    return ["The loss fails to bound the training errors, so the code has a mistake.", *sentences]


def committee(result: Committees) -> list[str]:
    if len(result.errors) < len(NAMES):
        return []
    rows, measured = (
        ("held-out", result.held_out) if result.held_out else ("the training", result.errors)
    )
    mean = {method: float(errors.mean()) for method, errors in measured.items()}
    best = min(mean, key=lambda method: mean[method])
    med_gain, pair_gain = (
        mean[method] - mean[f"boosted_{method}"] for method in ("med", "selected")
    )
    reason = (
        ": the means of any subset lie near the same places, so the three members mostly agree, "
        "while selected pairs differ enough to correct each other"
        if pair_gain > max(2 * abs(med_gain), 0.02) and abs(med_gain) < 0.03
        else ""
    )
    by_q = result.errors_by_q["boosted_selected"].mean(axis=1)
    enough = next(q for q, error in zip(QS, by_q, strict=True) if error <= by_q.min() + 0.01)
    return [
        f"On {rows} rows, {NAMES[best]} does best.",
        f"Boosting takes MED from {percent(mean['med'])} to {percent(mean['boosted_med'])}, and "
        f"selected-linear from {percent(mean['selected'])} to "
        f"{percent(mean['boosted_selected'])}{reason}.",
        f"On the training rows, boosted runs at q = {Q} spread by "
        f"{_points(result.errors['boosted_selected'].std())}; "
        f"q = {enough} brings their mean within one point of the best q tried.",
    ]


def _points(difference: float) -> str:
    return f"{abs(100 * difference):.1f} points"
