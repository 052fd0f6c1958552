"""The whole class's grades in memory, kept up to date with writes by any process."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from marginkit.gradebook.grade import Grade
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.records import PERSON, Decision
from marginkit.gradebook.store.tables import Gradebook

T = TypeVar("T")
READ_AFRESH = {"marks", "comments", "decisions"}  # so a Grades outlasts a write to these tables


@dataclass(frozen=True)
class ClassState:
    """The class at one moment. It is never changed, so threads can share it."""

    serial: int  # the gradebook's latest change
    grades: Grades  # read it only `through` a connection that is open
    matched_by_staff: dict[str, Decision]
    summaries: dict[str, Grade]  # each grade, less its tasks' checks and failures
    _derived: dict[Hashable, Any] = field(default_factory=dict)

    def derived(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something that follows from this state alone, and so is computed once."""
        if key not in self._derived:
            self._derived[key] = compute()
        value: T = self._derived[key]
        return value


class ClassCache:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._state: ClassState | None = None

    def state_of(self, book: Gradebook) -> ClassState:
        """Call it first in a snapshot or a transaction, so that both see the same moment."""
        with self._lock:
            serial, old = book.latest_change(), self._state
            if old is None or serial < old.serial:  # a backup may have been put back
                grades = Grades(book)
                summaries = {grade.student: _summary(grade) for grade in grades}
                self._state = ClassState(serial, grades, book.decisions_on(PERSON), summaries)
            elif serial > old.serial:
                self._state = _updated(old, book, serial)
            assert self._state
            return self._state


def _updated(old: ClassState, book: Gradebook, serial: int) -> ClassState:
    changes = book.changes_since(old.serial)
    stale = {student for student, _ in changes}
    tables, matched = {table for _, table in changes}, book.decisions_on(PERSON)
    if tables <= READ_AFRESH and matched == old.matched_by_staff:
        grades = old.grades.through(book)
    else:
        grades = Grades(book)
        stale |= _affected_by_others(old.grades, grades)
    summaries = {
        student: _summary(grades.of(student)) if student in stale else old.summaries[student]
        for student in grades.records
    }
    return ClassState(serial, grades, matched, summaries)


def _affected_by_others(old: Grades, new: Grades) -> set[str]:
    """The students whose grade may differ, though none of their own rows was written."""
    if old.settings != new.settings:
        return set(new.records)
    before, now = old.matches.people, new.matches.people
    affected = {student for student in new.records if before.get(student) != now.get(student)}
    if affected or old.records != new.records:
        for student, record in (*old.records.items(), *new.records.items()):
            if record.origin.group or record.maybe_renamed_to:
                affected |= {student, record.maybe_renamed_to}
    return affected


def _summary(grade: Grade) -> Grade:
    for task in grade.tasks:
        if task.failure and not task.message:
            task.message = task.failure.message
        task.checks, task.failure = [], None
    return grade
