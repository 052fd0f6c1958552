"""Noticing every score that moves, and logging who moved it and why."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from marginkit.assignment.layout import STAFF_MANIFEST
from marginkit.assignment.manifest import read_manifest
from marginkit.errors import UserError
from marginkit.gradebook.grades import TOTAL, Grades
from marginkit.gradebook.store import Change, Gradebook, open_gradebook
from marginkit.wording import points


def settle(
    grades: Grades, who: str | None, reason: str, students: dict[str, str] | None = None
) -> list[Change]:
    """Record the present scores, and log those that differ from the last record.

    `students` gives a reason of their own to some of them.
    """
    book, changes = grades.book, []
    for grade in grades:
        new = {item: points(score) for item, score in grade.scores.items()}
        new[TOTAL] = points(grade.score)
        query = "SELECT scores FROM scores WHERE student = ?"
        row = book.db.execute(query, (grade.student,)).fetchone()
        old = json.loads(row[0]) if row else new | {TOTAL: ""}
        if row and old == new:
            continue
        book.put("scores", grade.student, json.dumps(new))
        why = (students or {}).get(grade.student, reason) if row else "first graded"
        for item in [*(item for item in old if item not in new), *new]:
            change = Change(grade.student, item, old.get(item, ""), new.get(item, ""))
            if change.old != change.new:
                book.log(change, who, why)
                changes.append(change)
    return changes


@contextmanager
def open_graded(folder: Path) -> Iterator[Gradebook]:
    """Open a finished run, with the rubrics and the late rule as the assignment has them now."""
    with open_gradebook(folder) as book:
        if book.get("unfinished", True):
            raise UserError(
                f"The last `marginkit grade` into {folder} did not finish. "
                "Run it again: it carries on where it stopped."
            )
        with book.db:
            _follow_manifest(book)
        yield book


def _follow_manifest(book: Gradebook) -> None:
    """Take over the edits that need no regrading."""
    path = Path(book.get("assignment")) / STAFF_MANIFEST
    if not path.is_file():
        return
    graded, edited = book.manifest, read_manifest(path)
    if edited.title != graded.title:
        return  # the folder now holds another assignment
    questions = dict(graded.questions)
    for id, old in graded.questions.items():
        new = edited.questions.get(id, old)
        if not (old.is_automatic or new.is_automatic) and new.mode == old.mode:
            questions[id] = new
    followed = graded.model_copy(update={"questions": questions, "late": edited.late})
    if followed != graded:
        book.set(manifest=followed.model_dump_json())
        settle(Grades(book), None, f"a rubric or the late rule changed in {STAFF_MANIFEST}")
