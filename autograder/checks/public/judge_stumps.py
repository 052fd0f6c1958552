"""Judging a stump search by the error of its stump, so that any best stump will do."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.random import RandomState

from checks.public import results
from checks.public.tolerances import (
    EARLY_GROWTH,
    GROWTH,
    LARGE_N,
    LARGE_N_SECONDS,
    MANY_ROWS_SECONDS,
    QUICK_SECONDS,
    SLOW_SECONDS,
    SMALL_N,
    SMALL_N_SECONDS,
    WEIGHTED_ERROR,
)
from marginkit.checking.api import CallFailed, Functions, Plot, Wrong
from records import Array, Stump

# The timing check is required, so it lets a stump be this many rows short of the best. A small slip
# then costs its own special case, and not the whole task.
SPARE_ROWS = 5


def missed(stump: Stump, X: Array, y: Array) -> Array:
    """Which rows the stump gets wrong."""
    wrong: Array = (X[:, stump.dimension] < stump.threshold) == (y == stump.polarity)
    return wrong


def votes(stumps: Sequence[Stump], X: Array) -> Array:
    """(len(stumps), n): whether each stump calls each row +1."""
    return np.array([missed(stump, X, -np.ones(len(X))) for stump in stumps])


def read_search(value: Any, d: int) -> tuple[Stump, float]:
    stump, error = results.items(value, "a pair (stump, error)", 2)
    return results.stump(stump, d), results.number(error, "The error")


def on_many_rows(submission: Functions, function: str, *args: Any) -> Any:
    """Call a function that may try every stump, under a limit that lets plain loops finish."""
    return submission.timed(function, *args, limit=MANY_ROWS_SECONDS)[0]


def search(
    value: Any, X: Array, y: Array, w: Array, least: float, about: str | None = None
) -> None:
    """`about` names what is special about this input, if anything is."""
    stump, claimed = read_search(value, X.shape[1])
    real = float(w @ missed(stump, X, y))

    def near(one: float, other: float) -> bool:
        return abs(one - other) <= WEIGHTED_ERROR

    if near(claimed, real) and near(real, least):
        return
    if near(claimed, real):
        message = f"Your stump has error {real:.4g}, but the best one has {least:.4g}."
    else:
        message = (
            f"Your search reports error {round(claimed, 9) + 0:.4g}, "
            f"but the stump that it returns has error {real:.4g}."
        )
    # On an input that is special in one way, to fail at all is telling. Elsewhere the errors tell.
    symptom = [about, str(near(claimed, real))] if about else [claimed, real]
    expected = f"a stump of error {least:.4g}, reported as {least:.4g}"
    raise Wrong(message, expected, plot=_plot(stump, X, y, w), symptom=symptom)


def _plot(stump: Stump, X: Array, y: Array, w: Array) -> Plot | None:
    column = X[:, stump.dimension]
    if len(X) > 40 or len(set(column)) < 2:
        return None
    return Plot(
        caption=f"Your stump calls the rows at or right of its threshold {stump.polarity:+d}.",
        x_label=f"feature {stump.dimension}",
        y_label="weight",
        points=[(x, v, f"class {c:+.0f}") for x, v, c in zip(column, w, y, strict=True)],
        vertical_lines=[(stump.threshold, "your threshold")]
        if np.isfinite(stump.threshold)
        else [],
    )


@cache
def _noisy_step(n: int) -> tuple[Array, Array, Array, float]:
    """One feature with no repeats, and the error of the step that was planted in it."""
    rng = RandomState(n)
    X = rng.permutation(n).astype(float)[:, np.newaxis]
    step = n // 3
    is_noise = (rng.rand(n) < 0.2) & (abs(X[:, 0] - step) > 50)
    y = np.where((X[:, 0] >= step) != is_noise, 1, -1)
    return X, y, np.full(n, 1 / n), float(missed(Stump(0, step, 1), X, y).mean())


def growth(submission: Functions) -> None:
    """Sizes in between settle the clear cases early, without the wait for the largest."""

    def seconds(n: int, limit: float) -> float:
        X, y, w, good = _noisy_step(n)
        try:
            value, taken = submission.timed("best_stump_fast", X, y, w, limit=limit)
        except CallFailed as fault:
            if fault.status != "timeout":
                raise
            return np.inf
        stump, _ = read_search(value, 1)
        if missed(stump, X, y).mean() > good + SPARE_ROWS / n:
            raise Wrong(f"On {n:,} rows, your stump is not a best one.")
        return max(taken, 1e-4)

    def verdict() -> tuple[str | None, bool]:
        """Why it is too slow, if it is, and whether two separate measurements both say so."""
        tiny = min(seconds(SMALL_N // 16, 1) for _ in range(2))
        small = np.inf if tiny == np.inf else seconds(SMALL_N, SMALL_N_SECONDS)
        if small == np.inf or (small > SLOW_SECONDS and small > EARLY_GROWTH * tiny):
            return _growth_message(SMALL_N // 16, tiny, SMALL_N, small), False
        middle = 0.0
        if 16 * small > QUICK_SECONDS:
            small = min(small, seconds(SMALL_N, SMALL_N_SECONDS))
            middle = seconds(4 * SMALL_N, LARGE_N_SECONDS)
            if small < 0.3 and middle < 5 * small:
                return None, False
        allowed = min(max(QUICK_SECONDS, GROWTH * small), LARGE_N_SECONDS)
        if (large := seconds(LARGE_N, allowed + 0.1)) < allowed:
            return None, False
        return _growth_message(SMALL_N, small, LARGE_N, large), middle > 7 * small

    message, is_sure = verdict()
    if message and not is_sure:  # a second try, in case the machine hiccuped
        message, _ = verdict()
    if message:
        raise Wrong(message, mistake="quadratic-search")


def _growth_message(n: int, short: float, more: int, long: float) -> str:
    if short == np.inf:
        return f"Your search is far too slow for O(n log n): {n:,} rows took over a second."
    then = "had to be stopped" if long == np.inf else f"took {long / short:.0f} times as long"
    return (
        f"Your search grows faster than n log n: {n:,} rows took {short:.2g} s, "
        f"and {more // n} times as many {then}."
    )
