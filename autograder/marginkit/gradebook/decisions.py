"""What staff decide for a student: overrides, extensions, hand-in times, and whose work it is."""

import difflib
import math
from datetime import datetime

from marginkit.assignment.manifest import LateRule
from marginkit.errors import UserError
from marginkit.gradebook import overrides
from marginkit.gradebook.changes import account_name, log_moves
from marginkit.gradebook.giving_marks import copy_marks
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.lateness import local
from marginkit.gradebook.records import (
    ACCEPTED,
    DUE,
    PERSON,
    TOTAL,
    Change,
    Decision,
    StudentRecord,
)
from marginkit.lms.matching import origin_of
from marginkit.lms.roster import Person, id_key, name_key
from marginkit.lms.submission import file_key, name_for, unused_name
from marginkit.lms.uploads import marks_with_bonus
from marginkit.sheets.reading import title_key
from marginkit.wording import points


class Staff:
    """Someone who decides, and their reason. Each method returns the scores that it moved.

    `wanted` names a student, or a group. Use them within one of the gradebook's transactions.
    """

    def __init__(self, grades: Grades, reason: str, who: str | None) -> None:
        if not reason.strip():
            raise UserError("Give a --reason. It goes in the log.")
        self.grades, self.book = grades, grades.book
        self.reason, self.who = reason.strip(), who or account_name()
        self.decided_for: list[str] = []

    def override(self, wanted: str, item: str, score: float | None) -> list[Change]:
        """Set the score of a task, a question or the total. None removes the override."""
        manifest = self.grades.manifest
        most, subjects = overrides.maxima(manifest), overrides.subjects(manifest)
        item = next((id for id in subjects if id.casefold() == item.casefold()), item)
        if score is not None:
            if item not in most:
                raise UserError(f"There is no {item} to override. Choose from {', '.join(most)}.")
            limit = marks_with_bonus(manifest) if item == TOTAL else most[item]
            if not (math.isfinite(score) and 0 <= score <= limit):
                raise UserError(f"The score for {item} must be from 0 to {points(limit)}.")
        students = self._students(wanted)
        for student in students:
            # One that was made under this id, for a task that has since gone, goes too.
            gone = [
                subject
                for subject, old in self.book.decisions(student).items()
                if old.label == item and subject not in subjects.values()
            ]
            for subject in gone:
                self._record(student, subject, f"override of {item}", None)
            if score is not None:
                decision = self._decision(student, item, points(score))
                decision.automatic = self.grades.of(student).automatic(item)
                decision.maximum = most[item]
                if item in manifest.questions:
                    decision.prompt = manifest.questions[item].prompt
                self._record(student, subjects[item], f"override of {item}", decision)
            elif not gone:
                self._record(student, subjects.get(item, item), f"override of {item}", None)
        return self._moved(students)

    def set_time(self, wanted: str, subject: str, time: datetime | None) -> list[Change]:
        """Set a deadline, or when they handed in. None removes it. A group shares its times."""
        rule = self.late_rule()
        students = self.grades.group_of(self._students(wanted)[0])
        for student in students:
            decision = None
            if time:
                decision = self._decision(student, subject, local(time, rule).isoformat())
                decision.usual_due = rule.due if subject == DUE else None
            self._record(student, subject, subject, decision)
        return self._moved(students)

    def late_rule(self) -> LateRule:
        if self.grades.manifest.late is None:
            raise UserError("assignment.toml has no [late] table, so nobody is late.")
        return self.grades.manifest.late

    def match(self, wanted: str, person: str | None) -> list[Change]:
        """Say who on the roster handed a submission in. None leaves that to the program again."""
        student, decision = find_student(self.grades, wanted), None
        if person:
            found = self._on_roster(person)
            if len(found) != 1:
                options = " or ".join(map(str, found[:5])) or "nobody"
                raise UserError(f"{person} could be {options} on the roster. Give an id.")
            origin = origin_of(found[0]).model_dump_json(exclude_defaults=True)
            decision = self._decision(student, str(found[0]), origin)
        self._record(student, PERSON, "match to the roster", decision)
        self.grades = Grades(self.book)
        return self._moved([student])

    def accept(self, wanted: str) -> list[Change]:
        """Let a result stand, though the grader had a doubt about these files."""
        students = self.grades.group_of(self._students(wanted)[0])
        for student in students:
            self._record(student, ACCEPTED, ACCEPTED, self._decision(student, ACCEPTED, "yes"))
        return self._moved(students)

    def drop(self, wanted: str, into: str | None = None) -> list[Change]:
        """Forget a result whose submission has gone. `into` gets its marks and its decisions."""
        student = find_student(self.grades, wanted)
        if student not in self.grades.absent and self.grades.records[student].has_submission:
            raise UserError(
                f"{student} is in the latest download. Take the entry out of it, "
                "run `marginkit grade` again, and then drop the result."
            )
        heirs = [find_student(self.grades, into)] if into else []
        if heirs == [student]:
            raise UserError("--into must name another student.")
        for heir in heirs:
            pass_on(self.grades, student, heir)
        total = points(self.grades.of(student).score)
        self.book.remove_student(student)
        self.book.log(Change(student, TOTAL, total, ""), self.who, self.reason)
        self.grades, self.decided_for = Grades(self.book), [student]
        return log_moves(self.grades, self.who, self.reason, heirs)

    def _students(self, wanted: str) -> list[str]:
        """Someone who is on the roster alone is entered, with no submission."""
        records = self.grades.records
        group = [
            s for s in records if title_key(records[s].origin.group) == title_key(wanted) != ""
        ]
        if group and wanted not in records:
            return group
        people = self._on_roster(wanted)
        is_missing = len(people) == 1 and people[0] in self.grades.matches.missing
        if not is_missing or students_called(self.grades, wanted):
            return [find_student(self.grades, wanted)]
        name = unused_name(name_for(people[0].name, people[0].id), set(map(file_key, records)))
        origin = origin_of(people[0])
        self.book.put_record(StudentRecord(student=name, origin=origin, has_submission=False))
        self.grades = Grades(self.book)
        return [name]

    def _on_roster(self, wanted: str) -> list[Person]:
        return self.grades.roster.find(wanted) if self.grades.roster else []

    def _decision(self, student: str, label: str, value: str) -> Decision:
        digest = self.grades.records[student].digest
        return Decision(label=label, value=value, reason=self.reason, digest=digest)

    def _record(self, student: str, subject: str, what: str, new: Decision | None) -> None:
        old = self.book.decisions(student).get(subject)
        if new is None and old is None:
            raise UserError(f"{student} has no {what} to remove.")
        self.book.put_decision(student, subject, new)

        def shown(decision: Decision | None) -> str:
            if decision is None:
                return ""
            return decision.label if subject == PERSON else decision.value

        self.book.log(Change(student, what, shown(old), shown(new)), self.who, self.reason)

    def _moved(self, students: list[str]) -> list[Change]:
        self.decided_for += students
        return log_moves(self.grades, self.who, self.reason, students)


def pass_on(grades: Grades, giver: str, taker: str) -> None:
    """Give one student's marks and decisions to another, who keeps any of their own."""
    own = grades.histories(taker)
    for question in grades.histories(giver):
        if not own[question].entries:
            copy_marks(grades, giver, taker, question)
    decided = grades.book.decisions(taker)
    for subject, decision in grades.book.decisions(giver).items():
        if subject not in decided and subject != PERSON:
            grades.book.put_decision(taker, subject, decision)


def students_called(grades: Grades, wanted: str) -> list[str]:
    if wanted in grades.records:
        return [wanted]
    found = []
    for student, record in grades.records.items():
        names, ids = [record.origin.name], [student, *(value for _, value in record.origin.ids)]
        if person := grades.matches.people.get(student):
            names.append(person.name)
            ids += [person.id, *(value for _, value in person.ids)]
        if id_key(wanted) in map(id_key, ids) or name_key(wanted) in map(
            name_key, filter(None, names)
        ):
            found.append(student)
    return found


def find_student(grades: Grades, wanted: str) -> str:
    """The student with this NAME, or the only one with this full name or id."""
    found = students_called(grades, wanted)
    if len(found) == 1:
        return found[0]
    if found:
        raise UserError(f"{wanted} could be {' or '.join(found)}. Give one of these.")
    close = difflib.get_close_matches(wanted, grades.records, cutoff=0.4)
    advice = f"Did you mean {' or '.join(close)}?" if close else "grades.csv lists them all."
    raise UserError(f"The gradebook has no student called {wanted}. {advice}")
