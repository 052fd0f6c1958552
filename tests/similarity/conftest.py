import pytest

from classroom import read_csv
from copying import ROOT, SEPARATE


@pytest.fixture
def compare(course):
    """Grades the separate solutions and some more files, and returns similarity.csv's rows."""

    def compare(more, *options, grading=(), separate=SEPARATE):
        files = {f"{student}/work.py": code for student, code in separate.items()}
        course.grade(files | more, "--assignment", ROOT, *grading)
        course.said = course.run("similar", "grades", *options)
        return read_csv(course.out / "similarity.csv")

    return compare
