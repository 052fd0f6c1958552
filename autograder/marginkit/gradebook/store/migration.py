"""From format 1 to format 2, in one transaction.

Format 1 did not say what most of its facts were about. Each is taken to be about the gradebook as
it stands, unless the log shows that the student's files changed afterwards.
"""

import json
import sqlite3
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any

from marginkit.assignment.layout import ENGINE
from marginkit.assignment.manifest import Manifest
from marginkit.gradebook import records
from marginkit.gradebook.codes import letters, text_version
from marginkit.gradebook.records import (
    Asked,
    Decision,
    ListedHandIn,
    Mark,
    MarkBasis,
    MarkEntry,
    MarkSource,
    StudentRecord,
)
from marginkit.gradebook.store import schema
from marginkit.gradebook.store.tables import Gradebook
from marginkit.lms.matching import Roster
from marginkit.lms.submission import Origin
from marginkit.sheets.reading import Sheet

_OLD_TABLES = ("settings", "students", "marks", "decisions", "scores", "log")
_RESUBMITTED = "the submission changed"


def migrate_from_format_1(db: sqlite3.Connection, book: Gradebook) -> None:
    for table in _OLD_TABLES:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for statement in schema.statements():
        db.execute(statement)
    db.execute("INSERT INTO scores SELECT * FROM old_scores")
    db.execute("INSERT INTO log SELECT * FROM old_log ORDER BY rowid")
    db.execute("INSERT INTO results SELECT student, code, answers FROM old_students")

    old = {key: json.loads(value) for key, value in db.execute("SELECT * FROM old_settings")}
    # A first run that was killed has recorded no manifest.
    manifest = Manifest.model_validate_json(old["manifest"]) if "manifest" in old else None
    roster = Sheet.model_validate(old["roster"]) if old.get("roster") else None
    _move_settings(book, old, manifest, roster)
    students = _move_students(db, book, roster)
    if manifest:
        _move_marks(db, book, manifest, students, old["secret"])
        _move_decisions(db, book, manifest, students)
        for name in _outputs(students):
            if (book.folder / name).is_file():
                book.put_output(name, "")
    for table in _OLD_TABLES:
        db.execute(f"DROP TABLE old_{table}")


def _move_settings(
    book: Gradebook, old: dict[str, Any], manifest: Manifest | None, roster: Sheet | None
) -> None:
    same = ("assignment", "fingerprint", "unfinished", "system", "notices", "absent", "secret")
    path = Path(old.get("assignment", ""))
    gradings = [line.time for line in book.log_lines() if "graded" in line.reason]
    book.update_settings(
        **{key: old[key] for key in same if key in old},
        manifest=manifest,
        roster=roster,
        is_bundled=path.parts[-2:] == (ENGINE.name, "bundled"),
        graded_in_format_1=datetime.fromisoformat(gradings[-1]) if gradings else None,
    )


def _move_students(
    db: sqlite3.Connection, book: Gradebook, roster: Sheet | None
) -> dict[str, StudentRecord]:
    students = {}
    query = "SELECT student, origin, digest, fingerprint FROM old_students"
    for student, origin, digest, fingerprint in db.execute(query).fetchall():
        students[student] = StudentRecord(
            student=student,
            origin=Origin.model_validate_json(origin),
            digest=digest,
            fingerprint=fingerprint,
        )
    origins = {student: record.origin for student, record in students.items()}
    people = Roster(roster).match(origins).people if roster else {}
    for student, record in students.items():
        if student in people and (listed := people[student].listed):
            digest = "" if _resubmitted_since(book, student, None) else record.digest
            record.listed = ListedHandIn.of(listed, digest)
        book.put_record(record)
    return students


def _move_marks(
    db: sqlite3.Connection,
    book: Gradebook,
    manifest: Manifest,
    students: dict[str, StudentRecord],
    secret: str,
) -> None:
    """Each code that a mark sheet may carry is entered too, so that those sheets still read."""
    asked = {id: Asked(question=question) for id, question in manifest.questions.items()}
    for question in asked.values():
        book.put_question(question)
    stamps = {id: question.stamp for id, question in asked.items()}
    marks: dict[str, dict[str, Mark]] = defaultdict(dict)
    for student, id, text in db.execute("SELECT student, question, mark FROM old_marks"):
        marks[student][id] = Mark.model_validate_json(text)
    logged = {student for (student,) in db.execute("SELECT DISTINCT student FROM log")}
    for student in sorted({*students, *logged}):
        digest = students[student].digest if student in students else ""
        answers = book.results(student)[1] if student in students else []
        versions = {answer.id: text_version(answer.text or digest) for answer in answers}
        markers = {line.change.item: line.who for line in book.log_lines(student)}
        for id in [*asked, *(id for id in marks[student] if id not in asked)]:
            basis = MarkBasis(
                student=student,
                question=id,
                version=versions.get(id, ""),
                digest=digest,
                asked=stamps.get(id, ""),
                revision=0,
            )
            book.put_sheet_row(letters(f"{secret}/{id}/{student}", 12), [basis])
            if mark := marks[student].get(id):
                source = MarkSource(who=markers.get(id, "a marker"))
                book.add_mark(MarkEntry(basis=basis.about(mark.version), mark=mark, source=source))


def _move_decisions(
    db: sqlite3.Connection, book: Gradebook, manifest: Manifest, students: dict[str, StudentRecord]
) -> None:
    for student, label, value, reason, basis in db.execute(
        "SELECT * FROM old_decisions"
    ).fetchall():
        decision, subject = Decision(label=label, value=value, reason=reason, digest=""), label
        if label in (records.DUE, records.SUBMITTED):
            if student in students and not _resubmitted_since(book, student, label):
                decision.digest = students[student].digest
            decision.members = [student]
            if label == records.DUE and manifest.late:
                decision.usual_due = manifest.late.due
        else:
            decision.digest, decision.automatic = json.loads(basis)
            if task := manifest.tasks.get(label):
                subject, decision.maximum = records.task_subject(task.function), task.points
            elif question := manifest.questions.get(label):
                subject = records.question_subject(label, question.prompt)
                decision.maximum, decision.prompt = question.points, question.prompt
            elif label == records.TOTAL:
                decision.maximum = manifest.max_score
        book.put_decision(student, subject, decision)


def _resubmitted_since(book: Gradebook, student: str, item: str | None) -> bool:
    """Since the last log line about this item."""
    for line in reversed(book.log_lines(student)):
        if line.change.item == item:
            return False
        if line.reason == _RESUBMITTED:
            return True
    return False


def _outputs(students: dict[str, StudentRecord]) -> list[str]:
    names = ["grades.csv", "index.html"]
    for student in students:
        names += [f"results/{student}.json", f"feedback/{student}.html"]
    for system in ("canvas", "moodle", "csv"):
        names += [f"export/{system}-{end}" for end in ("upload.csv", "bonus.csv", "feedback.zip")]
    return names
