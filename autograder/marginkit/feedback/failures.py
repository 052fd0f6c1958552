"""Putting a failed case into words for the student."""

import traceback

import pytest

from marginkit.checking.api import Wrong
from marginkit.checking.cases import FailedCase
from marginkit.checking.results import Failure
from marginkit.feedback import display
from marginkit.feedback.clues import syntax_error, where_it_stopped
from marginkit.feedback.own_code import place_in
from marginkit.program.reader import Program
from marginkit.sandbox.host.faults import CallFailed


def explain(failed: FailedCase, program: Program) -> Failure:
    if unparsed := syntax_error(failed, program):
        name, source, broken = unparsed
        place = place_in(source, broken.line)
        return Failure(
            message=f"{name} has a syntax error in {place}: {broken.reason}", place=place
        )
    failure = Failure(message="", prints=failed.prints)
    match failed.error:
        case CallFailed() as fault:
            failure.status, failure.message = fault.status, str(fault)
            failure.traceback = fault.traceback
            if clue := where_it_stopped(failed, program):
                failure.place = clue.place
        case Wrong(message, expected, actual, plot, steps=steps):
            failure.message, failure.plot, failure.steps = message, plot, steps
            failure.expected = None if expected is None else _worded(expected)
            failure.actual = display.show(failed.result) if actual is None else _worded(actual)
        case AssertionError() | pytest.fail.Exception() as error:
            failure.message = str(error)[:1000] or f"This does not hold: {_condition(error)}"
            failure.actual = display.show(failed.result)
        case error:
            failure.message = f"The result is not of the form asked for ({type(error).__name__})."
            failure.actual = display.show(failed.result)
    if failed.call:
        function, args = failed.call
        names = program.functions[function].parameters
        names = [*names, *(f"argument {i + 1}" for i in range(len(names), len(args)))]
        failure.inputs = {name: display.show(arg) for name, arg in zip(names, args, strict=False)}
        failure.reproduce = display.line_to_paste(program, function, args)
    return failure


def _worded(value: object) -> str:
    return value if isinstance(value, str) else display.show(value)


def _condition(error: BaseException) -> str:
    """The text of a bare `assert`."""
    line = traceback.extract_tb(error.__traceback__)[-1].line or ""
    return line.removeprefix("assert ")
