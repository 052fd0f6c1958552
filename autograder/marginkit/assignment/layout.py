"""Finding an assignment, and the places where it keeps its files."""

import importlib
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType, SimpleNamespace

from marginkit.assignment.manifest import Manifest, read_manifest
from marginkit.errors import UserError

STAFF_MANIFEST = "assignment.toml"
HANDOUT_MANIFEST = "handout.toml"
ENGINE = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Assignment:
    """The staff's whole assignment, or the handout in a student's folder."""

    root: Path
    manifest: Manifest
    is_handout: bool = False

    @property
    def solutions(self) -> Path:
        return self.root / "solutions"

    @property
    def autograder(self) -> Path:
        """The folder that holds checks/, and for staff also mistakes/ and alternatives/."""
        return self.root if self.is_handout else self.root / "autograder"

    @property
    def code(self) -> Path:
        """The folder that holds the task files and the provided files."""
        return self.root if self.is_handout else self.solutions

    def import_module(self, name: str) -> ModuleType:
        """Import one of the assignment's own modules, such as `reports`, into this process."""
        if not self.is_handout and str(self.autograder) not in sys.path:
            # First, since an editable install has its checkout's own checks on the path.
            sys.path.insert(0, str(self.autograder))
        for folder in map(str, (self.autograder, self.code, self.root)):
            if folder not in sys.path:
                sys.path.append(folder)
        return importlib.import_module(name)

    def import_functions(self) -> SimpleNamespace:
        """Every task's function, unconfined in this process: for the user's own code only."""
        return SimpleNamespace(
            **{
                task.function: getattr(self.import_module(task.module), task.function)
                for task in self.manifest.tasks.values()
            }
        )


def open_assignment(folder: Path | None = None) -> Assignment:
    """Open the given folder, else the working folder if it has a manifest, else the bundled one."""
    if folder is None:
        # An editable install has no bundle, and uses its checkout.
        candidates = [Path.cwd(), ENGINE / "bundled", ENGINE.parents[1]]
        folder = next((c for c in candidates if (c / STAFF_MANIFEST).is_file()), Path.cwd())
    if not (folder / STAFF_MANIFEST).is_file():
        raise UserError(f"{folder} has no {STAFF_MANIFEST}. `marginkit init DIR` makes one.")
    return Assignment(folder.resolve(), read_manifest(folder / STAFF_MANIFEST))


def find_handout() -> Assignment | None:
    """The unzipped handout that the user is working in, if there is one."""
    for folder in (Path.cwd(), *Path.cwd().parents, ENGINE.parent):
        if (folder / HANDOUT_MANIFEST).is_file():
            return Assignment(folder, read_manifest(folder / HANDOUT_MANIFEST), is_handout=True)
    return None
