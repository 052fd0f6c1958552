"""A stamp of everything, besides the submission, that a code result depends on."""

import sys
from pathlib import Path

from marginkit.assignment.inputs import Inputs, files_matching
from marginkit.assignment.layout import ENGINE
from marginkit.sandbox.host.policies import library_paths
from marginkit.stamps import stamp_of_data, stamps_of_files

_GRADING_PACKAGES = ("intake", "program", "sandbox", "checking", "feedback", "grading")


def fingerprint(inputs: Inputs, libraries: tuple[str, ...] = ("",)) -> str:
    """Changes whenever the same submission could get a different code result.

    `libraries` are the starts of the names of those that count. By default all do, as a student
    may import any.
    """
    installed = [path.name for entry in library_paths() for path in Path(entry).glob("*-info")]
    engine = files_matching(ENGINE, [f"{package}/**/*.py" for package in _GRADING_PACKAGES])
    parts = [
        inputs.manifest.model_dump_json(include={"code", "limits", "tasks", "data"}),
        sys.version_info[:2],
        sorted(name for name in installed if name.startswith(libraries)),
        stamps_of_files(inputs.files),
        stamps_of_files(engine),
    ]
    return stamp_of_data(parts)
