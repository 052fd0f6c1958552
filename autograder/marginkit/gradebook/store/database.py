"""Opening the gradebook: one SQLite file, from which every other output is rebuilt."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from marginkit.errors import InUse, UserError, disk_full
from marginkit.gradebook.store import schema
from marginkit.gradebook.store.migration import migrate_from_format_1
from marginkit.gradebook.store.tables import Gradebook

FILE = "gradebook.sqlite"
WAIT_SECONDS = 30  # for another writer's transaction
FULL_BELOW_BYTES = 2**20
_LOCK_ERRORS = ("LOCK", "NOLFS", "PROTOCOL")  # parts of SQLite's names for its errors
_USE_A_LOCAL_DISK = "Move the folder to a disk of this computer, and give that one."


@contextmanager
def open_gradebook(
    folder: Path, *, grading: bool = False, alone: bool = True, patient: bool = False
) -> Iterator[Gradebook]:
    """For `grading`, a gradebook is made if there is none. `alone` keeps other commands out.

    If one is there already, a `patient` caller waits longer for it to end.
    """
    if grading:
        folder.mkdir(parents=True, exist_ok=True)
    else:
        _require_file(folder)
    _refuse_sync_conflicts(folder)
    with _explained(folder), ExitStack() as stack:
        if alone:
            # An open transaction is a lock that works on every system, and dies with its process.
            seconds = WAIT_SECONDS if patient else 2
            lock = stack.enter_context(closing(sqlite3.connect(folder / ".lock", timeout=seconds)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        db = stack.enter_context(closing(_connect(folder / FILE)))
        book = _prepare(db, folder)
        # A write-ahead log needs shared memory, which network folders lack, and keeps recent
        # changes in a second file, which a sync or a copy can leave behind.
        db.execute("PRAGMA journal_mode = DELETE")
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


def _refuse_sync_conflicts(folder: Path) -> None:
    for path in folder.glob("*.sqlite"):
        if path.name.startswith(Path(FILE).stem) and "conflict" in path.name.lower():
            raise UserError(
                f"{folder} holds both {FILE} and {path.name}: it was changed on two computers, and "
                "the sync kept both versions. Either may have marks that the other lacks. Keep the "
                f"one that you want as {FILE}, and move the other out of the folder."
            )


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
        if explained := _explanation(error, folder):
            raise explained from None
        raise


def _explanation(error: sqlite3.DatabaseError, folder: Path) -> UserError | None:
    code, name = (
        getattr(error, "sqlite_errorcode", 0) & 0xFF,
        getattr(error, "sqlite_errorname", ""),
    )
    if code == sqlite3.SQLITE_BUSY:
        return InUse(
            f"Another marginkit command is using {folder}. Try again when it has ended. If none "
            f"is, this may be a network folder that cannot lock files. {_USE_A_LOCAL_DISK}"
        )
    if "SHM" in name:
        return UserError(
            f"{folder / FILE} was last saved in a way that a network folder cannot open ({name}). "
            "Run one command on it on a disk of this computer. After that it opens here too."
        )
    if any(part in name for part in _LOCK_ERRORS) and code != sqlite3.SQLITE_LOCKED:
        return UserError(
            f"Files in {folder} cannot be locked ({name}), as happens on some network drives. "
            f"Two commands could then damage the gradebook. {_USE_A_LOCAL_DISK}"
        )
    if name == "SQLITE_READONLY_DBMOVED":
        return UserError(
            f"{folder / FILE} was replaced while this command was using it, perhaps by a program "
            "that syncs the folder. Let the sync finish, and run the command again."
        )
    if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
        return UserError(
            f"{folder / FILE} is damaged, or not a gradebook. If the folder is synced, let the "
            "sync finish. Otherwise restore the file from a backup."
        )
    if code == sqlite3.SQLITE_FULL or (code == sqlite3.SQLITE_IOERR and _is_full(folder)):
        return disk_full(folder / FILE, error)
    if code == sqlite3.SQLITE_IOERR:
        return UserError(
            f"{folder / FILE} could not be read or written ({name}). Its drive may be disconnected "
            "or failing, or you may be over a quota. What was recorded before is safe: see to the "
            "drive, and run the command again."
        )
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
        return UserError(
            f"{folder} cannot be written to ({error}). Check its permissions and space."
        )
    return None


def _is_full(folder: Path) -> bool:
    try:
        return shutil.disk_usage(folder).free < FULL_BELOW_BYTES
    except OSError:  # the drive has gone
        return False
