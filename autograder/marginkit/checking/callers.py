"""The objects behind the `submission` and `reference` fixtures."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

from marginkit.checking.api import OutOfContract
from marginkit.intake.program import Program
from marginkit.sandbox import wire
from marginkit.sandbox.faults import CallFailed

REFERENCE_SECONDS = 60
MAX_REMEMBERED_BYTES = 32 * 2**20


class Runner(Protocol):
    """A sandbox Session, or the in-process one that `--debug` uses."""

    program: Program
    prints: str

    @property
    def seconds_spent(self) -> float: ...

    def call(
        self, function: str, args: Sequence[Any], kwargs: Mapping[str, Any], seconds: float
    ) -> Any: ...

    def timed(self, function: str, args: Sequence[Any], seconds: float) -> tuple[Any, float]: ...


class Caller:
    """Calls a program's functions, within a limit on each call and a budget for them all."""

    def __init__(self, runner: Runner, call_seconds: float, budget: float = float("inf")) -> None:
        self.runner = runner
        self.call_seconds = call_seconds
        self.last_call: tuple[str, Sequence[Any]] | None = None
        self.last_result: Any = None
        self._budget = budget
        self._spent = 0.0

    def __getattr__(self, function: str) -> Callable[..., Any]:
        if function not in self.runner.program.functions:
            raise AttributeError(f"{function} is not the function of any task")
        return partial(self._call, function)

    def timed(self, function: str, *args: Any, limit: float) -> tuple[Any, float]:
        """It has a limit of its own, and does not draw on the budget."""
        self.last_call, self.last_result = (function, args), None
        self.last_result, seconds = self.runner.timed(function, args, limit)
        return self.last_result, seconds

    def _call(self, function: str, /, *args: Any, **kwargs: Any) -> Any:
        self.last_call, self.last_result = (function, args), None
        if self._spent > self._budget:
            message = f"{function} used up the {self._budget:.3g} s that all its checks may take."
            raise CallFailed("timeout", message)
        before = self.runner.seconds_spent
        try:
            self.last_result = self.runner.call(function, args, kwargs, self.call_seconds)
            return self.last_result
        finally:
            self._spent += self.runner.seconds_spent - before


class ReferenceFailed(Exception):
    """The reference solution could not answer: the grader's fault, and never the student's."""


class NotRecorded(OutOfContract):
    pass


class Reference:
    """The right answers. Each is computed once, or, in the handout, read from a recording."""

    def __init__(
        self, runner: Runner | None, records: Mapping[str, Any], answers: dict[str, bytes]
    ) -> None:
        self.answers = answers
        self._runner, self._records = runner, records
        self._room = MAX_REMEMBERED_BYTES

    def __getattr__(self, function: str) -> Callable[..., Any]:
        return partial(self._answer, function)

    def timed(self, function: str, *args: Any, limit: float) -> tuple[Any, float]:
        raise TypeError("the reference's answers are remembered, so they cannot be timed")

    def _answer(self, function: str, /, *args: Any, **kwargs: Any) -> Any:
        key = hashlib.sha256(wire.encode([function, args, kwargs])).hexdigest()[:24]
        if key in self.answers:
            return wire.decode(self.answers[key], self._records)
        if self._runner is None:
            raise NotRecorded
        try:
            answer = self._runner.call(function, args, kwargs, REFERENCE_SECONDS)
        except CallFailed as fault:
            raise ReferenceFailed(f"In the reference solution, {fault}") from None
        if self._room > 0:
            self.answers[key] = wire.encode(answer)
            self._room -= len(self.answers[key])
        return answer
