"""Judging AdaBoost by replaying it, since ties make right solutions choose different stumps."""

import math
from typing import Any, NamedTuple

import numpy as np

from checks.public import results
from checks.public.judge_stumps import missed
from checks.public.tolerances import CLOSE, LARGEST_GUARD, SMALLEST_GUARD, WEIGHTED_ERROR
from marginkit.checking.api import Functions, Plot, Steps, Wrong
from records import Array, Stump

# Normalising by a formula with a guard in it lets the weights' sum drift a little from 1.
ALPHA_DRIFT = 2e-3
ROUNDS_SHOWN = 5


def alpha_range(error: float) -> tuple[float, float]:
    """The least and the greatest alpha that any allowed guard can give."""
    low = max(1 - error - LARGEST_GUARD, SMALLEST_GUARD) / (error + LARGEST_GUARD)
    high = (1 - error + LARGEST_GUARD) / max(error, SMALLEST_GUARD)
    return math.log(low) / 2, math.log(high) / 2


def stump_weight(submission: Functions, error: float) -> None:
    alpha = results.number(submission.stump_weight(error))
    low, high = alpha_range(error)
    if not low - CLOSE * (1 + abs(low)) <= alpha <= high + CLOSE * (1 + abs(high)):
        is_wide = high - low > 0.01
        wanted = f"from {low:.3g} to {high:.3g}" if is_wide else f"{(low + high) / 2:.3f}"
        symptom = str(math.isfinite(alpha)) if is_wide else [error, alpha]
        message = f"At error {error:g}, alpha should be {wanted}, but it is {alpha:.4g}."
        raise Wrong(message, wanted, symptom=symptom)


class Replay(NamedTuple):
    """A run, rebuilt from its own stumps and alphas. Row t is the state after t rounds."""

    stumps: list[Stump]
    alphas: Array  # (T,)
    errors: Array  # (T,), each stump's weighted error in its round
    margins: Array  # (T + 1, n)
    weights: Array  # (T + 1, n)


def replay(value: Any, X: Array, y: Array, rounds: int) -> Replay:
    stumps, alphas = results.ensemble(value, X.shape[1])
    if len(stumps) > rounds:
        symptom = "one over" if len(stumps) == rounds + 1 else "over"
        raise Wrong(f"There should be {rounds} stumps, not {len(stumps)}.", symptom=symptom)
    wrong = np.array([missed(stump, X, y) for stump in stumps]).reshape(-1, len(y))
    steps = np.where(wrong, -1, 1) * alphas[:, np.newaxis]
    margins = np.vstack([np.zeros(len(y)), steps]).cumsum(axis=0)
    weights = np.exp(margins.min(axis=1, keepdims=True) - margins)
    weights /= weights.sum(axis=1, keepdims=True)
    return Replay(stumps, alphas, (weights[:-1] * wrong).sum(axis=1), margins, weights)


def adaboost(value: Any, X: Array, y: Array, rounds: int, rivals: Array) -> None:
    """No round's stump may be beaten by a rival, and its alpha must fit its error.

    `rivals` holds their `votes`.
    """
    run = replay(value, X, y, rounds)
    least = (run.weights @ (rivals != (y > 0)).T).min(axis=1)
    for t, (error, alpha) in enumerate(zip(run.errors.tolist(), run.alphas.tolist(), strict=True)):
        low, high = alpha_range(error)
        if error > least[t] + WEIGHTED_ERROR:
            problem = f"has weighted error {error:.4g}, but another has {least[t]:.4g}"
        elif not low - ALPHA_DRIFT <= alpha <= high + ALPHA_DRIFT:
            problem = f"has error {error:.4g}, so alpha is {low:.3g}, not {alpha:.3g}"
        else:
            continue
        raise Wrong(
            f"The stump of round {t + 1} {problem}.",
            expected=f"by your earlier rounds, the weights are {run.weights[t].round(3).tolist()}",
            plot=loss_plot(run),
            symptom=_symptom(run, t, least),
            steps=_rounds(run, t, least),
        )
    done = len(run.stumps)
    may_stop = least[done] >= 0.5 - WEIGHTED_ERROR or (
        done and not WEIGHTED_ERROR < run.errors[-1] < 0.5 - WEIGHTED_ERROR
    )
    if done < rounds and not may_stop:
        if least[done] <= WEIGHTED_ERROR:
            raise Wrong(
                f"The best stump of round {done + 1} has error 0, and is not in your ensemble. "
                "You may stop only after keeping it.",
                symptom="perfect stump dropped",
                steps=_rounds(run, done, least),
            )
        is_perfect = (run.margins > 0).all(axis=1).sum() == 1 and (run.margins[-1] > 0).all()
        raise Wrong(
            f"There should be {rounds} stumps, not {done}: no error was 0 or 1/2.",
            steps=_rounds(run, done, least),
            symptom="one short" if done == rounds - 1 else "perfect" if is_perfect else "short",
        )


def _symptom(run: Replay, wrong_round: int, least: Array) -> object:
    if wrong_round == 0 and run.errors[0] <= least[0] + WEIGHTED_ERROR:
        right = sum(alpha_range(run.errors[0])) / 2
        return "doubled" if abs(run.alphas[0] - 2 * right) < 0.01 * right else "first alpha"
    # The alpha of a perfect stump depends on the guard, which is the student's to choose.
    return [*run.errors[:4].tolist(), *np.minimum(run.alphas[:4], 4).tolist()]


def _rounds(run: Replay, wrong_round: int, least: Array) -> Steps:
    """The last few rounds up to the first that goes wrong, which may be one that is missing."""
    rows = []
    for t in range(max(wrong_round + 1 - ROUNDS_SHOWN, 0), wrong_round + 1):
        if t == len(run.stumps):
            rows.append([str(t + 1), "none", "", f"{least[t]:.4g}", "", ""])
            continue
        dimension, threshold, polarity = run.stumps[t]
        stump = f"Stump({dimension}, {threshold:.6g}, {polarity:+d})"
        low, high = alpha_range(run.errors[t])
        alpha = f"{(low + high) / 2:.3f}" if high - low < 0.01 else f"{low:.3g} to {high:.3g}"
        errors = f"{run.errors[t]:.4g}", f"{least[t]:.4g}"
        rows.append([str(t + 1), stump, *errors, f"{run.alphas[t]:.3f}", alpha])
    columns = ["round", "your stump", "its error", "least error", "your alpha", "its error's alpha"]
    return Steps(columns=columns, rows=rows, first_wrong=len(rows) - 1)


def loss_plot(run: Replay) -> Plot | None:
    loss = np.exp(-run.margins).sum(axis=1)
    if len(loss) < 4 or not np.isfinite(loss).all():
        return None
    return Plot(
        caption="The exponential loss of your ensemble. Every round should lower it.",
        x_label="rounds",
        y_label="loss",
        points=[(t, value, "your loss") for t, value in enumerate(loss.tolist())],
    )
