"""A student's grade: what the checks found, with marks, overrides and lateness applied."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel, TypeAdapter

from marginkit.assignment.manifest import Manifest, Question
from marginkit.checking.results import CodeResult, TaskResult
from marginkit.gradebook.lateness import Lateness, assess
from marginkit.gradebook.store import Gradebook
from marginkit.lms.roster import Matches, match
from marginkit.lms.submission import Origin
from marginkit.sheets.reading import Sheet
from marginkit.written.marking import WrittenAnswer

ANSWERS = TypeAdapter(list[WrittenAnswer])
CONSONANTS = str.maketrans("0123456789abcdef", "BCDFGHJKMNPQRSTV")
TOTAL, DUE, SUBMITTED = "total", "due", "submitted"


class Mark(BaseModel):
    """What a marker decided. It holds no points for the items, so the rubric can change."""

    earned: list[str]
    adjust: float = 0
    comment: str = ""
    version: str  # of the answer that the marker read


class RubricLine(BaseModel):
    id: str
    text: str
    points: float
    earned: bool


class QuestionResult(BaseModel):
    id: str
    prompt: str
    text: str
    status: str  # a WrittenAnswer's, or "marked"
    score: float | None
    max_score: float
    bonus: bool
    words: int
    over_limit: bool
    message: str
    version: str  # changes when the answer does
    mark: Mark | None = None
    rubric: tuple[RubricLine, ...] = ()

    @property
    def changed_since_marking(self) -> bool:
        return self.mark is not None and self.mark.version != self.version

    @property
    def outdated_mark(self) -> str | None:
        """Why the answer must be marked again."""
        if self.changed_since_marking:
            return f"The answer to {self.id} has changed since it was marked."
        if self.mark and (gone := {*self.mark.earned} - {line.id for line in self.rubric}):
            return f"The mark for {self.id} has item {min(gone)}, which the rubric has lost."
        return None


class Override(BaseModel):
    item: str
    score: float
    was: float | None
    reason: str
    work_changed: bool


class Grade(BaseModel):
    """The contents of results/NAME.json."""

    student: str
    name: str
    assignment: str
    status: str
    message: str
    score: float | None = None  # None after a grader error
    max_score: float
    tasks: list[TaskResult]
    questions: list[QuestionResult]
    scores: dict[str, float | None] = {}  # of every task and question; None if there is none yet
    pending: list[str] = []
    lateness: Lateness | None = None
    overrides: list[Override] = []
    notes: list[str]  # for the student
    warnings: list[str]  # for staff
    unsettled: list[str] = []  # what staff must decide before the score can be exported
    protections: list[str]
    hash: str
    source: str
    fingerprint: str  # of the checks and libraries that graded it

    @property
    def is_overridden(self) -> bool:
        """Whether staff have set the total. That override comes last."""
        return bool(self.overrides) and self.overrides[-1].item == TOTAL


def letters(text: str, count: int) -> str:
    """A hash in consonants alone, which no spreadsheet takes for a number or a date."""
    return hashlib.sha256(text.encode()).hexdigest()[:count].translate(CONSONANTS)


def basis(digest: str, automatic: float | None) -> str:
    """What an override rests on: the files, and the score that it replaced."""
    return json.dumps([digest, automatic])


class Grades:
    """The class's grades, computed one at a time so that memory stays flat."""

    def __init__(self, book: Gradebook) -> None:
        self.book = book
        self.manifest: Manifest = book.manifest
        rows = book.db.execute("SELECT student, origin FROM students ORDER BY lower(student), 1")
        self.origins = {student: Origin.model_validate_json(origin) for student, origin in rows}
        saved = book.get("roster")
        self.roster = Sheet.model_validate(saved) if saved else None
        self.matches = match(self.roster, self.origins) if self.roster else Matches()
        self.absent = set(book.get("absent", []))
        self.fingerprint = book.get("fingerprint")

    def __iter__(self) -> Iterator[Grade]:
        return map(self.of, self.origins)

    def of(self, student: str) -> Grade:
        query = self.book.db.execute
        row = query("SELECT * FROM students WHERE student = ?", (student,)).fetchone()
        marks = dict(query("SELECT question, mark FROM marks WHERE student = ?", (student,)))
        decisions = query("SELECT * FROM decisions WHERE student = ?", (student,))
        origin, person = self.origins[student], self.matches.people.get(student)
        code = CodeResult.model_validate_json(row["code"])
        asked = self.manifest.scored_questions
        grade = Grade(
            student=student,
            name=(person and person.name) or origin.name or student,
            assignment=self.manifest.title,
            status=code.status,
            message=code.message,
            max_score=self.manifest.max_score,
            tasks=code.tasks,
            questions=[
                _question(asked[answer.id], answer, marks.get(answer.id), row["digest"])
                for answer in ANSWERS.validate_json(row["answers"])
                if answer.id in asked
            ],
            notes=[*origin.notes, *code.notes],
            warnings=origin.warnings,
            protections=code.protections,
            hash=row["digest"],
            source=origin.source,
            fingerprint=row["fingerprint"],
        )
        time = origin.submitted_at or (person.submitted_at if person else None)
        self._add_up(grade, {decision["subject"]: decision for decision in decisions}, time)
        grade.warnings += self._warnings(grade)
        grade.unsettled = list(self._unsettled(grade, origin))
        return grade

    def _add_up(
        self, grade: Grade, decisions: dict[str, sqlite3.Row], submitted_at: datetime | None
    ) -> None:
        def overridden(item: str, automatic: float | None) -> float | None:
            if (decision := decisions.get(item)) is None:
                return automatic
            score, reason = float(decision["value"]), decision["reason"]
            changed = decision["basis"] != basis(grade.hash, automatic)
            grade.overrides.append(
                Override(item=item, score=score, was=automatic, reason=reason, work_changed=changed)
            )
            return score

        def time(subject: str) -> datetime | None:
            decision = decisions.get(subject)
            return datetime.fromisoformat(decision["value"]) if decision else None

        failed = grade.status == "grader_error"
        parts: list[TaskResult | QuestionResult] = [*grade.tasks, *grade.questions]
        found = {part.id: part.score for part in parts}
        for id in [*self.manifest.scored_tasks, *self.manifest.scored_questions]:
            grade.scores[id] = overridden(id, found.get(id, None if failed else 0.0))
        for task in grade.tasks:
            task.score = grade.scores.get(task.id) or 0.0
        for question in grade.questions:
            question.score = grade.scores[question.id]
            if question.score is None:
                grade.pending.append(question.id)
            elif question.status == "pending":
                question.status = "marked"
        earned = sum(score or 0 for score in grade.scores.values())
        if rule := self.manifest.late:
            grade.lateness = assess(rule, time(SUBMITTED) or submitted_at, time(DUE), earned)
            earned -= grade.lateness.penalty
        grade.score = overridden(TOTAL, None if failed else round(float(earned), 2))

    def _warnings(self, grade: Grade) -> Iterator[str]:
        if grade.student in self.absent:
            yield "Not in the latest download. The earlier result is kept."
        if unseen := [q.id for q in grade.questions if q.status == "pending" and not q.text]:
            yield f"Look in the files for the answers to {', '.join(unseen)}: none could be read."
        if (late := grade.lateness) and late.percent == 100:
            yield f"{late.days} days late, so the late rule takes the whole score."

    def _unsettled(self, grade: Grade, origin: Origin) -> Iterator[str]:
        # Nothing under an overridden total counts.
        for override in [grade.overrides[-1]] if grade.is_overridden else grade.overrides:
            if override.work_changed:
                yield (
                    f"The work or score under the override of {override.item} has changed. "
                    "Set it again, or clear it."
                )
        if grade.is_overridden:
            return
        if grade.fingerprint != self.fingerprint:
            yield "Graded with older checks than the rest of the class. Grade it again, or drop it."
        for question in grade.questions:
            if question.outdated_mark and question.id not in (o.item for o in grade.overrides):
                yield f"{question.outdated_mark} `marks write` includes it."
        late = grade.lateness
        if late and origin.marked_late and not late.submitted_at and not late.extended:
            yield "Marked late, but without a time. Use `marks submitted` or `marks extend`."


def _question(
    question: Question, answer: WrittenAnswer, saved_mark: str | None, digest: str
) -> QuestionResult:
    # An answer that could not be read out is somewhere in the files.
    version = letters(" ".join(answer.text.split()) or digest, 6)
    result = QuestionResult(**vars(answer), prompt=question.wording, version=version)
    if not question.is_automatic:
        result.max_score = question.points
    if saved_mark:
        mark = result.mark = Mark.model_validate_json(saved_mark)
        result.rubric = tuple(
            RubricLine(**vars(item), earned=item.id in mark.earned) for item in question.rubric
        )
        points = mark.adjust + sum(line.points for line in result.rubric if line.earned)
        result.score = round(min(max(points, 0.0), result.max_score), 4)
        result.status = "marked"
    return result
