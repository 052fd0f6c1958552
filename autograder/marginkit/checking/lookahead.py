"""Sending a task's calls in batches, since a trip over the pipe costs more than most calls do.

The checks make much the same calls to every right submission. So those that they made to the
reference are sent ahead, and each outcome is handed over once the check asks that very question.
The script is the same for every student, so no score depends on who was graded before.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from marginkit.sandbox import protocol
from marginkit.sandbox.host.session import Handles, Session

Script = list[bytes | None]  # encoded calls, with None for one that passes a function


class Lookahead:
    prints = ""

    def __init__(self, session: Session, script: Script) -> None:
        self.program = session.program
        self.calls_made: Script = []
        self._session, self._unsent = session, list(script)
        self._sent: list[bytes] = []
        self._outcomes: list[Any] = []  # of those that were sent

    @property
    def seconds_spent(self) -> float:
        return self._session.seconds_spent

    def timed(self, function: str, args: Sequence[Any], seconds: float) -> tuple[Any, float]:
        return self._session.timed(function, args, seconds)

    def call(
        self, function: str, args: Sequence[Any], kwargs: Mapping[str, Any], seconds: float
    ) -> Any:
        handles: Handles = []
        call = protocol.encode(protocol.Call(function, list(args), dict(kwargs)), handles)
        self.calls_made.append(None if handles else call)
        if call not in self._sent and call in self._unsent:
            self._send_from(call, function, seconds)
        # A check that draws until it is sure may ask for more calls, or fewer, than the script has.
        if call not in self._sent:
            return self._session.call(function, args, kwargs, seconds)
        position = self._sent.index(call)
        outcome = self._outcomes[position]
        del self._sent[: position + 1], self._outcomes[: position + 1]
        return self._session.unpack(function, args, outcome)

    def _send_from(self, first: bytes, function: str, seconds: float) -> None:
        del self._unsent[: self._unsent.index(first)]
        batch = []
        for call in self._unsent:
            if call is None:
                break
            batch.append(call)
        self._outcomes = self._session.call_many(function, batch, seconds)
        self._sent = batch[: len(self._outcomes)]
        del self._unsent[: len(self._sent)]
