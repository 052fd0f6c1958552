"""Judging part 5 by properties that hold for any use of `rng`."""

from collections import Counter
from typing import Any

import numpy as np

from checks.public.results import expect, indices, items, number, numbers, rows_of
from marginkit.checking.api import Functions, Wrong, assume
from records import Array


def pair_rates(reference: Functions, X: Array, y: Array, pairs: Array) -> Array:
    distinct, which = np.unique(pairs, axis=0, return_inverse=True)
    rates = np.array([reference.best_pair(X, y, pair[np.newaxis])[1] for pair in distinct])
    return rates[which.ravel()]


def every_pair(y: Array) -> Array:
    return np.array([(i, j) for i in np.flatnonzero(y > 0) for j in np.flatnonzero(y < 0)])


def chosen_pair(value: Any, rates: Array) -> Any:
    """Check the index, and return the rate that came with it."""
    index, rate = items(value, "a pair (index into pairs, error rate)", 2)
    chosen = int(indices([number(index, "The index")], len(rates), "The index")[0])
    if rates[chosen] > rates.min():
        raise Wrong(
            f"Pair {chosen} has error rate {rates[chosen]:.4g}, "
            f"but pair {rates.argmin()} has {rates.min():.4g}.",
            expected=(int(rates.argmin()), float(rates.min())),
        )
    return rate


def best_pair(value: Any, rates: Array) -> None:
    expect(chosen_pair(value, rates), rates.min(), "The error rate")


def selected_pair(submission: Functions, X: Array, y: Array, q: int, seed: int) -> tuple[int, int]:
    """Which rows came back. The rows of X must be distinct."""
    result = submission.fit_selected_linear(X, y, q, np.random.default_rng(seed))
    first, second = rows_of(X, numbers(result, (2, X.shape[1])), "Each prototype").tolist()
    if (y[first], y[second]) != (1, -1):
        raise Wrong(
            f"The classes should be +1 then -1, but are {y[first]:+.0f} then {y[second]:+.0f}.",
            symptom="one class" if y[first] == y[second] else "swapped",
        )
    return first, second


def best_of_q(submission: Functions, X: Array, y: Array, q: int, rates: Array, runs: int) -> None:
    """The pairs vary, and are as good as the best of q draws. `rates` is for `every_pair`.

    If a share s of all pairs beats the one returned, then -q ln(1 - s) is at most exponential with
    mean 1. So the sum over 12 runs or more passes the limit below less than once in a million.
    """
    rate_of = dict(zip(map(tuple, every_pair(y).tolist()), rates, strict=True))
    chosen = [selected_pair(submission, X, y, q, seed) for seed in range(runs)]
    beaten_by = np.array([(rates < rate_of[pair]).mean() for pair in chosen])
    if -q * np.log1p(-beaten_by).sum() > runs + 7.5 * runs**0.5:
        raise Wrong(
            f"Over {runs} generators, {beaten_by.mean():.0%} of all pairs beat yours on average. "
            f"The best of {q} draws is beaten by about {1 / (q + 1):.0%}.",
            symptom="not best",
        )
    if len(set(chosen)) == 1:
        message = f"{runs} different generators all gave the same pair. Draw q pairs with rng."
        raise Wrong(message, symptom="one pair")


def pairs_come_from_rng(submission: Functions, X: Array, y: Array, q: int) -> None:
    for seed in range(4):
        if selected_pair(submission, X, y, q, seed) != selected_pair(submission, X, y, q, seed):
            message = "The same rng state gave different pairs. Take all randomness from rng."
            raise Wrong(message, symptom="not repeatable")


def one_draw_is_uniform(submission: Functions, X: Array, y: Array, most: int) -> None:
    """With q = 1 the result is the one pair drawn. A right answer fails once in 50,000.

    It draws until the counts are plainly even, or `most` times.
    """
    possible = int((y > 0).sum() * (y < 0).sum())
    seen: list[tuple[int, int]] = []
    while len(seen) < most and not _plainly_even(Counter(seen), possible):
        seen.append(selected_pair(submission, X, y, 1, len(seen)))
    counts, mean = Counter(seen), len(seen) / possible
    spread = 4.5 * (mean * (1 - 1 / possible)) ** 0.5
    if len(counts) < possible or any(abs(count - mean) > spread for count in counts.values()):
        raise Wrong(
            f"With q = 1, each of the {possible} pairs should be equally likely.",
            expected=f"each about {mean:.0f} times from {len(seen)} generators",
            actual=", ".join(f"rows {pair}: {count} times" for pair, count in counts.most_common()),
            symptom="skewed",
        )


def _plainly_even(counts: Counter[tuple[int, int]], possible: int) -> bool:
    """Whether one draw explains the rarest pair's count 30 times as well as the best of two."""
    if len(counts) < possible or counts.total() < 16:
        return False
    rarest, p = min(counts.values()), 1 / possible
    return bool((1 / p) ** rarest * (1 / (1 + p)) ** (counts.total() - rarest) > 30)


def many_draws_find_the_best(
    submission: Functions, reference: Functions, X: Array, y: Array, q: int, seed: int
) -> None:
    every = every_pair(y)
    assume(q >= 16 * len(every))  # then the odds of missing the best pair are 1 in 9 million
    rates = pair_rates(reference, X, y, every)
    for offset in range(2):
        rate = rates[every.tolist().index(list(selected_pair(submission, X, y, q, seed + offset)))]
        if rate > rates.min():
            raise Wrong(
                f"{q} draws are all but sure to include the best of the {len(every)} pairs, with "
                f"error rate {rates.min():.3g}. The pair that you return has {rate:.3g}.",
                expected=X[every[rates.argmin()]],
                symptom="not best",
            )
