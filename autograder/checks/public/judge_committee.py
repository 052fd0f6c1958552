"""Judging boost_three by its rules, which hold for any use of `rng`."""

from collections.abc import Callable
from functools import wraps
from typing import NamedTuple

import numpy as np

from checks.public import results
from checks.public.tolerances import CLOSE
from marginkit.checking.api import Functions, Scripted, Steps, Wrong
from records import Array, Committee


class ScriptedFit(Scripted):
    """A `fit` that returns set prototypes in turn, and remembers the rows that it was given."""

    def __init__(self, script: list[Array]) -> None:
        super().__init__(["X", "y"], script)

    def rows_given(self) -> list[list[tuple[float, ...]]]:
        try:
            return [labelled_rows(np.asarray(X, dtype=float), np.ravel(y)) for X, y in self.calls]
        except (ValueError, TypeError):
            message = "fit should be given some rows of X, and a label for each."
            raise Wrong(message, symptom="not rows") from None

    def __repr__(self) -> str:
        listed = [prototypes.tolist() for prototypes in self.values]
        return f"lambda X, y, turns=iter({listed}): np.array(next(turns))"


def labelled_rows(X: Array, y: Array) -> list[tuple[float, ...]]:
    return sorted(map(tuple, np.column_stack([X, y]).tolist()))


class Run(NamedTuple):
    """One call of boost_three, with what is needed to judge it."""

    X: Array
    y: Array
    script: list[Array]
    fits: list[list[tuple[float, ...]]]  # the labelled rows of each call of `fit`
    opinions: list[Array]  # the labels that h1 and h2 of the script give to X
    committee: Committee

    def holds_both_classes(self, subset: int) -> bool:
        return len(set(self.y[self.committee.subsets[subset]])) == 2


def run(
    submission: Functions, reference: Functions, X: Array, y: Array, script: list[Array], seed: int
) -> Run:
    opinions = [reference.med_predict(prototypes, X) for prototypes in script[:2]]
    fit = ScriptedFit(script)
    result = submission.boost_three(X, y, fit, np.random.default_rng(seed))
    committee = results.committee(result, *X.shape)
    for number, rows in enumerate(committee.subsets, 1):
        if len(set(rows)) < len(rows):
            raise Wrong(f"A row repeats within D{number}.", actual=rows, symptom="repeats")
    if not fit.calls:
        raise Wrong("fit was never called.", symptom="no fit")
    return Run(X, y, script, fit.rows_given(), opinions, committee)


def _steps(run: Run) -> list[list[str]]:
    """What each step should give and what it gave, by the student's own earlier steps."""
    y, (d1, d2, d3) = run.y, run.committee.subsets
    first, second = run.opinions
    is_wrong = first != y
    disputed = first != (second if run.holds_both_classes(1) else first)
    errors, taken = int(is_wrong.sum()), int(is_wrong[d2].sum())

    def share(count: int, parts: int, least: int = 0) -> str:
        low, high = max(count // parts, least), -(-count // parts)
        return f"{low} of {count}" if low >= high else f"{low} or {high} of {count}"

    fits = sum(run.holds_both_classes(subset) for subset in range(3))
    rows: list[tuple[str, object, object]] = [
        ("D1: rows of class +1", share(int((y > 0).sum()), 4, 1), (y[d1] > 0).sum()),
        ("D1: rows of class -1", share(int((y < 0).sum()), 4, 1), (y[d1] < 0).sum()),
        ("D2: rows that h1 gets wrong", share(errors, 2), taken),
        ("D2: rows that h1 gets right", min(taken, len(y) - errors), len(d2) - taken),
        ("D3: rows where h1 and h2 differ", disputed.sum(), disputed[d3].sum()),
        ("D3: other rows", 0, (~disputed[d3]).sum()),
        ("calls of fit", fits, len(run.fits)),
    ]
    return [[str(cell) for cell in row] for row in rows]


def _with_steps(judge: Callable[[Run], None]) -> Callable[[Run], None]:
    """Add the table of steps, as far as the first whose count is wrong, to a judge's failure."""

    @wraps(judge)
    def judged(run: Run) -> None:
        try:
            judge(run)
        except Wrong as wrong:
            rows = _steps(run)
            for at, (_, allowed, yours) in enumerate(rows):
                if yours not in allowed.partition(" of ")[0].split(" or "):
                    columns = ["step", "should be", "yours"]
                    wrong.steps = Steps(columns=columns, rows=rows[: at + 1], first_wrong=at)
                    break
            raise

    return judged


@_with_steps
def first_subset(run: Run) -> None:
    y, d1 = run.y, run.committee.subsets[0]
    for label in (1, -1):
        size, taken = int((y == label).sum()), int((y[d1] == label).sum())
        if taken not in (max(size // 4, 1), -(-size // 4)):
            is_quarter = abs(len(d1) - len(y) / 4) <= 1
            raise Wrong(
                f"D1 should hold a quarter of the {size} rows of class {label:+d}, and at least "
                f"one, but it holds {taken}.",
                symptom="none of a small class" if size < 4 else ["D1", is_quarter],
            )


@_with_steps
def second_subset(run: Run) -> None:
    is_wrong, (d1, d2, _) = run.opinions[0] != run.y, run.committee.subsets
    errors, taken = int(is_wrong.sum()), int(is_wrong[d2].sum())
    if taken not in (errors // 2, -(-errors // 2)):
        raise Wrong(
            f"h1 gets {errors} rows of X wrong. D2 should hold half of them, but it holds {taken}.",
            symptom="D2 in D1" if set(d2) <= set(d1) else "all errors" if taken == errors else "D2",
        )
    wanted = min(taken, len(is_wrong) - errors)
    if len(d2) - taken != wanted:
        raise Wrong(
            f"Beside {taken} rows that h1 gets wrong, D2 should hold {wanted} that it gets right, "
            f"but it holds {len(d2) - taken}.",
            symptom="errors only" if len(d2) == taken else "unbalanced",
        )


@_with_steps
def third_subset(run: Run) -> None:
    if any(len({row[-1] for row in call}) < 2 for call in run.fits):
        raise Wrong("fit was called on rows that lack a class.", symptom="lacks a class")
    first, second = run.opinions
    disagree = first != (second if run.holds_both_classes(1) else first)
    wanted, d3 = np.flatnonzero(disagree), run.committee.subsets[2]
    if set(d3) != set(wanted):
        kinds = {"agreements": not disagree[d3].any(), "part": disagree[d3].all(), "D3": True}
        symptom = next(kind for kind, fits in kinds.items() if fits)
        message = "D3 should be every row on which h1 and h2 disagree."
        raise Wrong(message, wanted, np.sort(d3), symptom=symptom)


@_with_steps
def members(run: Run) -> None:
    X, y, script, fits, _, (returned, subsets) = run
    fitted = [run.holds_both_classes(i) for i in range(3)]
    wanted = [labelled_rows(X[rows], y[rows]) for rows, f in zip(subsets, fitted, strict=True) if f]
    if len(fits) != len(wanted):
        raise Wrong(
            f"fit should be called once for each subset that holds both classes: {len(wanted)} "
            f"times here, not {len(fits)}.",
            symptom="extra fit" if len(fits) > len(wanted) else "missing fit",
        )
    if fits != wanted:
        raise Wrong("fit was given other rows or labels than the subset's.", symptom="other rows")
    for i, member in enumerate(returned):
        right = script[i if fitted[i] else 0]
        if not np.allclose(member, right, CLOSE, CLOSE):
            why = (
                "what fit returned for it" if fitted[i] else f"h1 again, as D{i + 1} lacks a class"
            )
            raise Wrong(f"h{i + 1} should be {why}.", right, member, symptom=["member", fitted[i]])


def every_rule(run: Run) -> None:
    first_subset(run)
    second_subset(run)
    third_subset(run)
    members(run)


def subsets_are_random(
    submission: Functions, reference: Functions, X: Array, y: Array, script: list[Array], seed: int
) -> None:
    def subsets(seed: int) -> list[set[int]]:
        committee = run(submission, reference, X, y, script, seed).committee
        return [set(rows.tolist()) for rows in committee.subsets]

    first = subsets(seed)
    if subsets(seed) != first:
        message = "The same rng state gave different subsets. Take all randomness from rng."
        raise Wrong(message, symptom="not repeatable")
    is_wrong = reference.med_predict(script[0], X) != y
    unvaried = {
        "D1's rows of class +1": (0, y > 0),
        "D1's rows of class -1": (0, y < 0),
        "D2's rows that h1 gets wrong": (1, is_wrong),
        "D2's rows that h1 gets right": (1, ~is_wrong),
    }
    for offset in range(1, 8):
        other = subsets(seed + offset)
        unvaried = {
            what: (subset, among)
            for what, (subset, among) in unvaried.items()
            if not among[list(first[subset] ^ other[subset])].any()
        }
        if not unvaried:
            return
    message = f"{min(unvaried)} are the same for eight different generators. Draw them at random."
    raise Wrong(message, symptom="not random")
