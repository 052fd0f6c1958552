"""The order in which edits are tried: by cost, and by what earlier tries showed of each line."""

import heapq
import re
from collections import Counter

from marginkit.checking.cases import FailedCase
from marginkit.feedback.edits.edit import SmallEdit
from marginkit.feedback.own_code import Piece
from marginkit.feedback.trials import Verdict

# A line seems to have no bearing on the failure once this many edits to it have not moved that.
IDLE_EDITS = 8
FOR_AN_IDLE_LINE = 0.5
ALWAYS_WORTH_TRYING = 1.5
_NUMBER = re.compile(r"-?\d[\d.e+-]*")


class EditQueue:
    def __init__(self, edits: list[SmallEdit], failed: FailedCase) -> None:
        self._edits, self._message = edits, _message(failed)
        self._waiting = [(round(edit.cost, 2), index, False) for index, edit in enumerate(edits)]
        heapq.heapify(self._waiting)
        self._tried: Counter[tuple[Piece, int]] = Counter()
        self._telling: set[tuple[Piece, int]] = set()

    def take(self, count: int) -> list[SmallEdit]:
        taken: list[SmallEdit] = []
        while self._waiting and len(taken) < count:
            cost, index, was_put_off = heapq.heappop(self._waiting)
            edit = self._edits[index]
            line = edit.piece, edit.line
            is_idle = self._tried[line] >= IDLE_EDITS and line not in self._telling
            if is_idle and cost > ALWAYS_WORTH_TRYING and not was_put_off:
                heapq.heappush(self._waiting, (cost + FOR_AN_IDLE_LINE, index, True))
            else:
                taken.append(edit)
        return taken

    def learn(self, edit: SmallEdit, verdict: Verdict) -> None:
        """An edit moves the failure if it leaves it the same but for its numbers."""
        self._tried[edit.piece, edit.line] += 1
        message = _message(verdict.failed) if verdict.failed else self._message
        is_alike = _NUMBER.sub("", message) == _NUMBER.sub("", self._message)
        if is_alike and message != self._message:
            self._telling.add((edit.piece, edit.line))


def _message(failed: FailedCase) -> str:
    return str(getattr(failed.error, "message", failed.error))
