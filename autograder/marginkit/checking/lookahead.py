"""Sending a task's calls in batches, since a trip over the pipe costs more than most calls do.

The checks make the same calls to every right submission. So the calls of the last run that passed
are sent ahead, and each reply is handed over once the check asks that very question.
"""

import itertools
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from marginkit.sandbox.session import Session, call_request

Script = list[bytes | None]  # None for a call that passes a function


class Lookahead:
    prints = ""

    def __init__(self, session: Session, script: Script) -> None:
        self.program = session.program
        self.made: Script = []
        self._session, self._script = session, script
        self._ready: deque[tuple[bytes, Any]] = deque()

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
        position = len(self.made)
        self.made.append(None if handles else request)
        if not self._ready and self._script[position : position + 1] == [request]:
            ahead = list(filter(None, itertools.takewhile(bool, self._script[position:])))
            replies = self._session.call_many(function, ahead, seconds)
            self._ready.extend(zip(ahead, replies, strict=False))
        if self._ready and self._ready[0][0] == request:
            return self._session.unpack(function, args, self._ready.popleft()[1])
        self._ready.clear()
        return self._session.call(function, args, kwargs, seconds)
