"""Noticing every score that moves, and logging who moved it and why."""

import getpass
from collections.abc import Iterable, Iterator, Mapping

from marginkit.gradebook.grades import Grades
from marginkit.gradebook.records import TOTAL, Change
from marginkit.wording import points


def log_moves(
    grades: Grades,
    who: str | None,
    reason: str,
    students: Iterable[str] | None = None,
    own_reasons: Mapping[str, str] | None = None,
) -> list[Change]:
    """Log the scores that differ from when they were last logged: of some students, or of all."""
    book, changes, who = grades.book, [], who or account_name()
    for grade in grades if students is None else map(grades.of, students):
        new = {item: points(score) for item, score in grade.scores.items()}
        new[TOTAL] = points(grade.score)
        old, why = book.logged_scores(grade.student), (own_reasons or {}).get(grade.student, reason)
        if old == new:
            continue
        if old is None and grade.status != "not_submitted":
            old, why = new | {TOTAL: ""}, "first graded"
        book.put_logged_scores(grade.student, new)
        for change in differences(grade.student, old or {}, new):
            book.log(change, who, why)
            changes.append(change)
    return changes


def differences(student: str, old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[Change]:
    for item in [*(item for item in old if item not in new), *new]:
        if old.get(item, "") != new.get(item, ""):
            yield Change(student, item, old.get(item, ""), new.get(item, ""))


def account_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # an account without a name, as in some containers
        return "unknown"
