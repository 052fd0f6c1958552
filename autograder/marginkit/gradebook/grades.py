"""The class's grades: what the checks found, with marks, overrides and lateness applied."""

import copy
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from marginkit.checking import scoring
from marginkit.checking.results import CodeResult, TaskResult
from marginkit.errors import UserError
from marginkit.gradebook import rollbacks
from marginkit.gradebook.grade import Grade, Hold, QuestionResult, subtotals
from marginkit.gradebook.hand_ins import HandIn
from marginkit.gradebook.marks import History, Questions
from marginkit.gradebook.overrides import Overrides
from marginkit.gradebook.records import ACCEPTED, PERSON, TOTAL, Decision, StudentRecord
from marginkit.gradebook.store.tables import Gradebook
from marginkit.lms.matching import Matches, Roster
from marginkit.lms.submission import Origin
from marginkit.sheets.reading import title_key
from marginkit.wording import counted, some

UNFINISHED = (
    "The last `marginkit grade` did not finish. Run it again: it carries on where it stopped."
)
NO_SUBMISSION = CodeResult(status="unreadable", message="Nothing was handed in.")


class Grades:
    """Each grade is computed when it is asked for, so that memory stays flat.

    Marks and decisions are read afresh each time. After any other change, make a new Grades.
    """

    def __init__(self, book: Gradebook) -> None:
        self.book, self.settings = book, book.settings()
        if self.settings.manifest is None:
            raise UserError(UNFINISHED)
        self.manifest = self.settings.manifest
        self.records = book.records()
        self.absent = set(self.settings.absent)
        self.questions = Questions(self.settings, book.questions_asked())
        self.roster = Roster(self.settings.roster) if self.settings.roster else None
        self.matches = self.matches_on(self.roster) if self.roster else Matches()
        self._item_ids = [*self.manifest.scored_tasks, *self.manifest.scored_questions]
        self._task_ids = {task.function: id for id, task in self.manifest.scored_tasks.items()}

    def __iter__(self) -> Iterator[Grade]:
        return map(self.of, self.records)

    def through(self, book: Gradebook) -> "Grades":
        """The same, read through another connection to the gradebook."""
        other = copy.copy(self)
        other.book = book
        return other

    def matches_on(self, roster: Roster) -> Matches:
        """Where staff have said whose a submission is, that stands for as long as its files do."""
        origins = {s: r.origin for s, r in self.records.items() if not r.origin.is_test_student}
        outdated = []
        for student, decision in self.book.decisions_on(PERSON).items():
            if student in origins and decision.digest == self.records[student].digest:
                person = Origin.model_validate_json(decision.value)
                origins[student] = person.model_copy(update={"source": origins[student].source})
            elif origins.pop(student, None):
                outdated.append(student)
        matches = roster.match(origins)
        for student in outdated:
            matches.unmatched[student] = "Its files have changed since `marks match`."
        return matches

    def group_of(self, student: str) -> list[str]:
        """The students who share this one's hand-in, this one included."""
        record = self.records[student]
        members = self._groups.get(title_key(record.origin.group), [student])
        return [other for other in members if self.records[other].digest == record.digest]

    @cached_property
    def feedback_notice(self) -> str | None:
        """For whatever is made from the hints and lines, while some are still to be found."""
        if due := sum(record.awaits_feedback for record in self.records.values()):
            return (
                f"The hints and marked lines of {counted(due, 'student')} are not found yet, so "
                "the mistakes are not all told apart. Grading again adds them."
            )
        return None

    def histories(self, student: str) -> dict[str, History]:
        return self.questions.histories(self.book.mark_entries(student))

    def hand_in(self, student: str, decisions: Mapping[str, Decision]) -> HandIn | None:
        record, rule = self.records[student], self.manifest.late
        if rule is None or not record.has_submission:
            return None
        has_times = bool(self.roster and self.roster.has_times)
        return HandIn(rule, record, decisions, has_times)

    def of(self, student: str) -> Grade:
        record, decisions = self.records[student], self.book.decisions(student)
        code, answers = self.book.results(student) if record.has_submission else (NO_SUBMISSION, [])
        origin, person = record.origin, self.matches.people.get(student)
        histories, asked = self.histories(student), self.manifest.scored_questions
        grade = Grade(
            student=student,
            name=(person and person.name) or origin.name or student,
            group=origin.group,
            assignment=self.manifest.title,
            status=code.status if record.has_submission else "not_submitted",
            message=code.message,
            max_score=self.manifest.max_score,
            tasks=list(self._with_present_points(code.tasks)),
            questions=[
                self.questions.result(answer, record, histories[answer.id])
                for answer in answers
                if answer.id in asked
            ],
            comments=self.book.comments(student),
            notes=[*origin.notes, *code.notes],
            warnings=[*origin.warnings, *code.warnings],
            protections=code.protections,
            hash=record.digest,
            source=origin.source,
            fingerprint=record.fingerprint,
        )
        overrides = Overrides(decisions, record.digest, self.manifest, self.questions)
        hand_in = self.hand_in(student, decisions)
        self._add_up(grade, overrides, hand_in)
        grade.warnings += self._warnings(grade, record)

        holds = [*self._holds_on_record(record), *overrides.holds()]
        if not grade.is_overridden:
            holds += self._holds_on_group(record)
            holds += _holds_on_marks(grade, histories, self.questions)
            if hand_in and (doubt := hand_in.doubt()):
                holds.append(Hold(kind="time", message=doubt))
            accepted = decisions.get(ACCEPTED)
            if not accepted or accepted.digest != record.digest:
                remedy = "Override what is wrong, then use `marks accept`."
                holds += [Hold(kind="doubt", message=f"{d} {remedy}") for d in code.doubts]
                if rollbacks.is_rolled_back(record):
                    remedy = "Grade a fresh one, or use `marks accept`, with --download for all."
                    holds.append(Hold(kind="doubt", message=f"{rollbacks.DOUBT} {remedy}"))
        if origin.is_test_student:
            grade.warnings, grade.pending, holds = [], [], []
        grade.holds, grade.unsettled = holds, [hold.message for hold in holds]
        return grade

    def _with_present_points(self, results: list[TaskResult]) -> Iterator[TaskResult]:
        for result in results:
            if id := self._task_ids.get(result.function):
                task, result.id = self.manifest.tasks[id], id
                if (result.max_score, result.bonus) != (task.points, task.mode == "bonus"):
                    scoring.give_points(result, task)
                yield result

    def _add_up(self, grade: Grade, overrides: Overrides, hand_in: HandIn | None) -> None:
        parts: list[TaskResult | QuestionResult] = [*grade.tasks, *grade.questions]
        found = {part.id: part.score for part in parts}
        is_scored = grade.status in ("graded", "unreadable")
        for id in self._item_ids:
            grade.scores[id] = overrides.score(id, found.get(id, 0.0 if is_scored else None))
        for task in grade.tasks:
            task.score = grade.scores[task.id] or 0.0
        overridden = {override.item for override in overrides.applied}
        for question in grade.questions:
            question.score = grade.scores[question.id]
            if question.id in overridden:
                question.hold = None
            if question.score is None:
                grade.pending.append(question.id)
            elif question.status == "pending":
                question.status = "marked"

        grade.subtotals = subtotals(self.manifest, grade.scores)
        earned = sum(score or 0.0 for score in grade.scores.values())
        if hand_in:
            grade.lateness = hand_in.lateness(earned)
            earned -= grade.lateness.penalty
        has_total = is_scored or (grade.status == "not_submitted" and overridden)
        grade.score = overrides.score(TOTAL, round(float(earned), 2) if has_total else None)
        grade.overrides = overrides.applied

    def _warnings(self, grade: Grade, record: StudentRecord) -> Iterator[str]:
        if grade.student in self.absent:
            yield "Not in the latest download. The earlier files are graded."
        if record.listed and record.listed.is_draft:
            yield "The worksheet calls it a draft, which was never submitted. It was graded."
        if record.listed and record.listed.other_time:
            yield "The worksheet has a new hand-in time for the same files. Is the download old?"
        if (late := grade.lateness) and late.percent == 100:
            yield f"{late.days} days late, so the late rule takes the whole score."

    def _holds_on_record(self, record: StudentRecord) -> Iterator[Hold]:
        settings = self.settings
        if settings.lost:
            yield Hold(kind="regrade", message=settings.lost)
        elif settings.unfinished:
            yield Hold(kind="regrade", message=UNFINISHED)
        elif record.has_submission and record.stamps != settings.stamps:
            message = "The assignment has changed since this was graded. Run `marginkit grade`."
            yield Hold(kind="regrade", message=message)
        elif record.has_submission and record.fingerprint != settings.fingerprint:
            message = "Graded with older checks than the others. Grade it again, or drop it."
            yield Hold(kind="regrade", message=message)
        if pair := self._maybe_renamed.get(record.student):
            old, new = pair
            message = (
                f"{old} has left the download, and {new} has come with the same files. If they "
                f"are one student, use `marks drop {old} --into {new}`. If not, grade them both."
            )
            yield Hold(kind="renamed", message=message)

    def _holds_on_group(self, record: StudentRecord) -> Iterator[Hold]:
        group = record.origin.group
        sources = self._group_hand_ins.get(title_key(group), {})
        if sources and record.student in self.absent:
            message = (
                f"It was graded in group {group}, and is no longer in it. Use `marks drop`, or "
                "override the total."
            )
            yield Hold(kind="group", message=message)
        elif len(sources) > 1:
            message = (
                f"Group {group} has different submissions: {some(sorted(sources.values()))}. Leave "
                "one in the download, and grade again. If these are not teams, rename the roster's "
                "column."
            )
            yield Hold(kind="group", message=message)

    @cached_property
    def _group_hand_ins(self) -> dict[str, dict[str, str]]:
        """For each group in the latest download, its entries by their digest."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for group, members in self._groups.items():
            for record in (self.records[s] for s in members if s not in self.absent):
                found[group][record.digest] = record.origin.source
        return dict(found)

    @cached_property
    def _groups(self) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for student, record in self.records.items():
            if group := title_key(record.origin.group):
                groups[group].append(student)
        return dict(groups)

    @cached_property
    def _maybe_renamed(self) -> dict[str, tuple[str, str]]:
        """By either student. The roster can show that they are two people."""
        pairs = {}
        for old, record in self.records.items():
            new = record.maybe_renamed_to
            if new in self.records and not {old, new} <= self.matches.people.keys():
                pairs[old] = pairs[new] = old, new
        return pairs


def _holds_on_marks(
    grade: Grade, histories: Mapping[str, History], questions: Questions
) -> Iterator[Hold]:
    yield from (question.hold for question in grade.questions if question.hold)
    for id, history in histories.items():
        if id not in questions.now and history.standing and history.standing.mark:
            message = (
                f"It has a mark for {id}, which is no longer a question. Use `marks keep {id} --as "
                f'NEW` if it has a new id, or put it back with mode = "omitted".'
            )
            yield Hold(kind="mark", item=id, message=message)
