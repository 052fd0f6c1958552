"""The object behind the `submission` fixture."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

from marginkit.checking import slips
from marginkit.program.reader import Program
from marginkit.sandbox.host.faults import ArgumentChanged, CallFailed
from marginkit.sandbox.protocol import FaultKind


class Runner(Protocol):
    """A sandbox Session, a Lookahead on one, or the in-process runner that `--debug` uses."""

    program: Program
    prints: str

    @property
    def seconds_spent(self) -> float: ...

    def call(
        self, function: str, args: Sequence[Any], kwargs: Mapping[str, Any], seconds: float
    ) -> Any: ...

    def timed(self, function: str, args: Sequence[Any], seconds: float) -> tuple[Any, float]: ...


class Caller:
    """Calls a program's functions, within a limit on each call and another on them all."""

    def __init__(self, runner: Runner, call_seconds: float, all_seconds: float = math.inf) -> None:
        self.runner = runner
        self.call_seconds = call_seconds
        self.last_call: tuple[str, Sequence[Any]] | None = None
        self.last_result: Any = None
        self.refusal = ""  # once it is set, every call fails at once as a time-out, with this text
        self._all_seconds = all_seconds
        self._spent = 0.0

    def __getattr__(self, function: str) -> Callable[..., Any]:
        if function not in self.runner.program.functions:
            raise AttributeError(f"{function} is not the function of any task")
        return partial(self._call, function)

    @property
    def is_out_of_time(self) -> bool:
        return self._spent > self._all_seconds

    def timed(self, function: str, *args: Any, limit: float) -> tuple[Any, float]:
        """It has a limit of its own, and does not count towards the limit on all calls."""
        self._begin(function, args)
        before = self.runner.seconds_spent
        try:
            self.last_result, seconds = self.runner.timed(function, args, limit)
        except ArgumentChanged as change:
            self._charge(change)
            seconds = self.runner.seconds_spent - before
        return self.last_result, seconds

    def _call(self, function: str, /, *args: Any, **kwargs: Any) -> Any:
        self._begin(function, args)
        if self.is_out_of_time:
            limit = f"{self._all_seconds:.3g} s"
            message = f"{function} used up the {limit} that all its checks may take."
            raise CallFailed(FaultKind.TIMEOUT, message)
        before = self.runner.seconds_spent
        try:
            self.last_result = self.runner.call(function, args, kwargs, self.call_seconds)
        except ArgumentChanged as change:
            self._charge(change)
        finally:
            self._spent += self.runner.seconds_spent - before
        return self.last_result

    def _begin(self, function: str, args: Sequence[Any]) -> None:
        self.last_call, self.last_result = (function, args), None
        if self.refusal:
            raise CallFailed(FaultKind.TIMEOUT, f"{function} {self.refusal}")

    def _charge(self, change: ArgumentChanged) -> None:
        listener = slips.listener.get()
        if not listener:
            raise change
        self.last_result = change.result
        listener(slips.CHANGED_ARGUMENT, change)
