"""Running one check, explaining its failure, and shrinking the input that shows it."""

import copy
import time
import traceback
from dataclasses import dataclass

import numpy as np
import pytest

from marginkit.assignment.manifest import Manifest
from marginkit.checking import display
from marginkit.checking.api import Case, Functions, OutOfContract, Wrong
from marginkit.checking.callers import Caller, NotRecorded, ReferenceFailed
from marginkit.checking.results import Failure
from marginkit.checking.suite import Check
from marginkit.errors import UserError
from marginkit.intake.program import Program
from marginkit.sandbox.faults import CallFailed

SHRINK_TRIES = 300
SHRINK_SECONDS = 1.0


@dataclass
class Miss:
    """A failed case, as it happened. Wording it is put off, since shrinking discards most."""

    case: Case
    error: BaseException
    call: tuple[str, list[object]] | None
    result: object
    prints: str

    @property
    def kind(self) -> str:
        return self.error.kind if isinstance(self.error, CallFailed) else "wrong"

    @property
    def mistake(self) -> str | None:
        return self.error.mistake if isinstance(self.error, Wrong) else None


def fresh(case: Case) -> Case:
    """A case is used for every submission, so its generators must not be used up."""
    return tuple(copy.deepcopy(x) if isinstance(x, np.random.Generator) else x for x in case)


def try_case(check: Check, case: Case, submission: Caller, reference: Functions) -> Miss | None:
    submission.last_call = None
    try:
        with np.errstate(all="ignore"):
            check.run(submission, reference, fresh(case))
    except (OutOfContract, ReferenceFailed, UserError):
        raise
    except (Exception, pytest.fail.Exception) as error:
        call = submission.last_call and (submission.last_call[0], list(submission.last_call[1]))
        return Miss(case, error, call, submission.last_result, submission.runner.prints)
    return None


def run_check(check: Check, submission: Caller, reference: Functions) -> Miss | None:
    for case in check.family.inputs:
        try:
            if miss := try_case(check, case, submission, reference):
                return miss
        except NotRecorded:
            raise UserError(
                f"{check.name} has no recorded answer. Unzip a fresh copy of the checks folder, "
                "and run: pip install -r requirements.txt"
            ) from None
        except OutOfContract:
            continue
    return None


def shrink(check: Check, miss: Miss, submission: Caller, reference: Functions) -> Miss:
    """Take the first simpler case that fails in the same way, again and again."""
    simpler = check.family.simpler
    if simpler is None or miss.kind not in ("wrong", "raised", "changed"):
        return miss
    candidates = iter(simpler(miss.case))
    deadline = time.perf_counter() + SHRINK_SECONDS
    for _ in range(SHRINK_TRIES):
        if (case := next(candidates, None)) is None or time.perf_counter() > deadline:
            break
        try:
            smaller = try_case(check, case, submission, reference)
        except (OutOfContract, ReferenceFailed):
            continue
        if smaller and smaller.kind == miss.kind:
            miss, candidates = smaller, iter(simpler(case))
    return miss


def explain(miss: Miss, program: Program, manifest: Manifest) -> Failure:
    failure = Failure(message="", prints=miss.prints)
    match miss.error:
        case CallFailed() as fault:
            failure.status, failure.message = fault.status, str(fault)
            failure.traceback = fault.traceback
        case Wrong(message, expected, actual, plot):
            failure.message, failure.plot = message, plot
            failure.expected = None if expected is None else _worded(expected)
            failure.actual = display.show(miss.result) if actual is None else _worded(actual)
        case AssertionError() | pytest.fail.Exception() as error:
            failure.message = str(error)[:1000] or f"This does not hold: {_condition(error)}"
            failure.actual = display.show(miss.result)
        case error:
            failure.message = f"The result is not of the form asked for ({type(error).__name__})."
            failure.actual = display.show(miss.result)
    if miss.call:
        function, args = miss.call
        names = program.functions[function].parameters
        names = [*names, *(f"argument {i + 1}" for i in range(len(names), len(args)))]
        failure.inputs = {name: display.show(arg) for name, arg in zip(names, args, strict=False)}
        failure.reproduce = display.line_to_paste(manifest, function, args)
    return failure


def _worded(value: object) -> str:
    return value if isinstance(value, str) else display.show(value)


def _condition(error: BaseException) -> str:
    """The text of a bare `assert`."""
    line = traceback.extract_tb(error.__traceback__)[-1].line or ""
    return line.removeprefix("assert ")
