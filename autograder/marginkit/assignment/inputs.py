"""The one list of an assignment's inputs: every file, besides the manifest, that a grade rests on.

Fingerprints stamp these files, and the cluster and autograder.zip carry them.
"""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from marginkit.assignment.layout import Assignment
from marginkit.assignment.manifest import Manifest
from marginkit.errors import UserError

Files = dict[str, bytes]  # by relative POSIX path

_CACHES = {"__pycache__", ".ipynb_checkpoints", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
_CLUTTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


class Inputs(NamedTuple):
    """An assignment that can be unpacked anywhere."""

    manifest: Manifest  # finds every data set under data/, wherever the original keeps it
    files: Files


def read_inputs(assignment: Assignment) -> Inputs:
    patterns = ["solutions/*.py", "autograder/checks/**/*", "autograder/mistakes/**/*", "data/**/*"]
    for package in assignment.manifest.entry_points.packages:
        patterns += [f"{package}.py", f"{package}/**/*.py"]
    manifest, data_sets = read_data_sets(assignment)
    return Inputs(manifest, files_matching(assignment.root, patterns) | data_sets)


def read_data_sets(assignment: Assignment) -> Inputs:
    """The files that the manifest's [data] tables name."""
    files, specs = {}, {}
    for name, spec in assignment.manifest.data.items():
        moves = {}
        for key, file in spec.files_by_key.items():
            if not (assignment.root / file).is_file():
                raise UserError(f"data.{name}.{key}: there is no file {assignment.root / file}")
            path = PurePosixPath(file.replace("\\", "/"))
            is_inside = path.parts[0] == "data" and ".." not in path.parts
            moves[key] = file if is_inside else f"data/{name}/{key}/{path.name}"
            files[moves[key]] = (assignment.root / file).read_bytes()
        specs[name] = spec.model_copy(update=moves)
    return Inputs(assignment.manifest.model_copy(update={"data": specs}), files)


def solution_files(assignment: Assignment) -> Files:
    return files_matching(assignment.solutions, ["*.py"])


def files_matching(folder: Path, patterns: Iterable[str]) -> Files:
    files = {}
    for path in sorted({path for pattern in patterns for path in folder.glob(pattern)}):
        name = path.relative_to(folder)
        if path.is_file() and _CACHES.isdisjoint(name.parts) and path.name not in _CLUTTER:
            files[name.as_posix()] = path.read_bytes()
    return files
