"""The object behind the `reference` fixture: the right answers, each computed once."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from marginkit.checking.api import OutOfContract
from marginkit.checking.callers import Runner
from marginkit.sandbox import lent, wire
from marginkit.sandbox.host.faults import CallFailed

REFERENCE_SECONDS = 60
MAX_REMEMBERED_BYTES = 32 * 2**20


class ReferenceFailed(Exception):
    """The reference solution could not answer: the grader's fault, and never the student's."""


class NotRecorded(OutOfContract):
    pass


class Reference:
    """Without a runner, as in the handout, it has only the `answers` that it starts with.

    A function among the arguments is known only by what it returns. So the answer to such a call
    is kept as a chain: what the reference asked of the function, and, under a key made from the
    reply, what it did next.
    """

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
        handles: list[Callable[..., Any]] = []
        question = wire.encode([function, args, kwargs], handles)
        key = _key(question)
        if self._runner is None or (key in self.answers and not handles):
            return self._recall(key, handles, args)

        def watched(number: int, *inner_args: Any, **inner_kwargs: Any) -> Any:
            nonlocal key
            self._remember(key, ["ask", number, inner_args, inner_kwargs])
            reply = handles[number](*inner_args, **inner_kwargs)
            key = _key(key.encode() + wire.encode(reply))
            return reply

        _, copies, named = wire.decode(question, self._records, lambda n: partial(watched, n))
        try:
            answer = self._runner.call(function, copies, named, REFERENCE_SECONDS)
        except CallFailed as fault:
            raise ReferenceFailed(f"In the reference solution, {fault}") from None
        self._remember(key, ["answer", answer, lent.states(copies)])
        lent.advance(args, lent.states(copies))
        return answer

    def _recall(self, key: str, handles: list[Callable[..., Any]], args: Sequence[Any]) -> Any:
        while key in self.answers:
            match wire.decode(self.answers[key], self._records):
                case ["answer", answer, states]:
                    lent.advance(args, states)
                    return answer
                case [_, number, inner_args, inner_kwargs]:
                    reply = handles[number](*inner_args, **inner_kwargs)
                    key = _key(key.encode() + wire.encode(reply))
        raise NotRecorded

    def _remember(self, key: str, entry: list[Any]) -> None:
        if self._room > 0 and key not in self.answers:
            self.answers[key] = wire.encode(entry)
            self._room -= len(self.answers[key])


def _key(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
