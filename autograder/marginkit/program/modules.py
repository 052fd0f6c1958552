"""A submission's code files, read on demand and found by the names that imports use."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath

from marginkit.assignment.manifest import Manifest
from marginkit.intake.kinds import is_code
from marginkit.program.sources import Source, read_source, written_modules
from marginkit.program.statements import Outline
from marginkit.program.steps import Step, compile_step

MAX_FILE_SYMBOLS = 100_000
MAX_TOTAL_SYMBOLS = 150_000
# The search for the tasks may use this share of each limit. The rest is for their helper modules.
SEARCH_SHARE = 0.8
MAX_REPAIR_EFFORT = 400_000
MAX_UNREADABLE_FILES = 50
MAX_PACKAGE_DEPTH = 6


@dataclass
class CodeFile:
    source: Source
    outline: Outline
    _steps: dict[int, Step] = field(default_factory=dict)

    def step(self, index: int) -> Step:
        if index not in self._steps:
            self._steps[index] = compile_step(self.outline.statements[index], self.source.path)
        return self._steps[index]


class Modules:
    def __init__(
        self, files: Mapping[str, bytes], manifest: Manifest, provided: Mapping[str, bytes]
    ) -> None:
        self.functions = tuple(task.function for task in manifest.tasks.values())
        self.provided = list(provided)
        # Our copy of a provided file replaces the student's, wherever theirs is.
        self.files = {
            path: content
            for path, content in sorted(files.items())
            if is_code(path, content) and not _is_handed_out(PurePosixPath(path), provided)
        } | dict(provided)
        self.notes: list[str] = []
        self.read: dict[str, CodeFile] = {}
        self.unreadable: set[str] = set()
        self._symbols = self._repair_effort = 0
        libraries = {name.partition(".")[0] for name in manifest.code.preload}
        self._reserved = {*libraries, "numpy", "marginkit"}
        for path in provided:
            self.outline(path)

    def outline(self, path: str, share: float = 1) -> Outline | None:
        """None if the file cannot be read, which leaves a note."""
        if path not in self.read and path not in self.unreadable:
            try:
                room = self._room(share)
                read = _read_again if len(self.files[path]) < 100_000 else _read
                file = self.read[path] = read(path, self.files[path], self.functions, room)
                self._symbols += file.source.symbols
                self._repair_effort += file.source.repair_effort
            except ValueError as reason:
                self.unreadable.add(path)
                self.notes.append(f"{path} could not be read: {reason}.")
        return self.read[path].outline if path in self.read else None

    def _room(self, share: float) -> int:
        """How many symbols the next file may have."""
        used = max(
            self._repair_effort / MAX_REPAIR_EFFORT, len(self.unreadable) / MAX_UNREADABLE_FILES
        )
        if used > share:
            raise ValueError("too many other files are broken")
        return min(MAX_FILE_SYMBOLS, int(share * MAX_TOTAL_SYMBOLS) - self._symbols)

    def import_names(self, homes: set[str]) -> dict[str, str]:
        """Each name that an import could use, with its file, or "" for a bare folder.

        Students run their code from any folder, so a/b/c.py answers to c, b.c and a.b.c.
        Where several files could answer, the one beside the task functions' `homes` does.
        """
        folders = {_folder(path) for path in homes}

        def rank(path: str) -> tuple[int, ...]:
            return (not path.endswith(".py"), _folder(path) not in folders, path.count("/"))

        beside = {f"{folder}/{name}": name for folder in sorted(folders) for name in self.provided}
        places = {path: path for path in sorted(self.files, key=rank)} | beside
        names: dict[str, str] = {}
        packages: set[str] = set()
        for place, path in places.items():
            *parents, name = place.lstrip("/").split("/")[-MAX_PACKAGE_DEPTH:]
            stem = name.partition(".")[0]
            parts = parents if stem == "__init__" else [*parents, stem]
            for start, first in enumerate(parts):
                # As in Python, only a file beside the code can hide a standard module.
                may_hide = parts[start:] == [stem] and _folder(place) in folders
                if first in self._reserved or (first in sys.stdlib_module_names and not may_hide):
                    continue
                names.setdefault(".".join(parts[start:]), path)
                packages.update(".".join(parts[start:end]) for end in range(start + 1, len(parts)))
            for written in written_modules(path, self.files[path]):
                if written not in self._reserved:
                    names.setdefault(written, path)
        return dict.fromkeys(packages, "") | names


def _is_handed_out(path: PurePosixPath, provided: Mapping[str, bytes]) -> bool:
    """The public checks reuse the tasks' names, and must not be taken for answers."""
    return path.name in provided or path.parent.match("checks/public")


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


def _read(path: str, content: bytes, functions: tuple[str, ...], room: int) -> CodeFile:
    source = read_source(path, content, functions, room)
    return CodeFile(source, Outline(source.tree, functions))


# Each known mistake is the solutions with one file changed, so the same files come up often.
_read_again = lru_cache(maxsize=32)(_read)
