"""The one-line check for notebooks.

`import marginkit` imports this module, so the engine is imported only once a check runs.
"""

import atexit
import json
import sys
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from marginkit.checking.results import CodeResult
    from marginkit.checking.stations import Station

SESSION = "this notebook.ipynb"


def check(*names: str) -> None:
    """Run the public checks of some tasks or files, as in check("3.2"), or of all of them.

    A function that is defined in a cell takes the place of the one in your files.
    """
    from marginkit.student import terminal

    terminal.show(run_checks(*map(str, names)), _station().bench.assignment.manifest)


def run_checks(*names: str) -> "CodeResult":
    from marginkit.intake.work import Work
    from marginkit.student.folder import read_folder, select_tasks

    station = _station()
    assignment = station.bench.assignment
    files = dict(read_folder(assignment).files)
    if cells := _cells_run_so_far():
        # The saved copy of the notebook is out of date.
        files = {name: content for name, content in files.items() if not name.endswith(".ipynb")}
        listed = [{"cell_type": "code", "source": cell} for cell in cells]
        files[SESSION] = json.dumps({"cells": listed}).encode()
    return station.grade(Work(files), select_tasks(assignment, names), prefer=SESSION)


def require(task: str) -> None:
    """Raise unless the task passes. This is what the handout's Otter tests call."""
    from marginkit.student.terminal import explanation

    result = run_checks(task)
    if result.status != "graded":
        raise AssertionError(result.message)
    if result.tasks[0].status != "passed":
        raise AssertionError(explanation(result.tasks[0], _station().bench.assignment.manifest))


@cache
def _station() -> "Station":
    """Kept warm for the life of the notebook's kernel."""
    from marginkit.student.folder import current_assignment, open_station

    station = open_station(current_assignment(), None, None)
    atexit.register(station.close)
    return station


def _cells_run_so_far() -> list[str]:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return list(shell.user_ns.get("In", [])[1:]) if shell else []
