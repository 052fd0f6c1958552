"""Who is reading which answer, so that two markers are not handed the same one."""

import threading
import time
from collections.abc import Iterable

KEPT_SECONDS = 150  # an open page renews it; a browser lets a hidden tab do so once a minute


class Handouts:
    """A marker has at most one answer to each question. Answers are known by their codes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[tuple[str, str], tuple[str, float]] = {}  # by question and marker

    def take_first(self, marker: str, question: str, codes: Iterable[str]) -> str | None:
        """Hand over the first of these that nobody else has."""
        with self._lock:
            others = self._readers(question, marker)
            code = next((code for code in codes if code not in others), None)
            if code:
                self._held[question, marker] = code, time.monotonic() + KEPT_SECONDS
            return code

    def other_readers(self, marker: str, question: str) -> dict[str, str]:
        """Their names, by the code of the answer that each has."""
        with self._lock:
            return self._readers(question, marker)

    def _readers(self, question: str, but: str) -> dict[str, str]:
        now = time.monotonic()
        return {
            code: marker
            for (asked, marker), (code, until) in self._held.items()
            if asked == question and marker != but and until > now
        }
