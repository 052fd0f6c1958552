"""The page that `report` last wrote, kept so that `pack` need not run the experiments again."""

import hashlib
import sys
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from marginkit.assignment.layout import Assignment
from marginkit.intake.files import SubmissionFiles
from marginkit.program.reader import Unreadable, read_program
from marginkit.program.statements import Extent
from marginkit.sandbox.host.policies import installed_libraries
from marginkit.student.folder import HANDED_OUT

KEPT = "__pycache__/last_report.json"  # a folder that Git and the grader both pass over
# Students write these after they have read the report. They count only if the code names them.
_DOCUMENTS = (".md", ".html", ".pdf", ".docx", ".png", ".jpg", ".jpeg", "report.json")


class _Kept(BaseModel):
    stamp: str
    name: str
    page: str


class LastReport:
    """Make it before the experiments run, so that an edit made meanwhile is not vouched for."""

    def __init__(self, assignment: Assignment, work: SubmissionFiles) -> None:
        self._path = assignment.root / KEPT
        self._stamp = None
        if assignment.is_handout:
            with suppress(Unreadable, OSError):
                self._stamp = _stamp(assignment, work)

    def keep(self, page: Path) -> None:
        if self._stamp:
            kept = _Kept(stamp=self._stamp, name=page.name, page=page.read_text("utf-8"))
            with suppress(OSError):  # `pack` will then make the report itself
                self._path.parent.mkdir(exist_ok=True)
                self._path.write_text(kept.model_dump_json(), "utf-8")

    def if_current(self) -> dict[str, bytes]:
        """The page by its name, or nothing if anything that went into it has changed."""
        with suppress(OSError, ValidationError):
            kept = _Kept.model_validate_json(self._path.read_bytes())
            if kept.stamp == self._stamp:
                return {kept.name: kept.page.encode()}
        return {}


def _stamp(handout: Assignment, work: SubmissionFiles) -> str:
    """Of the code that the report runs, the files that it could read, and the libraries."""
    program = read_program(work, handout, extent=Extent.SET_UP)
    files = {f"code {path}": module.text.encode() for path, module in program.modules.items()}
    code = b"".join(files.values())
    for name, content in program.data_files.items():
        if not name.lower().endswith(_DOCUMENTS) or Path(name).name.encode() in code:
            files[f"own {name}"] = content
    given = (handout.root / HANDED_OUT).read_text("utf-8").splitlines()
    given += [file for spec in handout.manifest.data.values() for file in spec.files]
    for name in given:
        if (path := handout.root / name).is_file():
            files[f"given {name}"] = path.read_bytes()
    parts = [
        sorted((name, hashlib.sha256(content).digest()) for name, content in files.items()),
        sorted((name, found.path) for name, found in program.functions.items()),
        sys.version,
        installed_libraries(),
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()
