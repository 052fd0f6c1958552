"""Only the assignment's own files answer to its names, and all that a grade rests on is tracked."""

import os

from samples import read_results, write
from support import marginkit
from tiny import RIGHT, write_course

READS_DATA = """
from pathlib import Path

@task("1.1")
def test_from_a_file(submission):
    number = int((Path(__file__).parents[3] / "data/extra.txt").read_text())
    assert submission.double(number) == 2 * number, "Wrong on the number in the file."
"""


def test_no_student_or_library_module_is_imported_into_the_grader(tmp_path):
    course = write_course(tmp_path / "course")
    planted = f"open({str(tmp_path / 'ran')!r}, 'w')"
    names = ("records", "checks", "click", "json", "pickle", "signal", "numpy", "pytest")
    write(tmp_path / "site-packages", {"records.py": planted, "checks/__init__.py": planted})
    students = {f"{who}{n}/numbers_task.py": RIGHT for who in "ab" for n in range(5)}
    folder = write(tmp_path / "class", students | {f"{name}.py": planted for name in names})
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site-packages")}
    options = ["--assignment", course, "-o", tmp_path / "out", "-j", 2]
    marginkit("grade", ".", *options, cwd=folder, env=env)
    assert not (tmp_path / "ran").exists()
    assert read_results(tmp_path / "out")["a0"]["score"] == 6


def test_editing_a_data_file_that_a_check_reads_regrades(tmp_path):
    write_course(tmp_path, READS_DATA, files={"data/extra.txt": "5"})
    write(tmp_path, {"class/sample.py": RIGHT.replace("2 * x", "2 * abs(x)")})
    marginkit("grade", "class", cwd=tmp_path)
    assert read_results(tmp_path / "grades")["sample"]["lost"] == {}
    write(tmp_path, {"data/extra.txt": "-5"})
    assert "1 graded" in marginkit("grade", "class", cwd=tmp_path)
    assert read_results(tmp_path / "grades")["sample"]["lost"] == {"1.1": "failed"}
