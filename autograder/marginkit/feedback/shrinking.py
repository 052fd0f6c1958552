"""Making a failing input smaller, so that a student can work it by hand."""

import time

from marginkit.checking.api import Functions, OutOfContract, Wrong
from marginkit.checking.callers import Caller
from marginkit.checking.cases import FailedCase, try_case
from marginkit.checking.reference import ReferenceFailed
from marginkit.checking.suite import Check
from marginkit.sandbox.protocol import FaultKind

MAX_TRIES = 300
MAX_SECONDS = 1.0
_QUICK_TO_REPEAT = (FaultKind.WRONG, FaultKind.RAISED, FaultKind.CHANGED)


def shrink(
    check: Check, failed: FailedCase, submission: Caller, reference: Functions
) -> FailedCase:
    """Take the first simpler case that fails in the same way, again and again."""
    simpler = check.family.simpler
    if simpler is None or failed.kind not in _QUICK_TO_REPEAT:
        return failed
    candidates = iter(simpler(failed.case))

    def cpu_seconds() -> float:
        """Not wall time, so that a busy machine shows the same input."""
        return time.thread_time() + submission.runner.seconds_spent

    deadline = cpu_seconds() + MAX_SECONDS
    for _ in range(MAX_TRIES):
        if (case := next(candidates, None)) is None or cpu_seconds() > deadline:
            break
        try:
            smaller = try_case(check, case, submission, reference)
        except (OutOfContract, ReferenceFailed):
            continue
        if smaller and _way(smaller) == _way(failed):
            failed, candidates = smaller, iter(simpler(case))
    return failed


def _way(failed: FailedCase) -> tuple[object, ...]:
    """A finding must stay the same, or the input would no longer show what the hint says."""
    symptom = failed.error.symptom if isinstance(failed.error, Wrong) else None
    return failed.kind, failed.slip, symptom if isinstance(symptom, str) else None
