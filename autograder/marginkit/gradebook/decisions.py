"""What staff decide for a student: overrides, extensions, hand-in times, and whose work it is."""

import math
from collections.abc import Iterable
from datetime import datetime

from marginkit.assignment.manifest import LateRule
from marginkit.errors import UserError
from marginkit.gradebook import overrides
from marginkit.gradebook.changes import account_name, log_moves
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.hand_ins import usual_due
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
from marginkit.gradebook.rollbacks import is_rolled_back
from marginkit.gradebook.sharing import pass_on
from marginkit.gradebook.students import Students
from marginkit.lms.matching import origin_of
from marginkit.lms.submission import file_key, name_for, unused_name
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
        self._students = Students(grades)

    def override(self, wanted: str, item: str, score: float | None) -> list[Change]:
        """Set the score of a task, a question or the total. None removes the override."""
        manifest = self.grades.manifest
        most, ids = overrides.maxima(manifest), [*manifest.tasks, *manifest.questions, TOTAL]
        item = next((id for id in ids if id.casefold() == item.casefold()), item)
        if score is not None:
            if item not in most:
                raise UserError(f"There is no {item} to override. Choose from {', '.join(most)}.")
            limit = manifest.max_score_with_bonus if item == TOTAL else most[item]
            if not (math.isfinite(score) and 0 <= score <= limit):
                raise UserError(f"The score for {item} must be from 0 to {points(limit)}.")
        group = self._students.in_group(wanted)
        students = group or [self._one(wanted)]
        new = {}
        for student in students if score is not None else ():
            decision = self._decision(student, item, points(score), group)
            decision.automatic = self.grades.of(student).automatic(item)
            decision.maximum = most[item]
            if item in manifest.questions:
                decision.prompt = manifest.questions[item].prompt
            new[student] = decision
        old = {
            student: self._overrides_of(student, item, is_clearing=not new) for student in students
        }
        if not new and not any(old.values()):
            raise UserError(f"{wanted} has no override of {item} to remove.")
        for student in students:
            subject = overrides.subject_of(item, manifest) if new else None
            for earlier in old[student]:
                if earlier != subject:
                    self._record(student, earlier, f"override of {item}", None)
            if subject:
                self._record(student, subject, f"override of {item}", new[student])
        return self._moved(students)

    def set_time(self, wanted: str, subject: str, time: datetime | None) -> list[Change]:
        """Set a deadline, or when they handed in. None removes it. A group shares its times."""
        rule = self.late_rule()
        students = self.sharing_with(wanted)
        if time is None:
            self._remove(students, subject, subject)
            return self._moved(students)
        for student in students:
            decision = self._decision(student, subject, local(time, rule).isoformat(), students)
            if subject == DUE:
                listed = self.grades.records[student].listed
                decision.usual_due = usual_due(rule, listed.extension if listed else None)
            self._record(student, subject, subject, decision)
        return self._moved(students)

    def late_rule(self) -> LateRule:
        if self.grades.manifest.late is None:
            raise UserError("assignment.toml has no [late] table, so nobody is late.")
        return self.grades.manifest.late

    def match(self, wanted: str, person: str | None) -> list[Change]:
        """Say who on the roster handed a submission in. None leaves that to the program again."""
        student = self._students.one(wanted)
        if not person:
            self._remove([student], PERSON, "match to the roster")
        else:
            found = self._students.on_roster(person)
            if len(found) != 1:
                options = " or ".join(map(str, found[:5])) or "nobody"
                raise UserError(f"{person} could be {options} on the roster. Give an id.")
            for other, matched in self.grades.matches.people.items():
                is_entered = not self.grades.records[other].has_submission and other != student
                if matched == found[0] and is_entered:
                    self.drop(other, into=student)  # such as for an extension, given beforehand
                    break
            origin = origin_of(found[0]).model_dump_json(exclude_defaults=True)
            decision = self._decision(student, str(found[0]), origin)
            self._record(student, PERSON, "match to the roster", decision)
        self._reload()
        return self._moved([student])

    def accept(self, wanted: str) -> list[Change]:
        """Let a result stand, though the grader had a doubt about these files."""
        students = self.sharing_with(wanted)
        for student in students:
            decision = self._decision(student, ACCEPTED, "yes", students)
            self._record(student, ACCEPTED, ACCEPTED, decision)
        return self._moved(students)

    def accept_download(self) -> None:
        """Let an older download stand, as when the wrong one was graded in between."""
        for student, record in self.grades.records.items():
            if is_rolled_back(record):
                self.book.put_record(record.model_copy(update={"replaced": {}}))
                self.book.log(Change(student, "older download", "", "yes"), self.who, self.reason)
                self.decided_for.append(student)
        self._reload()

    def drop(self, wanted: str, into: str | None = None) -> list[Change]:
        """Forget a result whose submission has gone. `into` gets its marks and its decisions."""
        student = self._students.one(wanted)
        if student not in self.grades.absent and self.grades.records[student].has_submission:
            raise UserError(
                f"{student} is in the latest download. Take the entry out of it, "
                "run `marginkit grade` again, and then drop the result."
            )
        heirs = [self._students.one(into)] if into else []
        if heirs == [student]:
            raise UserError("--into must name another student.")
        pass_on(self.grades, student, heirs)
        total = points(self.grades.of(student).score)
        self.book.remove_student(student)
        self.book.log(Change(student, TOTAL, total, ""), self.who, self.reason)
        self._reload()
        self.decided_for.append(student)
        return log_moves(self.grades, self.who, self.reason, heirs)

    def enter(self, wanted: Iterable[str]) -> None:
        """Put on record, with no submission, those of these who are on the roster alone."""
        people = dict.fromkeys(filter(None, map(self._students.on_roster_alone, wanted)))
        if not people:
            return
        taken = set(map(file_key, self.grades.records))
        for person in people:
            name = unused_name(name_for(person.name, person.id), taken)
            taken.add(file_key(name))
            record = StudentRecord(student=name, origin=origin_of(person), has_submission=False)
            self.book.put_record(record)
        self._reload()

    def _one(self, wanted: str) -> str:
        self.enter([wanted])
        return self._students.one(wanted)

    def sharing_with(self, wanted: str) -> list[str]:
        """Those with one hand-in, or all the members of a group that is named."""
        if group := self._students.in_group(wanted):
            return group
        student = self._one(wanted)
        return self.grades.group_of(student)

    def _reload(self) -> None:
        self.grades = Grades(self.book)
        self._students = Students(self.grades)

    def _overrides_of(self, student: str, item: str, is_clearing: bool) -> list[str]:
        """Their subjects. One whose item has gone is known by the id that it had."""
        decisions = self.book.decisions(student)
        items = overrides.present_items(decisions, self.grades.manifest, self.grades.questions)
        present = [subject for subject in items if items[subject] == item]
        gone = [s for s in items if items[s] is None and decisions[s].label == item]
        return gone if gone and is_clearing else present + gone

    def _decision(
        self, student: str, label: str, value: str, members: Iterable[str] = ()
    ) -> Decision:
        record = self.grades.records[student]
        decision = Decision(label=label, value=value, reason=self.reason, digest=record.digest)
        decision.members, decision.group = list(members), record.origin.group
        return decision

    def _remove(self, students: list[str], subject: str, what: str) -> None:
        holders = [student for student in students if subject in self.book.decisions(student)]
        if not holders:
            raise UserError(f"{students[0]} has no {what} to remove.")
        for student in holders:
            self._record(student, subject, what, None)

    def _record(self, student: str, subject: str, what: str, new: Decision | None) -> None:
        old = self.book.decisions(student).get(subject)
        self.book.put_decision(student, subject, new)

        def shown(decision: Decision | None) -> str:
            if decision is None:
                return ""
            return decision.label if subject == PERSON else decision.value

        self.book.log(Change(student, what, shown(old), shown(new)), self.who, self.reason)

    def _moved(self, students: list[str]) -> list[Change]:
        self.decided_for += students
        return log_moves(self.grades, self.who, self.reason, students)


def find_student(grades: Grades, wanted: str) -> str:
    return Students(grades).one(wanted)
