"""What staff decide for one student: overrides, extensions and hand-in times."""

import difflib
import math
from datetime import datetime

from marginkit.errors import UserError
from marginkit.gradebook.changes import settle
from marginkit.gradebook.grades import TOTAL, Grades, basis
from marginkit.gradebook.lateness import local
from marginkit.gradebook.store import Change
from marginkit.lms.downloads import file_key
from marginkit.wording import points


class Decision:
    """One decision about one student. Each method records it, and returns the scores it moved."""

    def __init__(self, grades: Grades, student: str, reason: str, who: str | None) -> None:
        if not reason.strip():
            raise UserError("Give a --reason. It goes in the log.")
        self.grades, self.book, self.reason, self.who = grades, grades.book, reason.strip(), who
        self.student = find_student(self.grades, student)

    def override(self, item: str, score: float | None) -> list[Change]:
        """Set the score of a task, a question or the total. None removes the override."""
        manifest = self.grades.manifest
        most = {id: task.points for id, task in manifest.scored_tasks.items()}
        most |= {id: question.points for id, question in manifest.scored_questions.items()}
        most[TOTAL] = sum(most.values())
        item = next((id for id in most if id.casefold() == item.casefold()), item)
        if item not in most:
            raise UserError(f"There is no {item} to override. Choose from {', '.join(most)}.")
        if score is not None and not (math.isfinite(score) and 0 <= score <= most[item]):
            raise UserError(f"The score for {item} must be from 0 to {points(most[item])}.")
        grade = self.grades.of(self.student)
        automatic = grade.score if item == TOTAL else grade.scores[item]
        automatic = next((o.was for o in grade.overrides if o.item == item), automatic)
        value = None if score is None else points(score)
        return self._record(item, f"override of {item}", value, basis(grade.hash, automatic))

    def set_time(self, subject: str, time: datetime | None) -> list[Change]:
        """Set the student's own deadline, or when they handed in. None removes it."""
        rule = self.grades.manifest.late
        if rule is None:
            raise UserError("assignment.toml has no [late] table, so nobody is late.")
        value = local(time, rule).isoformat() if time else None
        return self._record(subject, subject, value, "")

    def drop(self) -> None:
        """Forget a result whose submission has gone. Its marks stay, in case it comes back."""
        if self.student not in self.grades.absent:
            raise UserError(
                f"{self.student} is in the latest download. Take the entry out of it, "
                "run `marginkit grade` again, and then drop the result."
            )
        total = points(self.grades.of(self.student).score)
        with self.book.db:
            for table in ("students", "scores"):
                self.book.db.execute(f"DELETE FROM {table} WHERE student = ?", (self.student,))
            self.book.log(Change(self.student, TOTAL, total, ""), self.who, self.reason)
            settle(Grades(self.book), self.who, self.reason)

    def _record(self, subject: str, label: str, value: str | None, rests_on: str) -> list[Change]:
        where, key = "FROM decisions WHERE student = ? AND subject = ?", (self.student, subject)
        old = self.book.db.execute(f"SELECT value {where}", key).fetchone()
        if value is None and old is None:
            raise UserError(f"{self.student} has no {label} to remove.")
        with self.book.db:
            self.book.db.execute(f"DELETE {where}", key)
            if value is not None:
                self.book.put("decisions", *key, value, self.reason, rests_on)
            change = Change(self.student, label, old[0] if old else "", value or "")
            self.book.log(change, self.who, self.reason)
            return settle(self.grades, self.who, self.reason)


def find_student(grades: Grades, wanted: str) -> str:
    """The student with this NAME, or the only one with this full name or id."""
    if wanted in grades.origins:
        return wanted
    found: list[str] = []
    for student, origin in grades.origins.items():
        known = [student, origin.name, *(value for _, value in origin.ids)]
        if person := grades.matches.people.get(student):
            known += [person.name, *(value for _, value in person.ids)]
        if file_key(wanted) in map(file_key, known):
            found.append(student)
    if len(found) == 1:
        return found[0]
    if found:
        raise UserError(f"{wanted} could be {' or '.join(found)}. Give one of these.")
    close = difflib.get_close_matches(wanted, grades.origins, cutoff=0.4)
    advice = f"Did you mean {' or '.join(close)}?" if close else "grades.csv lists them all."
    raise UserError(f"The gradebook has no student called {wanted}. {advice}")
