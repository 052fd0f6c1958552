"""The CPU time that one submission may use."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass
class _Account:
    limit: float
    used: float = 0.0


class TimeBudget:
    """Calls and loading are charged to it. Feedback has its own time, so it can cost no points."""

    def __init__(self, seconds: float = math.inf, feedback_seconds: float = 0.0) -> None:
        self.seconds = seconds
        self._scoring = self._charged = _Account(seconds)
        self._feedback = _Account(feedback_seconds)

    def charge(self, seconds: float) -> None:
        self._charged.used += seconds

    @property
    def used(self) -> float:
        return self._charged.used

    @property
    def is_used_up(self) -> bool:
        return self._charged.used > self._charged.limit

    @contextmanager
    def for_feedback(self) -> Iterator[None]:
        self._charged = self._feedback
        try:
            yield
        finally:
            self._charged = self._scoring
