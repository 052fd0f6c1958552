"""Everything besides the submission that a code result depends on."""

import hashlib
import sys
from pathlib import Path

from marginkit.assignment.layout import ENGINE, Assignment
from marginkit.sandbox.policy import library_paths


def grading_files(assignment: Assignment) -> dict[str, bytes]:
    """The assignment's files that a code result can depend on, by their path within it."""
    folders = [assignment.autograder / name for name in ("checks", "mistakes")]
    paths = [path for folder in folders for path in folder.rglob("*")]
    return {
        path.relative_to(assignment.root).as_posix(): path.read_bytes()
        for path in sorted([*paths, *assignment.solutions.glob("*.py")])
        if path.is_file() and "__pycache__" not in path.parts
    }


def fingerprint(assignment: Assignment, libraries: tuple[str, ...] = ("",)) -> str:
    """Changes whenever the same submission could get a different code result.

    `libraries` are the starts of the names of those that count. By default all do, as a student
    may import any.
    """
    installed = [path.name for entry in library_paths() for path in Path(entry).glob("*-info")]
    steps = [ENGINE / step for step in ("intake", "sandbox", "checking")]
    parts = [
        assignment.manifest.model_dump_json(include={"code", "limits", "tasks"}),
        sys.version_info[:2],
        sorted(name for name in installed if name.startswith(libraries)),
        grading_files(assignment),
        [path.read_bytes() for step in steps for path in sorted(step.glob("*.py"))],
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()
