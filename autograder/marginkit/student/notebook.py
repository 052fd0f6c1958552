"""The one-line check for notebooks, and the one behind `otter check`."""

import atexit
import json
import sys
from contextlib import ExitStack
from functools import cache

from marginkit.checking.results import CodeResult
from marginkit.grading.grader import Grader
from marginkit.intake.files import SubmissionFiles
from marginkit.student import terminal
from marginkit.student.folder import current_assignment, open_own_grader, read_folder, select_tasks

SESSION = "this notebook.ipynb"


def show_checks(*names: str) -> None:
    terminal.show(run_checks(*map(str, names)), _grader().assignment.manifest)


def run_checks(*names: str) -> CodeResult:
    grader = _grader()
    files = dict(read_folder(grader.assignment).files)
    if cells := _cells_run_so_far():
        # The saved copy of the notebook is out of date.
        files = {name: content for name, content in files.items() if not name.endswith(".ipynb")}
        listed = [{"cell_type": "code", "source": cell} for cell in cells]
        files[SESSION] = json.dumps({"cells": listed}).encode()
    tasks = select_tasks(grader.assignment, names)
    return grader.grade(SubmissionFiles(files), tasks, prefer=SESSION)


def require(task: str) -> None:
    """Raise unless the task passes. This is what the handout's Otter tests call."""
    _mention_hidden_checks()
    result = run_checks(task)
    if result.status != "graded":
        raise AssertionError(result.message)
    if result.tasks[0].status != "passed":
        raise AssertionError(terminal.explanation(result.tasks[0], _grader().assignment.manifest))


@cache
def _mention_hidden_checks() -> None:
    """When all pass, Otter prints only its own words. Its kernel's real stderr is the terminal."""
    message = "Otter runs the public checks only. Hidden checks will try other inputs too."
    print(message, file=sys.__stderr__, flush=True)


@cache
def _grader() -> Grader:
    """Kept warm for the life of the notebook's kernel."""
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(open_own_grader(current_assignment()))


def _cells_run_so_far() -> list[str]:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return list(shell.user_ns.get("In", [])[1:]) if shell else []
