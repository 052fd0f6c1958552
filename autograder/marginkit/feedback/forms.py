"""Finding a helper that is right, but trips its caller by returning a list or a plain tuple.

Grading forgives that by lending the reference. A student's own `check` has none to lend, so it runs
the failed case again with the helper's results put in their proper form, and names the helper.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from marginkit.checking.api import Functions, OutOfContract
from marginkit.checking.callers import Caller
from marginkit.checking.cases import FailedCase, try_case
from marginkit.sandbox.host.session import Session, StandIn
from marginkit.sandbox.protocol import FaultKind


def conform(value: Any, example: Any, changes: list[str]) -> Any:
    """The value, with arrays and records wherever the example has them. Words each change."""
    is_sequence = isinstance(value, list | tuple)
    found = "a list" if isinstance(value, list) else "a plain tuple"
    if isinstance(example, np.ndarray) and is_sequence:
        changes.append(f"{found} in place of a NumPy array")
        return np.array(value)
    if isinstance(example, tuple) and is_sequence and len(value) == len(example):
        is_record = hasattr(example, "_fields")
        if is_record and not hasattr(value, "_fields"):
            changes.append(f"{found} in place of the record {type(example).__name__}")
        parts = [conform(part, like, changes) for part, like in zip(value, example, strict=True)]
        return type(example)(*parts) if is_record else tuple(parts)
    if isinstance(example, list) and example and is_sequence:
        return [conform(item, example[0], changes) for item in value]
    return value


def is_loose(value: Any, example: Any) -> bool:
    changes: list[str] = []
    conform(value, example, changes)
    return bool(changes)


def tripped_by(
    failed: FailedCase,
    examples: Mapping[str, Any],
    session: Session,
    spare: Session,
    reference: Functions,
    seconds: float,
) -> dict[str, str]:
    """What each helper returned amiss, if putting that right mends the case.

    `examples` has a proper result of each helper, by function. `spare` is a second worker with the
    same program, in which the helpers run while `session` calls them as stand-ins.
    """
    changes: dict[str, list[str]] = {function: [] for function in examples}

    def conformed(function: str) -> StandIn:
        def stand_in(args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
            result = spare.call(function, args, kwargs, seconds)
            return conform(result, examples[function], changes[function])

        return stand_in

    session.use_stand_ins({function: conformed(function) for function in examples})
    try:
        again = try_case(failed.check, failed.case, Caller(session, seconds), reference)
    except OutOfContract:
        return {}
    finally:
        session.use_stand_ins({})
    # The caller may have a fault of its own, which shows only once it no longer trips.
    got_further = again and failed.kind is FaultKind.RAISED and again.kind is FaultKind.WRONG
    if again and not got_further:
        return {}
    return {function: found[0] for function, found in changes.items() if found}
