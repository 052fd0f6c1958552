"""Sending a task's calls in batches, since a trip over the pipe costs more than most calls do.

The checks make much the same calls to every right submission. So those of the last run that passed
are sent ahead, and each reply is handed over once the check asks that very question.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from marginkit.sandbox.session import Session, call_request

Script = list[bytes | None]  # None for a call that passes a function


class Lookahead:
    prints = ""

    def __init__(self, session: Session, script: Script) -> None:
        self.program = session.program
        self.made: Script = []
        self._session, self._unsent = session, list(script)
        self._sent: list[bytes] = []
        self._replies: list[Any] = []

    @property
    def seconds_spent(self) -> float:
        return self._session.seconds_spent

    def timed(self, function: str, args: Sequence[Any], seconds: float) -> tuple[Any, float]:
        return self._session.timed(function, args, seconds)

    def call(
        self, function: str, args: Sequence[Any], kwargs: Mapping[str, Any], seconds: float
    ) -> Any:
        handles: list[Callable[..., Any]] = []
        request = call_request(function, args, kwargs, False, handles)
        self.made.append(None if handles else request)
        # A check that draws until it is sure may ask for more calls, or fewer, than last time.
        if request not in self._sent and not handles and request in self._unsent:
            del self._unsent[: self._unsent.index(request)]
            ahead = list(filter(None, itertools.takewhile(bool, self._unsent)))
            self._replies = self._session.call_many(function, ahead, seconds)[: len(ahead)]
            self._sent = ahead[: len(self._replies)]
            del self._unsent[: len(self._sent)]
        if request not in self._sent:
            return self._session.call(function, args, kwargs, seconds)
        position = self._sent.index(request)
        reply = self._replies[position]
        del self._sent[: position + 1], self._replies[: position + 1]
        return self._session.unpack(function, args, reply)
