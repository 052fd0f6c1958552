"""One student's grade, as the pages show it and results/NAME.json holds it."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

from marginkit.assignment.manifest import Manifest
from marginkit.checking.results import TaskResult
from marginkit.gradebook.lateness import Lateness
from marginkit.gradebook.records import TOTAL, CodeComment, Mark, MarkBasis

HoldKind = Literal["regrade", "mark", "dispute", "override", "time", "group", "renamed", "doubt"]


class Hold(BaseModel):
    """Something that staff must settle before a score is exported."""

    kind: HoldKind
    item: str = ""  # the task or the question, if it is about one
    message: str  # with its remedy


class RubricLine(BaseModel):
    id: str
    text: str
    points: float
    earned: bool


class QuestionResult(BaseModel):
    id: str
    prompt: str
    text: str
    status: Literal["pending", "missing", "passed", "failed", "marked"]
    score: float | None
    max_score: float
    bonus: bool
    words: int
    over_limit: bool
    message: str
    file: str
    files: list[str]
    version: str  # changes when the answer does
    basis: MarkBasis  # what a mark that is given now would be about
    mark: Mark | None = None
    marker: str = ""
    rubric: tuple[RubricLine, ...] = ()
    changed_since_marking: bool = False
    hold: Hold | None = None  # why it must be marked again

    @property
    def needs_marker(self) -> bool:
        return self.status == "pending" or self.hold is not None


class Override(BaseModel):
    item: str
    score: float
    was: float | None
    reason: str
    work_changed: bool


class Subtotal(BaseModel):
    score: float = 0
    max_score: float = 0


class Grade(BaseModel):
    student: str
    name: str
    group: str = ""
    assignment: str
    status: Literal["graded", "unreadable", "grader_error", "not_submitted"]
    message: str
    score: float | None = None  # None after a grader error, or with nothing to score
    max_score: float
    tasks: list[TaskResult]
    questions: list[QuestionResult]
    scores: dict[str, float | None] = {}  # of every task and question; None if there is none yet
    subtotals: dict[str, Subtotal] = {}  # of "code", "written" and "bonus", where there are any
    pending: list[str] = []
    lateness: Lateness | None = None
    overrides: list[Override] = []
    comments: list[CodeComment] = []  # one with another digest is about earlier files
    notes: list[str]  # for the student
    warnings: list[str]  # for staff
    holds: list[Hold] = []
    unsettled: list[str] = []  # the holds' messages
    protections: list[str]
    hash: str
    source: str
    fingerprint: str  # of the checks and libraries that graded it

    @property
    def is_overridden(self) -> bool:
        """Whether staff have set the total."""
        return any(override.item == TOTAL for override in self.overrides)

    def override_of(self, item: str) -> Override | None:
        return next((override for override in self.overrides if override.item == item), None)

    def automatic(self, item: str) -> float | None:
        """An item's score without its override."""
        if override := self.override_of(item):
            return override.was
        return self.score if item == TOTAL else self.scores[item]


def subtotals(manifest: Manifest, scores: Mapping[str, float | None]) -> dict[str, Subtotal]:
    parts = {kind: Subtotal() for kind in ("code", "written", "bonus")}
    for kind, items in (("code", manifest.scored_tasks), ("written", manifest.scored_questions)):
        for id, item in items.items():
            part = parts["bonus" if item.mode == "bonus" else kind]
            part.score = round(part.score + (scores[id] or 0), 4)
            part.max_score = round(part.max_score + item.points, 4)
    return {kind: part for kind, part in parts.items() if part.max_score}
