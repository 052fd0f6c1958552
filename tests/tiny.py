"""A two-task assignment that grades in a moment, for tests of the engine itself."""

from contextlib import contextmanager
from textwrap import dedent

from marginkit.assignment.layout import open_assignment
from marginkit.grading.start import open_grader
from marginkit.intake.files import SubmissionFiles
from marginkit.sandbox.host.policies import policy_for
from samples import write

MANIFEST = """
format = 1
title = "Doubling"

[code]
provided = ["records.py"]

[tasks."1.1"]
file = "numbers_task.py"
function = "double"
points = 2

[tasks."1.2"]
file = "numbers_task.py"
function = "quadruple"
points = 4
may_call = ["1.1"]
"""
DOUBLE = "def double(x):\n    return 2 * x\n"
QUADRUPLE = "def quadruple(x):\n    return double(double(x))\n"
RIGHT = f"{DOUBLE}\n\n{QUADRUPLE}"
IMPORTS = "import pytest\nimport records\nfrom marginkit.checking.api import cases, task\n"
CHECKS = """
@task("1.1")
@cases({{"small": [({0},), ({0} + 1,)]}})
def test_double(submission, reference, case):
    assert submission.double(*case) == reference.double(*case), "Not twice as much."

@task("1.2")
@cases({{"small": [({0},), ({0} + 1,)]}})
def test_quadruple(submission, case):
    assert submission.quadruple(*case) == 4 * case[0], "Not four times as much."
"""


def write_course(folder, more_hidden="", more_manifest="", files=None):
    own = {
        "assignment.toml": MANIFEST + dedent(more_manifest),
        "solutions/numbers_task.py": RIGHT,
        "solutions/records.py": '"""Nothing is shared yet."""\n',
        "solutions/handout/handout.md.jinja": "# {{ manifest.title }}\n",
        "autograder/checks/public/test_shown.py": IMPORTS + CHECKS.format(1),
        "autograder/checks/hidden/test_unseen.py": IMPORTS + HIDDEN + dedent(more_hidden),
    }
    packages = [f"autograder/checks/{part}__init__.py" for part in ("", "public/", "hidden/")]
    return write(folder, own | dict.fromkeys(packages, "") | (files or {}))


HIDDEN = """
from checks.public import test_shown as shown

@task("1.1")
@cases({"large": [(7,), (8,)]})
def test_double(submission, reference, case):
    shown.test_double(submission, reference, case)

@task("1.2")
@cases({"large": [(7,), (8,)]})
def test_quadruple(submission, case):
    shown.test_quadruple(submission, case)
"""


@contextmanager
def grading(folder):
    """A function from a script to its results by task, graded in this process."""
    assignment = open_assignment(folder)
    with open_grader(assignment, policy_for(assignment, "if-available")) as grader:

        def grade(script):
            result = grader.grade(SubmissionFiles({"numbers_task.py": dedent(script).encode()}))
            assert result.status == "graded", result.message
            return {task.id: task for task in result.tasks}

        yield grade
