"""Running the assignment's own code for a result that is kept, and telling when that is stale."""

import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from pathlib import Path

from pydantic import BaseModel

from marginkit.assignment.inputs import read_inputs
from marginkit.assignment.layout import ENGINE, Assignment
from marginkit.assignment.manifest import Manifest
from marginkit.errors import UserError
from marginkit.stamps import stamp

Computation = Callable[[Assignment], BaseModel]


def compute_apart(compute: Computation, root: Path, manifest: str, what: str) -> str:
    """The result as JSON, from a process of its own.

    So this one neither loads the reference nor mixes up the modules of two assignments.
    """
    program = (
        f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; "
        f"from {compute.__module__} import {compute.__name__}; serve({compute.__name__})"
    )
    done = subprocess.run(
        [sys.executable, "-P", "-X", "utf8", "-c", program, ENGINE.parent, root],
        input=manifest,
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        raise UserError(f"{what} cannot be computed.\n{done.stderr.strip()}")
    return done.stdout


def serve(compute: Computation) -> None:
    assignment = Assignment(Path(sys.argv[2]), Manifest.model_validate_json(sys.stdin.read()))
    try:
        with redirect_stdout(sys.stderr):
            result = compute(assignment)
    except UserError as error:
        sys.exit(str(error))
    print(result.model_dump_json())


def stamps_of_sources(assignment: Assignment) -> dict[str, str]:
    """Of the assignment's inputs: all the data, and the code that this process has imported."""
    imported = {getattr(loaded, "__file__", None) for loaded in list(sys.modules.values())}
    files = {file for spec in assignment.manifest.data.values() for file in spec.files}
    for name in read_inputs(assignment).files:
        is_data = name.startswith("data/") and not name.endswith(".py")
        path = assignment.root / name
        if str(path) in imported or (is_data and path.is_file()):
            files.add(name)
    return {name: _file_stamp(assignment.root / name) for name in sorted(files)}


def are_current(sources: Mapping[str, str], module: str, assignment: Assignment) -> bool:
    """Whether a result came from this module, and none of its sources has changed."""
    stem = module.replace(".", "/")
    is_same_module = f"{stem}.py" in sources or f"{stem}/__init__.py" in sources
    return is_same_module and all(
        _file_stamp(assignment.root / name) == digest for name, digest in sources.items()
    )


def _file_stamp(path: Path) -> str:
    return stamp(path.read_bytes()) if path.is_file() else ""
