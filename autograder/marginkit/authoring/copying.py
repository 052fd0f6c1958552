"""Copying an assignment, without the engine, for a course to edit."""

from pathlib import Path

from marginkit.assignment.inputs import files_matching, read_inputs
from marginkit.assignment.layout import STAFF_MANIFEST, Assignment
from marginkit.errors import UserError

FOLDERS = ("solutions", "student", "data", "autograder/alternatives")


def copy_assignment(assignment: Assignment, destination: Path) -> int:
    """Copy it, and return the number of files. Nothing is written if anything is in the way."""
    root, manifest = assignment.root, assignment.manifest
    folders = [*FOLDERS, *manifest.entry_points.packages]
    patterns = [STAFF_MANIFEST, "autograder/*.toml", *manifest.handout.files]
    files = files_matching(root, [*patterns, *(f"{folder}/**/*" for folder in folders)])
    data_sets = [name for spec in manifest.data.values() for name in spec.files]
    for name in [*read_inputs(assignment).files, *data_sets]:
        path = (root / name).resolve()
        if path.is_file() and path.is_relative_to(root):
            files[path.relative_to(root).as_posix()] = path.read_bytes()

    tops = sorted({name.partition("/")[0] for name in files})
    if taken := [t for t in tops if (destination / t).exists() or (destination / t).is_symlink()]:
        raise UserError(
            f"{destination} already has {', '.join(taken)}. Nothing was copied: use a new folder."
        )
    for name, content in files.items():
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        (destination / name).write_bytes(content)
    return len(files)
