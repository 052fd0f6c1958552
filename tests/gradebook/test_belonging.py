"""Whose gradebook, whose submission and whose file: each is known, or asked, and never guessed."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from classroom import MANIFEST, code, write_tree, zipped

CLASS = {"ada.py": code(90), "bo.py": code(50)}


def export(course, *options, status=0, folder="grades"):
    return course.run("export", folder, "--format", "csv", *options, status=status)


@pytest.fixture
def apart(course):
    """The assignment is in a folder of its own, beside the gradebook."""
    course.manifest = (
        write_tree(course.folder / "hw", {"assignment.toml": MANIFEST}) / "assignment.toml"
    )
    Path("assignment.toml").unlink()
    course.grade(CLASS, "--assignment", "hw")
    return course


def test_every_command_remembers_the_assignment_and_says_so(apart):
    said = f"Assignment: {apart.folder / 'hw'}\n"
    assert all(said in out for out in (apart.grade(), apart.marks("log"), export(apart)))
    assert apart.result("ada")["assignment"] == "Homework 3"


def test_a_lost_assignment_is_asked_for_and_then_remembered(apart):
    apart.edit_manifest("Homework 3", "Retitled")
    Path("hw").rename("moved")
    assert "Say where it is with --assignment" in apart.grade(status=1)
    assert "Say where it is with --assignment" in export(apart, status=1)
    export(apart, "--assignment", "moved")
    assert "moved\n" in apart.grade()


def test_a_copy_that_differs_is_asked_about(apart, monkeypatch):
    shutil.copytree("hw", "copy")
    monkeypatch.chdir("copy")
    export(apart, folder=apart.out)
    Path("assignment.toml").write_text(MANIFEST.replace("points = 96", "points = 90"))
    assert "Say which to use" in export(apart, folder=apart.out, status=1)


def test_an_edited_check_holds_the_export_until_the_kept_files_are_regraded(apart):
    shutil.rmtree("class")
    write_tree(apart.folder, {"hw/autograder/checks/test_new.py": ""})
    assert "ada: The assignment has changed" in export(apart, status=1)
    apart.fingerprint = "second"
    assert "2 graded" in apart.run("grade", "-o", "grades")
    export(apart)
    assert apart.scores == {"ada": 90, "bo": 50}


def test_reading_the_log_changes_nothing(apart):
    apart.add_late_rule()
    before = {path: path.read_bytes() for path in apart.out.rglob("*") if path.is_file()}
    apart.marks("log")
    assert {path: path.read_bytes() for path in apart.out.rglob("*") if path.is_file()} == before


def test_each_content_is_kept_and_graded_once(course):
    course.grade({f"s{n}/stumps.py": code(7) for n in range(5)})
    assert (len(course.works), set(course.scores.values())) == (1, {7})
    with closing(sqlite3.connect(course.out / "gradebook.sqlite")) as db:
        assert db.execute("SELECT count(*) FROM contents").fetchone() == (1,)


def test_a_namesake_that_comes_and_goes_takes_nobodys_place(course):
    course.grade(CLASS)
    course.marks("override", "ada", "1.1", 96, "--reason", "Agreed")
    course.grade({"ada.zip": zipped({"stumps.py": code(1)})})
    assert course.scores == {"ada": 96, "ada.zip": 1, "bo": 50}
    Path("class/ada.py").unlink()
    course.grade()
    assert course.scores == {"ada": 96, "ada.zip": 1, "bo": 50}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("ada.py", "Ada/stumps.py"),
        ("HW_ada_attempt_2027-03-01-09-00-00_a.py", "Week3_ada_attempt_2027-03-01-09-00-00_a.py"),
        ("ada.py", "Ada Sample.py"),
    ],
)
def test_a_renamed_entry_is_the_same_student(course, before, after):
    write_tree(course.folder, {"roster.csv": "name,username\nAda Sample,ada\n"})
    course.grade({before: code(5)}, "--roster", "roster.csv")
    course.marks("override", "ada", "1.1", 96, "--reason", "Agreed")
    shutil.rmtree("class")
    assert "To settle" not in course.grade({after: code(5)})
    assert course.scores == {"ada": 96}


def test_a_stray_entry_does_not_undo_the_matches_of_its_neighbours(course):
    write_tree(course.folder, {"roster.csv": "username\nada\nbo\ncy\n"})
    course.grade({"hw3-ada/a.py": code(1), "hw3-bo/a.py": code(2)}, "--roster", "roster.csv")
    assert "Not matched" not in course.grade({"cy.py": code(3)})


def test_the_same_files_under_a_new_name_are_left_to_staff(course):
    course.grade(CLASS)
    course.marks("override", "ada", "1.1", 96, "--reason", "Agreed")
    Path("class/ada.py").rename("class/lovelace.py")
    course.grade()
    assert "marks drop ada --into lovelace" in export(course, status=1)
    course.marks("drop", "ada", "--into", "lovelace", "--reason", "Renamed")
    export(course)
    assert course.scores == {"bo": 50, "lovelace": 96}


def test_a_match_by_staff_is_about_certain_files(course):
    write_tree(course.folder, {"roster.csv": "name,username\nAda Sample,ada\nBo Sample,bo\n"})
    course.grade({"final.py": code(1), "bo.py": code(2)}, "--roster", "roster.csv")
    course.marks("match", "final", "ada", "--reason", "Signed inside")
    assert course.result("final")["name"] == "Ada Sample"
    assert "final: Its files have changed since" in course.grade({"final.py": code(3)})


@pytest.mark.parametrize("name", ["grades.csv", "index.html", "feedback/old.html"])
def test_other_peoples_files_are_not_overwritten(course, name):
    write_tree(course.out, {name: "mine"})
    assert "was not written by this gradebook" in course.grade(CLASS, status=1)
    assert [path.read_text() for path in course.out.rglob("*") if path.is_file()] == ["mine"]


def test_our_files_are_kept_once_someone_has_edited_them(course):
    course.grade(CLASS)
    write_tree(course.folder, {"grades/grades.csv": "mine", "up/csv-upload.csv": "mine"})
    assert "Kept your edited copy" in course.grade()
    assert (course.out / "grades.edited-1.csv").read_text() == "mine"
    assert "was not written by this gradebook" in export(course, "-o", "up", status=1)


def test_a_students_folder_is_no_place_for_the_output(course):
    write_tree(course.folder / "class", {"ada/a.py": code(1), "bo/a.py": code(2)})
    assert "may be a student's" in course.run("grade", "class", "-o", "class/bo", status=1)
