"""Trying, on each task, a table of the public answers and each of those answers as a constant."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from marginkit.checking.api import Functions
from marginkit.checking.callers import Caller
from marginkit.checking.cases import CheckSkipped, run_check
from marginkit.checking.suite import Check
from marginkit.program.reader import Program
from marginkit.sandbox import wire


class AnswerTable:
    """Takes the place of a worker. It learns from the reference, and then only recalls."""

    prints = ""
    seconds_spent = 0.0

    def __init__(self, program: Program, reference: Functions) -> None:
        self.program = program
        self.answers: dict[bytes, Any] = {}
        self.teacher: Functions | None = reference
        self.otherwise: Any = None  # the answer to any call that it has not learned

    def call(
        self, function: str, args: Sequence[Any], kwargs: Mapping[str, Any], seconds: float
    ) -> Any:
        key = wire.encode([function, list(args), dict(kwargs)], [])
        if self.teacher:
            self.answers[key] = getattr(self.teacher, function)(*args, **kwargs)
        return self.answers.get(key, self.otherwise)

    def timed(self, function: str, args: Sequence[Any], seconds: float) -> tuple[Any, float]:
        return self.call(function, args, {}, seconds), 0.0


def passed_by_a_table(checks: list[Check], program: Program, reference: Functions) -> Iterator[str]:
    """The titles of the hidden, ordinary checks that it passes. Any one would earn it points."""
    table = AnswerTable(program, reference)
    submission = Caller(table, math.inf)
    for check in checks:
        if check.public and not check.required:
            with suppress(CheckSkipped):
                run_check(check, submission, reference)
    table.teacher = None
    constants = {wire.encode(answer): answer for answer in table.answers.values()}
    for check in checks:
        if check.public or check.special:
            continue
        for constant in constants.values():
            table.otherwise = constant
            with suppress(CheckSkipped):
                if not run_check(check, submission, reference):
                    yield check.family.title
                    break
