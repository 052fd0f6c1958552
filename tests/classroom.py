"""Sample classes, and a stand-in for the checks, for the tests of everything around them."""

import csv
import io
import json
import re
import zipfile

import openpyxl
from click.testing import CliRunner

from marginkit.checking.results import CodeResult, TaskResult
from marginkit.cli import main

MANIFEST = """
format = 1
title = "Homework 3"

[tasks."1.1"]
file = "stumps.py"
function = "stump_predict"
points = 96

[questions.W1]
prompt = "Why?"
points = 4
rubric = [
    { id = "a", points = 1, text = "Says what." },
    { id = "b", points = 3, text = "Says why." },
]
"""
LATE_RULE = """
[late]
due = 2027-03-27T23:59:00
timezone = "Europe/London"
grace_minutes = 15
percent_per_day = 10
max_days = 5
"""


def code(score):
    """A script to which the stand-in gives this score."""
    return f"SCORE = {score}\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def write_tree(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


def read_csv(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def fill_in(path, cells_for):
    """Do a marker's job. `cells_for(answer)` gives the cells from the first rubric item on."""
    book = openpyxl.load_workbook(path)
    for tab in book:
        for row in tab.iter_rows(min_row=2):
            for cell, value in zip(row[3:], cells_for(row[1].value), strict=False):
                cell.value = value
    book.save(path)


class Course:
    """Runs the real commands in a folder, with the running of student code replaced."""

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "grades"
        self.manifest = folder / "assignment.toml"
        self.manifest.write_text(MANIFEST)
        self.works = {}  # what the last run was asked to grade
        self.results = {}  # results to give instead of the score in the script
        self.fingerprint = "first"

    def grade_all(self, graders, works, **options):
        for student, work in works:
            self.works[student] = work
            if student in self.results:
                yield student, self.results[student]
            elif work.unreadable:
                yield student, CodeResult(status="unreadable", message=work.unreadable)
            else:
                score = sum(
                    map(float, re.findall(rb"SCORE = (\d+)", b"".join(work.files.values())))
                )
                yield student, CodeResult(status="graded", tasks=[task(score)], notes=work.notes)

    def run(self, *args, status=0):
        result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    def grade(self, files=None, *args, path="class", status=0):
        write_tree(self.folder / "class", files or {})
        self.works.clear()
        return self.run("grade", path, "-o", "grades", *args, status=status)

    def marks(self, command, *args, status=0):
        return self.run("marks", command, "grades", *args, status=status)

    def edit_manifest(self, old, new):
        assert old in self.manifest.read_text()
        self.manifest.write_text(self.manifest.read_text().replace(old, new))

    def add_late_rule(self):
        self.manifest.write_text(self.manifest.read_text() + LATE_RULE)

    def result(self, student):
        return json.loads((self.out / "results" / f"{student}.json").read_bytes())

    @property
    def scores(self):
        rows = read_csv(self.out / "grades.csv")
        return {row["student"]: float(row["score"]) if row["score"] else None for row in rows}


def task(score, **more):
    status = "passed" if score == 96 else "failed"
    fixed = {"id": "1.1", "function": "stump_predict", "max_score": 96, "bonus": False}
    return TaskResult(**fixed, score=score, status=status, **more)
