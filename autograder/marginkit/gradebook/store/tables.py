"""Reading and writing the gradebook's tables."""

import hashlib
import json
import re
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from marginkit.checking.results import CodeResult
from marginkit.gradebook.records import (
    Asked,
    Change,
    CodeComment,
    Decision,
    KeptFiles,
    LogLine,
    MarkBasis,
    MarkEntry,
    Marker,
    Settings,
    StudentRecord,
)
from marginkit.intake.files import SubmissionFiles
from marginkit.written.marking import WrittenAnswer

_ANSWERS = TypeAdapter(list[WrittenAnswer])
_BASES = TypeAdapter(list[MarkBasis])


class Gradebook:
    def __init__(self, db: sqlite3.Connection, folder: Path) -> None:
        self._db, self.folder = db, folder

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the changes or none, with no other writer in between. These may nest."""
        if self._db.in_transaction:
            yield
            return
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """For reading one state of the gradebook, while others go on writing."""
        self._db.execute("BEGIN")
        with self._db:
            yield

    def latest_change(self) -> int:
        """A number that grows whenever anything that a grade follows from is written."""
        return int(self._row("SELECT coalesce(max(serial), 0) FROM changes")[0])

    def changes_since(self, serial: int) -> list[tuple[str, str]]:
        """Each student and table. The student is empty where the table is the whole class's."""
        query = "SELECT student, kind FROM changes WHERE serial > ?"
        return self._db.execute(query, (serial,)).fetchall()

    def settings(self) -> Settings:
        rows = self._db.execute("SELECT key, value FROM settings")
        fields = ",".join(f"{json.dumps(key)}:{value}" for key, value in rows)
        return Settings.model_validate_json(f"{{{fields}}}")

    def update_settings(self, **values: Any) -> bool:
        """Returns whether any of them differs from what was stored."""
        stored = dict(self._db.execute("SELECT key, value FROM settings"))
        texts = Settings(**values).model_dump(mode="json", include=set(values))
        changed = {key: _json(value) for key, value in texts.items()}
        changed = {key: text for key, text in changed.items() if stored.get(key) != text}
        for key, text in changed.items():
            self._put("settings", key, text)
        return bool(changed)

    def mark_unfinished(self) -> None:
        self._put("settings", "unfinished", "true")

    # Students and their results.

    def records(self) -> dict[str, StudentRecord]:
        rows = self._db.execute("SELECT student, record FROM students ORDER BY lower(student), 1")
        return {student: StudentRecord.model_validate_json(text) for student, text in rows}

    def record(self, student: str) -> StudentRecord | None:
        row = self._row("SELECT record FROM students WHERE student = ?", student)
        return StudentRecord.model_validate_json(row[0]) if row else None

    def put_record(self, record: StudentRecord) -> None:
        self._put("students", record.student, record.code_key, _model_json(record))

    def results(self, student: str) -> tuple[CodeResult, list[WrittenAnswer]]:
        code, answers = self._row("SELECT code, answers FROM results WHERE student = ?", student)
        return CodeResult.model_validate_json(code), _ANSWERS.validate_json(answers)

    def put_results(self, student: str, code: CodeResult, answers: list[WrittenAnswer]) -> None:
        listed = [answer.model_dump() for answer in answers]
        self._put("results", student, _json(code.model_dump(exclude_defaults=True)), _json(listed))

    def student_with(self, code_key: str) -> str | None:
        row = self._row("SELECT student FROM students WHERE code_key = ?", code_key)
        return row[0] if row else None

    def remove_student(self, student: str) -> None:
        """Their marks and decisions stay, in case they come back."""
        for table in ("students", "results", "scores"):
            self._db.execute(f"DELETE FROM {table} WHERE student = ?", (student,))

    # Handed-in files, each content once.

    def keep_files(self, work: SubmissionFiles) -> KeptFiles:
        hashes = {}
        for name, content in work.files.items():
            hashes[name] = hashlib.sha256(content).hexdigest()
            if not self.has_content(hashes[name]):
                self._put("contents", hashes[name], zlib.compress(content, 1))
        return KeptFiles(
            hashes=hashes, notes=work.notes, unreadable=work.unreadable, skipped=work.skipped
        )

    def has_content(self, hash: str) -> bool:
        return bool(self._row("SELECT 1 FROM contents WHERE hash = ?", hash))

    def content(self, hash: str) -> bytes:
        return zlib.decompress(self._row("SELECT compressed FROM contents WHERE hash = ?", hash)[0])

    def files(self, kept: KeptFiles) -> SubmissionFiles:
        contents = {name: self.content(hash) for name, hash in kept.hashes.items()}
        return SubmissionFiles(contents, kept.notes, kept.unreadable, kept.skipped)

    # Marks.

    def questions_asked(self) -> dict[str, Asked]:
        rows = self._db.execute("SELECT stamp, asked FROM questions")
        return {stamp: Asked.model_validate_json(text) for stamp, text in rows}

    def put_question(self, asked: Asked) -> None:
        query = "INSERT OR IGNORE INTO questions VALUES (?, ?)"
        self._db.execute(query, (asked.stamp, _model_json(asked)))

    def mark_entries(self, student: str) -> list[MarkEntry]:
        """Oldest first."""
        query = "SELECT revision, entry FROM marks WHERE student = ? ORDER BY revision"
        entries = []
        for revision, text in self._db.execute(query, (student,)):
            entries.append(MarkEntry.model_validate_json(text))
            entries[-1].revision = revision
        return entries

    def add_mark(self, entry: MarkEntry) -> None:
        self._put("marks", None, entry.basis.student, _model_json(entry))

    def sheet_row(self, code: str) -> list[MarkBasis] | None:
        row = self._row("SELECT bases FROM sheet_rows WHERE code = ?", code)
        return _BASES.validate_json(row[0]) if row else None

    def put_sheet_row(self, code: str, bases: list[MarkBasis]) -> None:
        self._put("sheet_rows", code, _BASES.dump_json(bases).decode())

    # Decisions.

    def decisions(self, student: str) -> dict[str, Decision]:
        """By subject."""
        query = "SELECT subject, decision FROM decisions WHERE student = ?"
        rows = self._db.execute(query, (student,))
        return {subject: Decision.model_validate_json(text) for subject, text in rows}

    def decisions_on(self, subject: str) -> dict[str, Decision]:
        """By student."""
        query = "SELECT student, decision FROM decisions WHERE subject = ?"
        rows = self._db.execute(query, (subject,))
        return {student: Decision.model_validate_json(text) for student, text in rows}

    def put_decision(self, student: str, subject: str, decision: Decision | None) -> None:
        if decision:
            self._put("decisions", student, subject, _model_json(decision))
        else:
            query = "DELETE FROM decisions WHERE student = ? AND subject = ?"
            self._db.execute(query, (student, subject))

    # Comments on code.

    def comments(self, student: str) -> list[CodeComment]:
        query = "SELECT id, comment FROM comments WHERE student = ? ORDER BY id"
        return [
            CodeComment.model_validate_json(text).model_copy(update={"id": id})
            for id, text in self._db.execute(query, (student,))
        ]

    def add_comment(self, student: str, comment: CodeComment) -> None:
        self._put("comments", None, student, _model_json(comment))

    def remove_comment(self, id: int) -> None:
        self._db.execute("DELETE FROM comments WHERE id = ?", (id,))

    # Those who have a link to `marginkit review`.

    def markers(self) -> list[Marker]:
        rows = self._db.execute("SELECT marker FROM markers ORDER BY lower(name)")
        return [Marker.model_validate_json(text) for (text,) in rows]

    def put_marker(self, marker: Marker) -> None:
        self._put("markers", marker.name, _model_json(marker))

    def remove_marker(self, name: str) -> None:
        self._db.execute("DELETE FROM markers WHERE name = ?", (name,))

    # The log, and the scores as it last saw them.

    def logged_scores(self, student: str) -> dict[str, str] | None:
        row = self._row("SELECT scores FROM scores WHERE student = ?", student)
        return dict(json.loads(row[0])) if row else None

    def put_logged_scores(self, student: str, scores: Mapping[str, str]) -> None:
        self._put("scores", student, json.dumps(scores))

    def log(self, change: Change, who: str, reason: str) -> None:
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        self._put("log", now, who, *change, reason)

    def log_lines(self, student: str | None = None) -> list[LogLine]:
        if student is None:
            rows = self._db.execute("SELECT * FROM log ORDER BY rowid")
        else:
            rows = self._db.execute(
                "SELECT * FROM log WHERE student = ? ORDER BY rowid", (student,)
            )
        return [LogLine(time, who, Change(*change), why) for time, who, *change, why in rows]

    # The files that were written from the gradebook.

    def outputs(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT path, stamp FROM outputs"))

    def put_output(self, path: str, stamp: str) -> None:
        self._put("outputs", path, stamp)

    def _put(self, table: str, *row: str | bytes | None) -> None:
        places = ",".join("?" * len(row))
        self._db.execute(f"INSERT OR REPLACE INTO {table} VALUES ({places})", row)

    def _row(self, query: str, *values: str) -> Any:
        return self._db.execute(query, values).fetchone()


def _model_json(model: BaseModel) -> str:
    return _json(model.model_dump(mode="json"))


def _json(value: Any) -> str:
    """JSON that can be stored: student code can produce lone surrogates, which UTF-8 lacks."""
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)
