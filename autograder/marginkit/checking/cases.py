"""Running one check on its cases."""

import copy
from dataclasses import dataclass

import numpy as np
import pytest

from marginkit.checking import slips
from marginkit.checking.api import Case, Functions, OutOfContract, Wrong
from marginkit.checking.callers import Caller
from marginkit.checking.reference import NotRecorded, ReferenceFailed
from marginkit.checking.suite import Check
from marginkit.errors import MachineFault, UserError
from marginkit.sandbox.host.faults import CallFailed
from marginkit.sandbox.protocol import FaultKind


class CheckSkipped(OutOfContract):
    """The check called pytest.skip(), so it neither earns points nor costs any."""


@dataclass
class FailedCase:
    """A failed case, as it happened. Wording it is put off, since shrinking discards most."""

    case: Case
    error: BaseException
    call: tuple[str, list[object]] | None  # the function that was last called, and its arguments
    result: object
    prints: str
    check: Check  # the one that ran it
    slip: str | None = None  # the name of the check that it is charged to instead, if any

    @property
    def kind(self) -> FaultKind:
        return self.error.kind if isinstance(self.error, CallFailed) else FaultKind.WRONG

    @property
    def may_be_slowness(self) -> bool:
        """Required checks are those that time their calls."""
        is_timed = self.check.required and self.kind is FaultKind.WRONG
        return is_timed or self.kind is FaultKind.TIMEOUT

    @property
    def mistake(self) -> str | None:
        return self.error.mistake if isinstance(self.error, Wrong) else None


def fresh(case: Case) -> Case:
    """A case is used for every submission, so its generators must not be used up."""
    return tuple(copy.deepcopy(x) if isinstance(x, np.random.Generator) else x for x in case)


def try_case(
    check: Check,
    case: Case,
    submission: Caller,
    reference: Functions,
    slips_found: dict[str, FailedCase] | None = None,
) -> FailedCase | None:
    """Slips go into `slips_found`, by their check's name. Without it, a slip is a failure too."""
    found = {} if slips_found is None else slips_found

    def as_it_happened(error: BaseException, slip: str | None = None) -> FailedCase:
        call = submission.last_call and (submission.last_call[0], list(submission.last_call[1]))
        result, prints = submission.last_result, submission.runner.prints
        return FailedCase(case, error, call, result, prints, check, slip)

    def note_slip(title: str, error: Exception) -> None:
        if title not in check.slip_checks:
            raise error
        if (name := check.slip_checks[title]) not in found:
            found[name] = as_it_happened(error, name)

    submission.last_call = None
    try:
        with np.errstate(all="ignore"), slips.listening(note_slip):
            check.run(submission, reference, fresh(case))
    except (OutOfContract, ReferenceFailed, MachineFault, UserError):
        raise
    except (pytest.skip.Exception, pytest.xfail.Exception):
        raise CheckSkipped from None
    except (Exception, pytest.fail.Exception) as error:
        return as_it_happened(error)
    return next(iter(found.values()), None) if slips_found is None else None


def run_check(
    check: Check,
    submission: Caller,
    reference: Functions,
    slips_found: dict[str, FailedCase] | None = None,
) -> FailedCase | None:
    """The first case that fails, if any does. Raises CheckSkipped."""
    for case in check.family.inputs:
        try:
            if failed := try_case(check, case, submission, reference, slips_found):
                return failed
        except NotRecorded:
            raise UserError(
                f"{check.name} has no recorded answer. Unzip a fresh copy of the checks folder, "
                "and run: pip install -r requirements.txt"
            ) from None
        except CheckSkipped:
            raise
        except OutOfContract:
            continue
    return None
