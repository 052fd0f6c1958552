"""The gradebook: one SQLite file, from which every other output is rebuilt."""

import getpass
import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from marginkit.assignment.manifest import Manifest
from marginkit.errors import UserError, disk_full

FILE = "gradebook.sqlite"
FORMAT = 1
SCHEMA = f"""
BEGIN;
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE students (
    student TEXT PRIMARY KEY, identity TEXT NOT NULL UNIQUE, origin TEXT NOT NULL,
    digest TEXT NOT NULL, fingerprint TEXT NOT NULL,
    code_key TEXT NOT NULL, answers_key TEXT NOT NULL, code TEXT NOT NULL, answers TEXT NOT NULL
);
CREATE TABLE marks (
    student TEXT, question TEXT, mark TEXT NOT NULL, PRIMARY KEY (student, question)
);
CREATE TABLE decisions (
    student TEXT, subject TEXT, value TEXT NOT NULL, reason TEXT NOT NULL, basis TEXT NOT NULL,
    PRIMARY KEY (student, subject)
);
CREATE TABLE scores (student TEXT PRIMARY KEY, scores TEXT NOT NULL);
CREATE TABLE log (time TEXT, who TEXT, student TEXT, item TEXT, old TEXT, new TEXT, reason TEXT);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Change(NamedTuple):
    student: str
    item: str  # a task, a question, "total", "due" or "submitted"
    old: str
    new: str


class Gradebook:
    """Use `with book.db:` around changes that belong together."""

    def __init__(self, db: sqlite3.Connection, folder: Path) -> None:
        self.db, self.folder = db, folder

    def get(self, key: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else default

    def set(self, **settings: Any) -> None:
        for key, value in settings.items():
            self.put("settings", key, to_json(value))

    def put(self, table: str, *row: str) -> None:
        self.db.execute(f"INSERT OR REPLACE INTO {table} VALUES ({','.join('?' * len(row))})", row)

    def log(self, change: Change, who: str | None, reason: str) -> None:
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        self.put("log", now, who or _user(), *change, reason)

    @property
    def manifest(self) -> Manifest:
        """The assignment as it stood when the class was graded."""
        return Manifest.model_validate_json(self.get("manifest"))


def to_json(value: Any) -> str:
    """JSON that can be stored: student code can produce lone surrogates, which UTF-8 lacks."""
    return re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False))


@contextmanager
def open_gradebook(folder: Path, *, create: bool = False) -> Iterator[Gradebook]:
    """Open the gradebook, and keep every other command out of the folder meanwhile."""
    if create:
        folder.mkdir(parents=True, exist_ok=True)
    elif not (folder / FILE).is_file():
        raise UserError(f"{folder} has no {FILE}. Give the folder that `marginkit grade -o` wrote.")
    with _explained(folder), ExitStack() as stack:
        # An open transaction is a lock that works on every system, and dies with its process.
        lock = stack.enter_context(closing(sqlite3.connect(folder / ".lock", timeout=2)))
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        db = stack.enter_context(closing(sqlite3.connect(folder / FILE)))
        _prepare(db, folder)
        # A commit survives a kill at once, without waiting for the disk after every student.
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        yield Gradebook(db, folder)


@contextmanager
def scratch_copy(folder: Path) -> Iterator[Gradebook]:
    """A copy that vanishes when it is closed, to try a regrade on."""
    with _explained(folder), closing(sqlite3.connect("")) as db:
        if (folder / FILE).is_file():
            with open_gradebook(folder) as book:
                book.db.backup(db)
        _prepare(db, folder)
        yield Gradebook(db, folder)


def _prepare(db: sqlite3.Connection, folder: Path) -> None:
    db.row_factory = sqlite3.Row
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
        db.executescript(SCHEMA)
    elif version != FORMAT:
        raise UserError(
            f"{folder / FILE} has format {version}, and this marginkit reads format {FORMAT}. "
            "Use the version that wrote it, or another output folder."
        )


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            message = f"Another marginkit command is using {folder}. Try again when it has ended."
        elif code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            message = f"{folder / FILE} is damaged, or not a gradebook. Restore it from a backup."
        elif code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise disk_full(folder / FILE, error) from None
        elif code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
            message = f"{folder} cannot be written to ({error}). Check its permissions and space."
        else:
            raise
        raise UserError(message) from None


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # an account without a name, as in some containers
        return "unknown"
