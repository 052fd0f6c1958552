"""Calling the student's functions with some of their definitions replaced."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from marginkit.sandbox import protocol, wire
from marginkit.sandbox.host.session import Handles, Session
from marginkit.sandbox.protocol import Patch


class MadeCall(NamedTuple):
    function: str
    call: bytes
    outcome: bytes


class PatchedRunner:
    """Takes a Session's place behind a Caller, so that any check can run on the patched code."""

    def __init__(
        self, session: Session, patches: list[Patch], max_lines: int = 0, is_trace: bool = False
    ) -> None:
        self.program, self.prints = session.program, ""
        self.outcomes: dict[bytes, bytes] = {}  # known in advance, by the encoded call
        self.calls: list[MadeCall] = []
        self.passes_functions = False
        self.traces: list[list[Any]] = []  # the notes of each call
        self._session, self._patches = session, patches
        self._max_lines, self._is_trace = max_lines, is_trace

    @property
    def seconds_spent(self) -> float:
        return self._session.seconds_spent

    def request(self, call: bytes) -> bytes:
        patches = [list(patch) for patch in self._patches]
        return protocol.encode(protocol.Patched(call, patches, self._max_lines, self._is_trace))

    def call(
        self, function: str, args: Sequence[Any], kwargs: Mapping[str, Any], seconds: float
    ) -> Any:
        handles: Handles = []
        call = protocol.encode(protocol.Call(function, list(args), dict(kwargs)), handles)
        self.passes_functions |= bool(handles)
        # An outcome serves once: a check may repeat a call to see whether the result repeats.
        outcome = self.outcomes.pop(call, None)
        if outcome is None:
            outcome = self._session.call_many(function, [self.request(call)], seconds, handles)[0]
            self.prints = self._session.prints
        if self._is_trace:
            with suppress(wire.Malformed):
                if isinstance(traced := self._session.read(outcome), protocol.Traced):
                    outcome = traced.outcome
                    self.traces.append(traced.notes)
        self.calls.append(MadeCall(function, call, outcome))
        return self._session.unpack(function, args, outcome)

    def timed(self, function: str, args: Sequence[Any], seconds: float) -> tuple[Any, float]:
        before = self.seconds_spent
        return self.call(function, args, {}, seconds), self.seconds_spent - before
