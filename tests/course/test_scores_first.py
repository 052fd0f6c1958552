"""`grade` records every score, and then adds the hints and lines. Those change no score."""

import pytest

from marginkit.course.run import grade_class
from marginkit.gradebook.store.database import open_gradebook, read_gradebook
from samples import read_results, write
from support import marginkit
from tiny import QUADRUPLE, RIGHT, grading, write_course

WRONG = f"def double(x):\n    return 3 * x\n{QUADRUPLE}"
CLASS = {"right": RIGHT, "wrong": WRONG, "wrong-too": WRONG}


@pytest.fixture
def course(tmp_path):
    for name, code in CLASS.items():
        write(tmp_path / "class" / name, {"numbers_task.py": code})
    return write_course(tmp_path / "course")


def test_the_scores_can_be_exported_before_the_feedback_is_complete(course):
    folder = course.parent / "grades"
    output = marginkit("grade", "../class", "-o", folder, "-j1", "--scores-only", cwd=course)
    assert "hints and marked lines of 2 students" in output
    before, table = read_results(folder), (folder / "grades.csv").read_bytes()
    task = before["wrong"]["task"]["1.1"]
    assert task["awaits_feedback"] and task["failure"]["inputs"] and not task["failure"]["place"]
    assert "are not found yet" in (folder / "index.html").read_text("utf-8")
    assert "lacks its hints" in marginkit("export", folder, "--format", "csv", cwd=course)

    output = marginkit("grade", "-o", folder, "-j1", cwd=course)
    assert "0 graded, 3 unchanged" in output and "feedback is complete" in output
    assert (folder / "grades.csv").read_bytes() == table
    assert "One small change to line 2" in (folder / "feedback/wrong-too.html").read_text("utf-8")
    with grading(course) as grade:
        at_once = grade(WRONG)["1.1"].model_dump(mode="json")
    later = read_results(folder)["wrong"]["task"]["1.1"]
    assert later["failure"]["code"] == at_once["failure"]["code"]
    assert all(later[key] == at_once[key] for key in ("edit", "signature", "awaits_feedback"))
    assert "are not found yet" not in (folder / "index.html").read_text("utf-8")
    assert "lacks its hints" not in marginkit("export", folder, "--format", "csv", cwd=course)


def test_feedback_does_not_overwrite_what_another_run_has_recorded(course, monkeypatch):
    folder, students = course.parent / "grades", course.parent / "class"

    def resubmit(done, total):
        """At the start of the second round, which has by then listed who is due."""
        if scored and not done:
            write(students / "wrong", {"numbers_task.py": RIGHT})
            marginkit("grade", students, "-o", folder, "--scores-only", cwd=course)
            scored.clear()

    scored = []
    options = {"jobs": 1, "progress": resubmit, "on_scores": scored.append}
    grade_class(students, folder, assignment_folder=course, **options)
    with read_gradebook(folder) as book:
        assert book.results("wrong")[0].tasks[0].status == "passed"
        assert not any(record.awaits_feedback for record in book.records().values())


def test_a_task_that_fares_otherwise_the_second_time_keeps_its_score(course):
    folder = course.parent / "grades"
    options = {"assignment_folder": course, "jobs": 1}
    grade_class(course.parent / "class", folder, scores_only=True, **options)
    with open_gradebook(folder) as book:  # as if right code had failed by chance
        record = book.record("right")
        book.put_record(record.model_copy(update={"awaits_feedback": True}))
        book.put_results("right", *book.results("wrong"))
    grade_class(None, folder, **options)
    with read_gradebook(folder) as book:
        task = book.results("right")[0].tasks[0]
    assert (task.score, task.status, task.awaits_feedback) == (0, "failed", False)


def test_checks_that_are_edited_between_the_rounds_move_no_score(course):
    folder, students = course.parent / "grades", course.parent / "class"
    write(students / "wrong", {"numbers_task.py": RIGHT.replace("2 * x", "2 * x + (x == 1)")})
    marginkit("grade", students, "-o", folder, "-j1", "--scores-only", cwd=course)
    hidden = course / "autograder/checks/hidden/test_unseen.py"

    def reweigh(run):
        hidden.write_text(hidden.read_text().replace('"1.1")', '"1.1", weight=9)'))

    grade_class(None, folder, assignment_folder=course, jobs=2, on_scores=reweigh)
    with read_gradebook(folder) as book:
        task = book.results("wrong")[0].tasks[0]
    assert task.score == 1 and task.failure.code
