"""Judging parts 5 and 6 by properties that hold for any use of `rng`."""

from collections import Counter
from typing import Any

import numpy as np

from checks.public.results import expect, indices, items, numbers, rows_of
from checks.public.tolerances import CLOSE
from marginkit.checking.api import Functions, Wrong, assume
from records import Array


def pair_rates(reference: Functions, X: Array, y: Array, pairs: Array) -> Array:
    return np.array([reference.best_pair(X, y, pair[np.newaxis])[1] for pair in pairs])


def best_pair(value: Any, rates: Array) -> None:
    index, rate = items(value, "a pair (index into pairs, error rate)", 2)
    chosen = int(indices(numbers(index, (), "The index"), len(rates), "The index")[0])
    if rates[chosen] > rates.min():
        raise Wrong(
            f"Pair {chosen} has error rate {rates[chosen]:.4g}, "
            f"but pair {rates.argmin()} has {rates.min():.4g}.",
            expected=(int(rates.argmin()), float(rates.min())),
        )
    expect(rate, rates[chosen], "The error rate")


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


def one_draw_is_uniform(submission: Functions, X: Array, y: Array, most: int) -> None:
    """With q = 1 the result is the one pair drawn. A right answer fails once in 50,000.

    It draws until the counts are plainly even, or `most` times.
    """
    possible = int((y > 0).sum() * (y < 0).sum())
    seen: list[tuple[int, int]] = []
    while len(seen) < most and not _plainly_even(Counter(seen), possible):
        seen.append(selected_pair(submission, X, y, 1, len(seen)))
    if any(selected_pair(submission, X, y, 1, seed) != seen[seed] for seed in range(8)):
        message = "The same rng state gave different pairs. Take all randomness from rng."
        raise Wrong(message, symptom="not repeatable")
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
    every = np.array([(i, j) for i in np.flatnonzero(y > 0) for j in np.flatnonzero(y < 0)])
    assume(q >= 16 * len(every))  # then the odds of missing the best pair are 1 in 9 million
    rates = pair_rates(reference, X, y, every)
    for offset in range(3):
        rate = rates[every.tolist().index(list(selected_pair(submission, X, y, q, seed + offset)))]
        if rate > rates.min():
            raise Wrong(
                f"{q} draws are all but sure to include the best of the {len(every)} pairs, with "
                f"error rate {rates.min():.3g}. The pair that you return has {rate:.3g}.",
                expected=X[every[rates.argmin()]],
                symptom="not best",
            )


class ScriptedFit:
    """A `fit` that returns set prototypes in turn, and remembers the rows that it was given."""

    def __init__(self, script: list[Array]) -> None:
        self.script = script
        self.calls: list[list[tuple[float, ...]]] = []

    def __call__(self, X: Any, y: Any) -> Array:
        self.calls.append(labelled_rows(np.asarray(X, dtype=float), np.ravel(y)))
        return self.script[min(len(self.calls), len(self.script)) - 1]

    def __repr__(self) -> str:
        listed = [prototypes.tolist() for prototypes in self.script]
        return f"lambda X, y, turns=iter({listed}): np.array(next(turns))"


def labelled_rows(X: Array, y: Array) -> list[tuple[float, ...]]:
    return sorted(map(tuple, np.column_stack([X, y]).tolist()))


def boost_three(
    submission: Functions, reference: Functions, X: Array, y: Array, script: list[Array], seed: int
) -> list[list[int]]:
    """Check all four rules, and return the subsets."""
    opinions = [reference.med_predict(prototypes, X) for prototypes in script]
    fit = ScriptedFit(script)
    result = submission.boost_three(X, y, fit, np.random.default_rng(seed))
    members, listed = items(result, "a Committee(members, subsets)", 2)
    members = items(members, "three members", 3)
    subsets = [indices(rows, len(y), "A subset") for rows in items(listed, "three subsets", 3)]
    for number, rows in enumerate(subsets, 1):
        if len(set(rows)) < len(rows):
            raise Wrong(f"A row repeats within D{number}.", actual=rows, symptom="repeats")
    d1, d2, d3 = subsets
    fitted = [len(set(y[rows])) == 2 for rows in subsets]
    _first_subset(y, d1)
    _second_subset(opinions[0] != y, d1, d2)
    if any(len({row[-1] for row in call}) < 2 for call in fit.calls):
        raise Wrong("fit was called on rows that lack a class.", symptom="lacks a class")
    _third_subset(opinions[0] != opinions[1 if fitted[1] else 0], d3)

    wanted = [labelled_rows(X[rows], y[rows]) for rows, f in zip(subsets, fitted, strict=True) if f]
    if len(fit.calls) != len(wanted):
        raise Wrong(
            f"fit should be called once for each subset that holds both classes: {len(wanted)} "
            f"times here, not {len(fit.calls)}.",
            symptom="extra fit" if len(fit.calls) > len(wanted) else "missing fit",
        )
    if fit.calls != wanted:
        raise Wrong("fit was given other rows or labels than the subset's.", symptom="other rows")
    for i, member in enumerate(members):
        right = script[i if fitted[i] else 0]
        if not np.allclose(numbers(member, right.shape, f"C{i + 1}"), right, CLOSE, CLOSE):
            why = (
                "what fit returned for it" if fitted[i] else f"C1 again, as D{i + 1} lacks a class"
            )
            raise Wrong(f"C{i + 1} should be {why}.", right, member, symptom=["member", fitted[i]])
    return [sorted(rows.tolist()) for rows in subsets]


def _first_subset(y: Array, d1: Array) -> None:
    for label in (1, -1):
        size, taken = int((y == label).sum()), int((y[d1] == label).sum())
        if taken not in (max(size // 4, 1), -(-size // 4)):
            is_quarter = abs(len(d1) - len(y) / 4) <= 1
            raise Wrong(
                f"D1 should hold a quarter of the {size} rows of class {label:+d}, and at least "
                f"one, but it holds {taken}.",
                symptom="none of a small class" if size < 4 else ["D1", is_quarter],
            )


def _second_subset(is_wrong: Array, d1: Array, d2: Array) -> None:
    errors, taken = int(is_wrong.sum()), int(is_wrong[d2].sum())
    if taken not in (errors // 2, -(-errors // 2)):
        raise Wrong(
            f"C1 gets {errors} rows of X wrong. D2 should hold half of them, but it holds {taken}.",
            symptom="D2 in D1" if set(d2) <= set(d1) else "all errors" if taken == errors else "D2",
        )
    wanted = min(taken, len(is_wrong) - errors)
    if len(d2) - taken != wanted:
        raise Wrong(
            f"Beside {taken} rows that C1 gets wrong, D2 should hold {wanted} that it gets right, "
            f"but it holds {len(d2) - taken}.",
            symptom="errors only" if len(d2) == taken else "unbalanced",
        )


def _third_subset(disagree: Array, d3: Array) -> None:
    wanted = np.flatnonzero(disagree)
    if set(d3) != set(wanted):
        kinds = {"agreements": not disagree[d3].any(), "part": disagree[d3].all(), "D3": True}
        symptom = next(kind for kind, fits in kinds.items() if fits)
        message = "D3 should be every row on which C1 and C2 disagree."
        raise Wrong(message, wanted, np.sort(d3), symptom=symptom)


def subsets_are_random(
    submission: Functions, reference: Functions, X: Array, y: Array, script: list[Array], seed: int
) -> None:
    first = boost_three(submission, reference, X, y, script, seed)
    if boost_three(submission, reference, X, y, script, seed) != first:
        message = "The same rng state gave different subsets. Take all randomness from rng."
        raise Wrong(message, symptom="not repeatable")
    is_wrong = reference.med_predict(script[0], X) != y
    unvaried = {
        "D1's rows of class +1": (0, y > 0),
        "D1's rows of class -1": (0, y < 0),
        "D2's rows that C1 gets wrong": (1, is_wrong),
        "D2's rows that C1 gets right": (1, ~is_wrong),
    }
    for offset in range(1, 8):
        other = boost_three(submission, reference, X, y, script, seed + offset)
        unvaried = {
            what: (subset, among)
            for what, (subset, among) in unvaried.items()
            if not among[list(set(first[subset]) ^ set(other[subset]))].any()
        }
        if not unvaried and offset >= 3:  # fewer runs could meet the rules by luck
            return
    message = f"{min(unvaried)} are the same for eight different generators. Draw them at random."
    raise Wrong(message, symptom="not random")
