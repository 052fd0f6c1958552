"""Naming the known mistake that a failed function behaves like.

Its behaviour is what the function returns on each public case and probe that it fails or, where a
check gives one, its symptom. Cases that it passes all look alike, so right choices never matter.
"""

import hashlib
import math
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from marginkit.checking.api import Functions, OutOfContract, Wrong
from marginkit.checking.callers import Caller, Runner
from marginkit.checking.cases import FailedCase, try_case
from marginkit.checking.suite import Check
from marginkit.sandbox.protocol import FaultKind

PROBE_SECONDS = 0.25
TOLERANCE = 1e-3
_FAULT = "fault: "
_RETURNING = {FaultKind.WRONG, FaultKind.CHANGED}
_COMPARABLE = {*_RETURNING, FaultKind.RAISED}


class KnownMistake(NamedTuple):
    """How one mistake behaves."""

    id: str
    hint: str
    behaviour: list[Any]


@dataclass
class Observed:
    behaviour: list[Any]  # a list for the ordinary checks, and then one for the special checks
    failures: list[FailedCase]
    has_returned: bool = False


def observe(checks: list[Check], runner: Runner, reference: Functions) -> Observed:
    submission = Caller(runner, PROBE_SECONDS)
    ordinary: list[Any] = []
    special: list[Any] = []
    seen = Observed([ordinary, special], [])
    for check in sorted(checks, key=lambda check: check.special):
        if not check.public or check.required:
            continue
        signs = special if check.special else ordinary
        for number, case in enumerate([*check.family.inputs, *check.family.probes]):
            try:
                failed = try_case(check, case, submission, reference)
            except OutOfContract:
                continue
            seen.has_returned |= failed is None or failed.kind in _RETURNING
            if failed is None:
                continue
            seen.failures.append(failed)
            symptom = failed.error.symptom if isinstance(failed.error, Wrong) else None
            if isinstance(symptom, str) or failed.kind is FaultKind.CHANGED:
                signs.append(symptom or str(failed.kind))
                return seen
            # Which of a check's cases shows a symptom first may depend on ties.
            is_one_for_all = symptom is not None and not check.family.probes
            if failed.kind is FaultKind.WRONG:
                sign = _plain(failed.result if symptom is None else symptom)
            else:
                sign = _FAULT + failed.kind
            signs.append([check.name, sign] if is_one_for_all else [check.name, str(number), sign])
            if failed.kind not in _COMPARABLE:
                return seen  # waiting out more hangs or crashes would tell us little
            if is_one_for_all:
                break
    return seen


def signature(seen: Observed, failures: list[FailedCase]) -> str | None:
    """A short name for how a function fails, which is the same however it is written."""
    errors = [str(failed.error) for failed in seen.failures if failed.kind is FaultKind.RAISED]
    kinds = {failed.kind for failed in failures}
    if any("SyntaxError" in error for error in errors) or not kinds & _COMPARABLE:
        return None
    # Quoted words are the student's own names.
    facts = [_rounded(seen.behaviour), [re.sub(r"'[^']*'", "", error) for error in errors[:1]]]
    if not seen.failures:
        facts.append(sorted((f.slip or f.check.name, str(f.kind)) for f in failures))
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:10]


def _rounded(value: Any) -> Any:
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    # Few digits, and cut where simple fractions do not fall, so that rounding errors do not show.
    return f"{round(value * 1.000123, 7) + 0:.3g}" if isinstance(value, float) else str(value)


def diagnose(seen: Observed, known: list[KnownMistake], named: str | None) -> KnownMistake | None:
    """The one mistake that fits, if there is exactly one. A failed check may have `named` one."""
    if not seen.failures:
        return next((mistake for mistake in known if mistake.id == named), None)
    ordinary = seen.behaviour[0]
    if not seen.has_returned:
        return None  # any code that always raises would look the same
    fits = {m.id: m for m in known if _same(seen.behaviour, m.behaviour)}
    # Two ways of making one mistake may differ in a special case, or add a slip of their own.
    has_values = any(failed.kind is FaultKind.WRONG for failed in seen.failures[: len(ordinary)])
    if not fits and has_values and (len(ordinary) > 1 or isinstance(ordinary[0], str)):
        fits = {m.id: m for m in known if _same(ordinary, m.behaviour[0])}
    return fits.popitem()[1] if len(fits) == 1 else None


def _plain(value: Any, depth: int = 0) -> Any:
    """Strings and nested lists of floats, whatever containers the student chose."""
    if isinstance(value, str) or value is None:
        return value
    try:
        numbers = np.asarray(value)
        if numbers.dtype.kind in "biuf":
            is_small = math.prod(filter(None, numbers.shape)) < 10_000
            return numbers.astype(float).squeeze().tolist() if is_small else "large"
    except ValueError:
        pass  # ragged
    if isinstance(value, list | tuple) and depth < 5:
        return [_plain(item, depth + 1) for item in value[:200]]
    return type(value).__name__


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, float) and isinstance(other, float):
        is_close = abs(one - other) <= TOLERANCE * (1 + min(abs(one), abs(other)))
        return is_close or repr(one) == repr(other)  # infinities and NaN
    return bool(one == other)
