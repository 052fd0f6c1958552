"""Finding an assignment, and the places where it keeps its files."""

import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, Literal

from marginkit.assignment import homeworks, own_modules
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
    def homework(self) -> str | None:
        """The name of the homework that the manifest is cut down to, if it is."""
        return self.manifest.homework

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
        """Import one of the assignment's own modules, such as `checks`, into this process."""
        own_modules.reserve(self._own_modules())
        return importlib.import_module(name)

    def has_module(self, name: str) -> bool:
        path = self.root.joinpath(*name.split("."))
        return path.is_dir() or path.with_suffix(".py").is_file()

    def entry_point(self, key: Literal["report", "load_data"]) -> Callable[..., Any]:
        """The function that the manifest's [entry_points] table names."""
        declared = getattr(self.manifest.entry_points, key)
        module, _, name = declared.partition(":")
        if not declared or not self.has_module(module):
            raise UserError(
                f"This assignment has no {key}: see entry_points.{key} in its manifest."
            )
        function: Callable[..., Any] | None = getattr(self.import_module(module), name, None)
        if not callable(function):
            raise UserError(f"entry_points.{key}: {module} defines no function {name}.")
        return function

    @property
    def has_report(self) -> bool:
        module = self.manifest.entry_points.report.partition(":")[0]
        return bool(module) and self.has_module(module)

    def _own_modules(self) -> dict[str, Path]:
        """The folder of each top-level name that is the assignment's."""
        folders = dict.fromkeys(["data", *self.manifest.entry_points.packages], self.root)
        folders |= dict.fromkeys(["checks", "mistakes", "alternatives"], self.autograder)
        if self.is_handout:  # its other files are the student's, and run in a worker alone
            files = self.manifest.code.provided
        else:
            files = tuple(path.name for path in self.solutions.glob("*.py"))
            for folder in (self.autograder, self.root):  # for helpers that are kept elsewhere
                if str(folder) not in sys.path:
                    sys.path.append(str(folder))
        return folders | {name.removesuffix(".py"): self.code for name in files}

    def import_functions(self) -> SimpleNamespace:
        """Every task's function, unconfined in this process: for the user's own code only."""
        return SimpleNamespace(
            **{
                task.function: getattr(self.import_module(task.module), task.function)
                for task in self.manifest.tasks.values()
            }
        )


def bundled_folder() -> Path:
    """An editable install has no bundle, and uses its checkout."""
    return ENGINE / "bundled" if (ENGINE / "bundled").is_dir() else ENGINE.parents[1]


def open_handout(folder: Path) -> Assignment:
    return Assignment(folder, read_manifest(folder / HANDOUT_MANIFEST), is_handout=True)


def open_assignment(folder: Path | None = None, homework: str | None = None) -> Assignment:
    """Open the given folder, else the working folder if it has a manifest, else the bundled one."""
    if folder is None:
        folder = Path.cwd() if Path(STAFF_MANIFEST).is_file() else bundled_folder()
    if not (folder / STAFF_MANIFEST).is_file():
        raise UserError(f"{folder} has no {STAFF_MANIFEST}. `marginkit init DIR` makes one.")
    manifest = read_manifest(folder / STAFF_MANIFEST)
    if (name := manifest.homework if homework is None else homework) is not None:
        manifest = homeworks.cut(manifest, name)
    return Assignment(folder.resolve(), manifest)


def find_handout() -> Assignment | None:
    """The unzipped handout that the user is working in, if there is one."""
    for folder in (Path.cwd(), *Path.cwd().parents, ENGINE.parent):
        if (folder / HANDOUT_MANIFEST).is_file():
            return open_handout(folder)
    return None
