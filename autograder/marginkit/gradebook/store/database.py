"""Opening the gradebook: one SQLite file, from which every other output is rebuilt."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from marginkit.errors import UserError, disk_full
from marginkit.gradebook.store import schema
from marginkit.gradebook.store.migration import migrate_from_format_1
from marginkit.gradebook.store.tables import Gradebook

FILE = "gradebook.sqlite"
WAIT_SECONDS = 30  # for another writer's transaction


@contextmanager
def open_gradebook(
    folder: Path, *, grading: bool = False, alone: bool = True
) -> Iterator[Gradebook]:
    """For `grading`, a gradebook is made if there is none. `alone` keeps other commands out."""
    if grading:
        folder.mkdir(parents=True, exist_ok=True)
    else:
        _require_file(folder)
    with _explained(folder), ExitStack() as stack:
        if alone:
            # An open transaction is a lock that works on every system, and dies with its process.
            lock = stack.enter_context(closing(sqlite3.connect(folder / ".lock", timeout=2)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        db = stack.enter_context(closing(_connect(folder / FILE)))
        book = _prepare(db, folder)
        db.execute("PRAGMA journal_mode = WAL")
        # A result survives a kill at once, and can be computed again after a power cut.
        db.execute(f"PRAGMA synchronous = {'NORMAL' if grading else 'FULL'}")
        yield book


@contextmanager
def read_gradebook(folder: Path) -> Iterator[Gradebook]:
    """For commands that change nothing. An older format is migrated in a copy."""
    _require_file(folder)
    with _explained(folder), closing(_connect(folder / FILE)) as db:
        if _format_of(db) == schema.FORMAT:
            db.execute("PRAGMA query_only = ON")
            yield Gradebook(db, folder)
            return
    with scratch_copy(folder) as book:
        yield book


@contextmanager
def scratch_copy(folder: Path) -> Iterator[Gradebook]:
    """A copy that vanishes when it is closed, to try a regrade on."""
    with _explained(folder), closing(_connect("")) as db:
        if (folder / FILE).is_file():
            with closing(_connect(folder / FILE)) as original:
                original.backup(db)
        yield _prepare(db, folder)


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None)


def _require_file(folder: Path) -> None:
    if not (folder / FILE).is_file():
        raise UserError(f"{folder} has no {FILE}. Give the folder that `marginkit grade -o` wrote.")


def _format_of(db: sqlite3.Connection) -> int | None:
    """None for an empty file."""
    if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
        return None
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _prepare(db: sqlite3.Connection, folder: Path) -> Gradebook:
    book = Gradebook(db, folder)
    if _format_of(db) == schema.FORMAT:
        return book
    with book.transaction():
        match _format_of(db):
            case None:
                for statement in schema.statements():
                    db.execute(statement)
            case 1:
                migrate_from_format_1(db, book)
            case other if other != schema.FORMAT:
                raise UserError(
                    f"{folder / FILE} has format {other}, and this marginkit reads up to format "
                    f"{schema.FORMAT}. Use the version that wrote it, or another output folder."
                )
    return book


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
