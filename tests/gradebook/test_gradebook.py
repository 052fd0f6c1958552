"""Regrading, the safety of the record, overrides and the late rule."""

import errno
import random
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from classroom import code, read_csv, task, write_tree, zipped
from marginkit.assignment.manifest import LateRule
from marginkit.checking.results import CodeResult
from marginkit.gradebook.lateness import assess
from marginkit.gradebook.store import database as store

CLASS = {"ada.py": code(90), "bo.py": code(50)}


def snapshot(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.name: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}


def test_only_what_changed_is_regraded_or_rewritten(course):
    course.grade(CLASS)
    before = snapshot(course.out)
    assert "0 graded, 2 unchanged" in course.grade()
    assert snapshot(course.out) == before

    assert "bo: 50 -> 60  (1.1: 50 -> 60)" in course.grade({"bo.py": code(60)})
    assert list(course.works) == ["bo"]
    assert snapshot(course.out)["ada.html"] == before["ada.html"]
    assert "1.1: 50 -> 60  (the submission changed)" in course.marks("log", "bo")

    course.fingerprint = "second"
    assert "2 graded" in course.grade()


def test_renaming_a_file_regrades_it(course):
    course.grade({"ada.zip": zipped({"old.py": code(1)})})
    assert "1 graded" in course.grade({"ada.zip": zipped({"stumps.py": code(1)})})


def test_an_unconfined_result_is_not_reused_by_a_confined_run(course):
    course.grade(CLASS, "--unconfined")
    assert "2 graded" in course.grade()


def test_another_assignment_does_not_inherit_the_gradebook(course):
    course.grade(CLASS)
    other = course.manifest.read_text().replace("Homework 3", "Homework 4")
    write_tree(course.folder, {"next/assignment.toml": other})
    assert "holds the grades of Homework 3" in course.grade(None, "--assignment", "next", status=1)


def test_a_preview_writes_nothing(course):
    course.grade(CLASS, "--preview")
    assert not course.out.exists()
    course.grade()
    before = snapshot(course.out)
    output = course.grade({"bo.py": code(60)}, "--preview")
    assert "would move for 1 student:\n  bo: 50 -> 60  (1.1: 50 -> 60)" in output
    assert snapshot(course.out) == before


def test_a_grader_error_is_no_zero_and_is_retried(course):
    course.results["bo"] = CodeResult(status="grader_error", message="A check is broken.")
    assert "bo: A check is broken." in course.grade(CLASS, status=1)
    assert course.scores == {"ada": 90, "bo": None}
    assert read_csv(course.out / "grades.csv")[1]["1.1"] == ""
    assert "bo: grader error" in course.run("export", "grades", "--format", "csv", status=1)
    course.results.clear()
    assert "1 graded" in course.grade()
    assert course.scores == {"ada": 90, "bo": 50}


def test_a_damaged_entry_of_the_download_is_not_the_students_zero(course):
    write_tree(course.folder, {"class.zip": zipped(CLASS, 0).replace(b"= 50", b"= 51")})
    course.grade(path="class.zip", status=1)
    assert course.scores == {"ada": 90, "bo": None}


def test_everything_is_rebuilt_from_the_gradebook_alone(course):
    course.grade(CLASS)
    before = {name: content for name, (_, content) in snapshot(course.out).items()}
    (course.folder / "copy").mkdir()
    shutil.copy(course.out / store.FILE, "copy")
    shutil.rmtree("class")
    course.run("marks", "status", "copy")
    after = {name: content for name, (_, content) in snapshot(course.folder / "copy").items()}
    del after[store.FILE], before[store.FILE]
    assert after == before
    course.manifest.unlink()
    assert "Scores: median 70" in course.run("marks", "status", "copy")


def test_a_student_who_leaves_the_download_is_kept_until_dropped(course):
    course.grade(CLASS)
    assert "is in the latest download" in course.marks("drop", "bo", "--reason", "x", status=1)
    Path("class/bo.py").unlink()
    course.fingerprint = "second"
    assert "bo: Not in the latest download" in course.grade()
    assert list(course.works) == ["ada", "bo"]  # on the files that the gradebook kept
    course.marks("drop", "bo", "--reason", "Left the course")
    assert course.scores == {"ada": 90}
    assert not (course.out / "feedback/bo.html").exists()


def test_a_change_of_name_in_the_system_keeps_the_student(course):
    course.grade({"oneada_11_5_stumps.py": code(10)})
    Path("class/oneada_11_5_stumps.py").rename("class/twoada_11_5_stumps.py")
    course.grade()
    assert course.scores == {"oneada_11": 10}


def test_a_second_run_is_kept_out(course):
    with store.open_gradebook(course.out, grading=True):
        assert "Another marginkit command" in course.grade(CLASS, status=1)
    course.grade()


def test_another_format_or_a_damaged_file_is_left_alone(course):
    course.grade(CLASS)
    with closing(sqlite3.connect(course.out / store.FILE)) as db:
        db.execute("PRAGMA user_version = 99")
    assert "has format 99" in course.grade(status=1)
    (course.out / store.FILE).write_text("not a database" * 100)
    assert "damaged, or not a gradebook" in course.grade(status=1)
    assert (course.out / store.FILE).read_text() == "not a database" * 100


def test_a_full_disk_is_explained_and_loses_nothing(course, monkeypatch):
    def cramped(db, folder, prepare=store._prepare):
        book = prepare(db, folder)
        db.execute("PRAGMA max_page_count = 40")
        return book

    def full(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_tree(course.folder / "class", CLASS)
    course.results["bo"] = CodeResult(status="graded", tasks=[task(50)], notes=["x" * 100_000])
    with monkeypatch.context() as patch:
        patch.setattr(store, "_prepare", cramped)
        assert "disk seems to be full" in course.grade(status=1)
    assert "did not finish" in course.run("export", "grades", "--format", "csv", status=1)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        assert "disk seems to be full" in course.grade(status=1)
    assert list(course.works) == ["bo"]
    assert "2 unchanged" in course.grade()
    assert course.scores == {"ada": 90, "bo": 50}


def test_overrides_are_logged_survive_and_are_flagged(course):
    course.grade(CLASS)
    course.marks("override", "bo", "1.1", 70, "--reason", "A typo", "--by", "kim")
    assert "kim  bo  1.1: 50 -> 70  (A typo)" in course.marks("log")
    assert course.result("bo")["tasks"][0]["score"] == 70
    course.fingerprint = "second"
    assert "To settle" not in course.grade()
    assert "under the override of 1.1 has changed" in course.grade({"bo.py": code(80)})
    assert course.scores["bo"] == 70
    course.marks("override", "bo", "1.1", "--clear", "--reason", "Resubmitted")
    course.marks("override", "ADA", "Total", 0, "--reason", "Copied")
    assert course.scores == {"ada": 0, "bo": 80}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["override", "bo", "1.1", 5, "--reason", " "], "Give a --reason"),
        (["override", "bob", "1.1", 5, "--reason", "x"], "Did you mean bo?"),
        (["override", "bo", "9.9", 5, "--reason", "x"], "Choose from 1.1, W1, total"),
        (["override", "bo", "1.1", 97, "--reason", "x"], "from 0 to 96"),
        (["override", "bo", "1.1", "nan", "--reason", "x"], "from 0 to 96"),
        (["extend", "bo", "2027-04-01 12:00", "--reason", "x"], "no [late] table"),
    ],
)
def test_a_bad_decision_is_refused(course, args, message):
    course.grade(CLASS)
    assert message in course.marks(*args, status=1)
    assert course.scores == {"ada": 90, "bo": 50}


def test_the_late_rule_and_extensions(course):
    # The clocks go forward on 28 March, which must not add a day.
    times = {
        "grace": "03-28-00-14",
        "day": "03-28-23-59",
        "two": "03-29-00-00",
        "no": "04-02-00-00",
    }
    course.grade({f"HW_{who}_attempt_2027-{at}-00_a.py": code(80) for who, at in times.items()})
    assert set(course.scores.values()) == {80}
    course.add_late_rule()
    assert "no: 6 days late" in course.marks("status")
    assert course.scores == {"grace": 80, "day": 72, "two": 64, "no": 0}
    course.marks("extend", "no", "2027-04-01 12:00", "--reason", "Ill")
    assert course.scores["no"] == 72
    assert "with your extension" in (course.out / "feedback/no.html").read_text()


def test_no_lateness_is_invented(course):
    course.add_late_rule()
    output = course.grade({"ada_LATE_1_5_a.py": code(80), "bo_2_6_a.py": code(50)})
    assert "no hand-in time for 1 of 2" in output
    assert "ada_1: Marked late, but without a time" in output
    assert course.scores == {"ada_1": 80, "bo_2": 50}
    assert "ada_1: Marked late" in course.run("export", "grades", "--format", "csv", status=1)
    course.marks("submitted", "1", "2027-03-28T20:00-0500", "--reason", "From Canvas")
    assert course.scores == {"ada_1": 64, "bo_2": 50}


def test_moodles_worksheet_supplies_the_times(course):
    course.add_late_rule()
    sheet = 'Identifier,Last modified (submission)\nParticipant 7,"Sunday, 28 March 2027, 1:05 PM"'
    write_tree(course.folder, {"sheet.csv": sheet})
    course.grade({"A_7_assignsubmission_file/a.py": code(80)})
    export = ["export", "grades", "--format", "csv", "--sheet", "sheet.csv"]
    assert "Only this sheet has the hand-in time" in course.run(*export, status=1)
    course.grade(None, "--roster", "sheet.csv")
    assert course.scores == {"A_7": 72}


def test_handing_in_later_never_costs_less():
    rng = random.Random(0)
    for zone in ("Europe/London", "America/New_York", "Australia/Lord_Howe"):
        for _ in range(30):
            due = datetime(2027, 1, 1, 23, 59) + timedelta(days=rng.randrange(365))
            rule = LateRule(due=due, timezone=zone, percent_per_day=10.0, grace_minutes=15.0)
            hours = sorted(rng.uniform(-48, 300) for _ in range(30))
            times = [due.replace(tzinfo=UTC) + timedelta(hours=h) for h in hours]
            penalties = [assess(rule, time, None, 80).penalty for time in times]
            assert penalties == sorted(penalties)
            assert 0 <= penalties[0] < penalties[-1] <= 80
