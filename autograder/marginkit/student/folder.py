"""The student's own files, and the checks that go with them."""

import dataclasses
import importlib.util
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from marginkit.assignment.layout import Assignment, find_handout, open_assignment
from marginkit.errors import UserError, missing_package
from marginkit.grading.mode import Mode
from marginkit.grading.start import open_grader
from marginkit.intake.archives import gather
from marginkit.intake.entries import ARCHIVE, Entry, list_folder, scan_folder
from marginkit.intake.files import SubmissionFiles
from marginkit.program.reader import Unreadable, read_program
from marginkit.sandbox.host.policies import policy_for

if TYPE_CHECKING:
    from marginkit.grading.grader import Grader

# Names each file of the handout that is no part of the student's work. A list of folders would not
# do, since a student may keep a module of their own in data/ or tests/.
HANDED_OUT = "marginkit/handed_out.txt"
REPORT_FILES = ("report/report.html", "report/report.json")


def current_assignment() -> Assignment:
    """The handout. Staff, who have none, get their own assignment's public checks."""
    return find_handout() or open_assignment()


def working_folder(assignment: Assignment) -> Path:
    return assignment.root if assignment.is_handout else Path.cwd()


def own_entries(assignment: Assignment) -> list[Entry]:
    """Archives are left out, or an earlier `pack` would be checked along with the files."""
    folder = working_folder(assignment)
    left_out = set(REPORT_FILES)
    if assignment.is_handout:
        left_out.update((folder / HANDED_OUT).read_text(encoding="utf-8").splitlines())
    entries = []
    for path, name, file in scan_folder(str(folder)):
        if name.startswith(".") or name == "marginkit" or _is_environment(Path(path)):
            continue
        if file:
            entries.append(file)
        else:
            inside = list_folder(Path(path))
            entries += [entry._replace(name=f"{name}/{entry.name}") for entry in inside]
    return [e for e in entries if e.name not in left_out and not ARCHIVE.search(e.name)]


def _is_environment(path: Path) -> bool:
    """Not even listed, since --watch would walk its thousands of files many times a second."""
    return (path / "pyvenv.cfg").exists() or (path / "conda-meta").exists()


def read_folder(assignment: Assignment) -> SubmissionFiles:
    return gather(own_entries(assignment))


def select_tasks(assignment: Assignment, names: tuple[str, ...]) -> list[str] | None:
    """The tasks meant by ids, parts, files or functions. None is all of them."""
    tasks = assignment.manifest.scored_tasks
    chosen: set[str] = set()
    for name in names:
        stem = Path(name).name.lower().removesuffix(".py")
        meant = {
            id
            for id, task in tasks.items()
            if stem in map(str.lower, (id, id.partition(".")[0], task.module, task.function))
        }
        if not meant:
            files = dict.fromkeys(task.module for task in tasks.values())
            raise UserError(
                f"There is nothing to check called {name}.\n"
                f"Tasks: {', '.join(tasks)}\nFiles: {', '.join(files)}"
            )
        chosen |= meant
    return [id for id in tasks if id in chosen] or None


def open_own_grader(
    assignment: Assignment, work: SubmissionFiles | None = None, tasks: list[str] | None = None
) -> "AbstractContextManager[Grader]":
    """The user's own code needs no confining. Given `work`, only its libraries are imported."""
    policy = policy_for(assignment, "off")
    for library in ("numpy", *policy.preload):
        if not importlib.util.find_spec(library.partition(".")[0]):
            raise missing_package(library)
    if work:
        try:
            used = read_program(work, assignment, tasks).libraries
        except Unreadable:
            used = []
        known = {library.partition(".")[0] for library in policy.preload}
        preload = [library for library in used if library.partition(".")[0] in known]
        policy = dataclasses.replace(policy, preload=preload, warm_up="")
    return open_grader(assignment, policy, Mode.HANDOUT if assignment.is_handout else Mode.PUBLIC)
