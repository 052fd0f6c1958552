"""Copying an assignment, without the engine, for a course to edit."""

import shutil
from pathlib import Path

from marginkit.assignment.layout import STAFF_MANIFEST, Assignment
from marginkit.errors import UserError

FOLDERS = (
    "solutions",
    "student",
    "data",
    "reports",
    "autograder/checks",
    "autograder/mistakes",
    "autograder/alternatives",
)
CACHES = {"__pycache__", ".ipynb_checkpoints", ".mypy_cache", ".pytest_cache", ".ruff_cache"}


def copy_assignment(assignment: Assignment, destination: Path) -> int:
    """Copy it, and return the number of files. Nothing is written if anything is in the way."""
    root = assignment.root
    specs = assignment.manifest.data.values()
    data = {root / name for spec in specs for name in spec.files}
    paths = {root / STAFF_MANIFEST, *(path for f in FOLDERS for path in (root / f).rglob("*"))}
    paths |= {path for path in data if path.resolve().is_relative_to(root)}
    names = sorted(path.relative_to(root) for path in paths if path.is_file())
    names = [name for name in names if not CACHES & set(name.parts)]

    tops = sorted({name.parts[0] for name in names})
    if taken := [t for t in tops if (destination / t).exists() or (destination / t).is_symlink()]:
        raise UserError(
            f"{destination} already has {', '.join(taken)}. Nothing was copied: use a new folder."
        )
    for name in names:
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(root / name, destination / name)  # not its mode: a bundle may be read-only
    return len(names)
