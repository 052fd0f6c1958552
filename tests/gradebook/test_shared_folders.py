"""A gradebook in a network folder, or in one that is synced."""

import shutil
import sqlite3

import pytest

from marginkit.errors import UserError
from marginkit.gradebook.store import database
from marginkit.gradebook.store.database import FILE, open_gradebook, read_gradebook


def test_the_one_file_holds_every_change_at_once(tmp_path):
    with open_gradebook(tmp_path / "here", grading=True):
        pass
    with sqlite3.connect(tmp_path / "here" / FILE) as earlier:
        earlier.execute("PRAGMA journal_mode = WAL")  # as the first release left it
    earlier.close()
    with open_gradebook(tmp_path / "here") as book:
        book.update_settings(system="Canvas")
        (tmp_path / "there").mkdir()
        shutil.copy(tmp_path / "here" / FILE, tmp_path / "there")
    with read_gradebook(tmp_path / "there") as copy:
        assert copy.settings().system == "Canvas"


def test_a_file_that_a_sync_replaces_is_not_written_to_in_vain(tmp_path):
    with pytest.raises(UserError, match="replaced"), open_gradebook(tmp_path, grading=True) as book:
        shutil.copy(tmp_path / FILE, tmp_path / "download").replace(tmp_path / FILE)
        book.update_settings(system="Canvas")


@pytest.mark.parametrize("mark", [" (Kim's conflicted copy 2027-03-01)", ".sync-conflict-20270301"])
def test_two_versions_are_put_to_staff(tmp_path, mark):
    (tmp_path / f"gradebook{mark}.sqlite").touch()
    with pytest.raises(UserError, match="two computers"), open_gradebook(tmp_path, grading=True):
        pass


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("SQLITE_IOERR_LOCK", "cannot be locked"),
        ("SQLITE_IOERR_SHMMAP", "network folder"),
        ("SQLITE_IOERR_READ", "disconnected"),
        ("SQLITE_IOERR_FSYNC", "disconnected"),
    ],
)
def test_not_every_fault_is_a_full_disk(tmp_path, monkeypatch, name, cause):
    def fail(db, folder):
        error = sqlite3.OperationalError("disk I/O error")
        error.sqlite_errorcode, error.sqlite_errorname = getattr(sqlite3, name), name
        raise error

    monkeypatch.setattr(database, "_prepare", fail)
    with pytest.raises(UserError, match=cause), open_gradebook(tmp_path, grading=True):
        pass
