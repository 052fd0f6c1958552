"""Sending a task's calls in batches, since a trip over the pipe costs more than most calls do.

The checks make much the same calls to every right submission. So those that they made to the
reference are sent ahead, and each outcome is handed over once the check asks that very question.
The script is the same for every student, so no score depends on who was graded before.

Many submissions also give a check the very same answers, to the last bit. A check that has passed
those answers once would pass them again, so they are not judged a second time.
"""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from marginkit.sandbox import protocol
from marginkit.sandbox.host.session import Handles, Session

MAX_REMEMBERED = 200  # passing answers to one check


class Script:
    """The calls that a task's checks make to the reference, and the answers that have passed."""

    def __init__(self) -> None:
        self.calls: list[bytes | None] = []  # encoded, with None for one that passes a function
        # By check, and then by the calls that it made: the digests of their outcomes.
        self.passed: dict[str, dict[tuple[bytes, ...], set[bytes]]] = defaultdict(dict)


class Lookahead:
    prints = ""

    def __init__(self, session: Session, script: Script | None = None) -> None:
        self.program = session.program
        self.calls_made = Script()
        self._session, self._script = session, script or Script()
        self._unsent = list(self._script.calls)
        self._sent: list[bytes] = []
        self._outcomes: list[bytes] = []  # of those that were sent
        # The running check's calls and their outcomes. None once one was not in the script.
        self._answers: list[tuple[bytes, bytes]] | None = None

    @property
    def seconds_spent(self) -> float:
        return self._session.seconds_spent

    def has_passed(self, check: str) -> bool:
        """Whether this check has passed the next outcomes before. If so, they are used up."""
        for calls, digests in self._script.passed[check].items():
            count = len(calls)
            if tuple(self._sent[:count]) == calls and _digest(self._outcomes[:count]) in digests:
                del self._sent[:count], self._outcomes[:count]
                return True
        self._answers = []
        return False

    def note_pass(self, check: str) -> None:
        """The check that `has_passed` was last asked about has now been run, and has passed."""
        known = self._script.passed[check]
        if self._answers and sum(map(len, known.values())) < MAX_REMEMBERED:
            calls, outcomes = zip(*self._answers, strict=True)
            known.setdefault(calls, set()).add(_digest(outcomes))

    def timed(self, function: str, args: Sequence[Any], seconds: float) -> tuple[Any, float]:
        self._answers = None
        return self._session.timed(function, args, seconds)

    def call(
        self, function: str, args: Sequence[Any], kwargs: Mapping[str, Any], seconds: float
    ) -> Any:
        handles: Handles = []
        call = protocol.encode(protocol.Call(function, list(args), dict(kwargs)), handles)
        self.calls_made.calls.append(None if handles else call)
        if call not in self._sent and call in self._unsent:
            self._send_from(call, function, seconds)
        # A check that draws until it is sure may ask for more calls, or fewer, than the script has.
        if call not in self._sent:
            self._answers = None
            return self._session.call(function, args, kwargs, seconds)
        position = self._sent.index(call)
        scripted, outcome = self._sent[position], self._outcomes[position]
        del self._sent[: position + 1], self._outcomes[: position + 1]
        if self._answers is not None:
            self._answers.append((scripted, outcome))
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


def _digest(outcomes: Sequence[bytes]) -> bytes:
    sizes = str(list(map(len, outcomes))).encode()
    return hashlib.sha256(b"".join([sizes, *outcomes])).digest()
