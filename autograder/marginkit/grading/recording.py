"""What the handout has in place of the solutions and the mistakes: a record of their outputs."""

from collections.abc import Mapping
from typing import Any

from marginkit.assignment.layout import Assignment
from marginkit.checking.lookahead import Script
from marginkit.checking.reference import Reference
from marginkit.checking.suite import Check
from marginkit.feedback.diagnosis import KnownMistake
from marginkit.sandbox import wire
from marginkit.sandbox.host.session import StandIn

RECORDING = "checks/recorded.bin"


def encode_recording(
    reference: Reference, mistakes: Mapping[str, list[KnownMistake]], examples: Mapping[str, Any]
) -> bytes:
    return wire.encode([reference.answers, mistakes, examples])


class RecordedSolutions:
    def __init__(self, assignment: Assignment, records: Mapping[str, Any]) -> None:
        content = (assignment.root / RECORDING).read_bytes()
        answers, self._mistakes, self._examples = wire.decode(content, records)
        self.reference = Reference(None, records, answers)

    def known_mistakes(self, task: str) -> list[KnownMistake]:
        return [KnownMistake(*row) for row in self._mistakes.get(task, [])]

    def example(self, task: str) -> Any:
        return self._examples.get(task)

    def vouch_for(self, check: Check) -> None:
        """`release` has done so."""

    def script(self, task: str) -> Script:
        return Script()

    def stand_in(self, task: str) -> StandIn:
        raise LookupError("the handout has no solutions")

    def close(self) -> None:
        """There is no worker to end."""
