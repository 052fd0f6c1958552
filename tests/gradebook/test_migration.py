"""A gradebook and a mark sheet of format 1, as the first release wrote them."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from classroom import code, read_csv, write_tree
from marginkit.gradebook.store.database import FILE, read_gradebook

STORED = Path(__file__).with_name("format_1")
SCORES = {"Ada-Sample_11": 84.6, "Bo-Sample_12": 71, "Cy-Sample_13": 63.9, "Di-Sample_14": 60}
CLASS = {"Ada": (11, 90), "Bo": (12, 50), "Cy": (13, 70), "Di": (14, 60)}


@pytest.fixture
def old(course):
    course.add_late_rule()
    write_tree(course.out, {"grades.csv": "as format 1 left it"})
    script = (STORED / "gradebook.sql").read_text("utf-8")
    with closing(sqlite3.connect(course.out / FILE)) as db:
        db.executescript(script.replace("COURSE", course.folder.as_posix()))
    return course


def test_it_opens_whole_and_its_sheets_still_read(old):
    assert "To settle" not in old.marks("status")
    assert old.scores == SCORES
    assert "Recorded 1 mark, 0 in place of earlier ones. 3 were" in old.marks("read", STORED)
    old.run("export", "grades", "--format", "moodle")
    upload = read_csv(old.out / "export/moodle-upload.csv")
    assert [row["Grade"] for row in upload] == ["84.6", "71", "63.9", "61"]
    assert "kim  Ada-Sample_11  W1: none -> 4" in old.marks("log")


def test_reading_the_log_leaves_it_at_format_1(old):
    before = (old.out / FILE).read_bytes()
    assert "A typo" in old.marks("log", "Bo Sample")
    assert (old.out / FILE).read_bytes() == before


def test_it_gains_its_files_at_the_next_grading(old):
    files = {}
    for name, (id, score) in CLASS.items():
        folder = f"{name} Sample_{id}_assignsubmission_file"
        files[f"{folder}/stumps.py"] = code(score)
        files[f"{folder}/answers.md"] = f"## W1\nBecause of {id}."
    assert "To settle" not in old.grade(files)
    assert old.scores == SCORES
    with read_gradebook(old.out) as book:
        assert (
            book.files(book.records()["Bo-Sample_12"].files).files["stumps.py"] == b"SCORE = 50\n"
        )


def test_a_check_that_was_edited_before_the_upgrade_holds_the_export(old):
    write_tree(old.folder, {"solutions/stumps.py": "", "autograder/checks/test_new.py": ""})
    os.utime(old.folder / "solutions/stumps.py", (0, 0))
    os.utime(old.folder / "autograder/checks/test_new.py", (time.time() + 10**9,) * 2)
    assert "The assignment has changed" in old.run("export", "grades", "--format", "csv", status=1)
