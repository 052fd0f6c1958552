"""Naming the known mistake that a failed function behaves like.

Its behaviour is what the function returns on each public case that it fails or, where a check gives
one, its first symptom. Cases that it passes all look alike, so right choices never matter.
"""

import hashlib
import math
import re
from typing import Any, NamedTuple

import numpy as np

from marginkit.checking.api import Functions, OutOfContract, Wrong
from marginkit.checking.callers import Caller, Runner
from marginkit.checking.cases import FailedCase, try_case
from marginkit.checking.suite import Check
from marginkit.sandbox.protocol import FaultKind

RIGHT = ""
PROBE_SECONDS = 0.25
TOLERANCE = 1e-3
_FAULT = "fault: "
_COMPARABLE = {FaultKind.WRONG, FaultKind.RAISED, FaultKind.CHANGED}


class KnownMistake(NamedTuple):
    """How one mistake behaves. The right behaviour is known too, under the id RIGHT."""

    id: str
    hint: str
    behaviour: list[Any]


class Observed(NamedTuple):
    behaviour: list[Any]
    failures: list[FailedCase]


def observe(checks: list[Check], runner: Runner, reference: Functions) -> Observed:
    submission, seen = Caller(runner, PROBE_SECONDS), Observed([], [])
    for check in (check for check in checks if check.public and not check.required):
        for case in check.family.inputs:
            try:
                failed = try_case(check, case, submission, reference)
            except OutOfContract:
                continue
            if failed is None:
                seen.behaviour.append("right")
                continue
            seen.failures.append(failed)
            if isinstance(failed.error, Wrong) and failed.error.symptom is not None:
                return Observed([_plain(failed.error.symptom)], seen.failures)
            if failed.kind is FaultKind.CHANGED:
                return Observed([failed.kind], seen.failures)
            if failed.kind is FaultKind.WRONG:
                seen.behaviour.append(_plain(failed.result))
            else:
                seen.behaviour.append(_FAULT + failed.kind)
                if failed.kind is not FaultKind.RAISED:
                    return seen  # waiting out more hangs or crashes would tell us little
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


def diagnose(
    observed: list[Any], known: list[KnownMistake], named: str | None
) -> KnownMistake | None:
    """The one mistake that fits, if there is exactly one. A failed check may have `named` one."""
    if all(isinstance(seen, str) and seen.startswith(_FAULT) for seen in observed):
        return None  # any code that always raises would look the same
    fits = {mistake.id: mistake for mistake in known if _same(observed, mistake.behaviour)}
    if RIGHT in fits:
        return next((mistake for mistake in known if mistake.id == named), None)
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
