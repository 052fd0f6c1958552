"""A submission's code files, read on demand and found by the names that imports use."""

import ast
import sys
from collections.abc import Mapping
from functools import lru_cache
from pathlib import PurePosixPath

from marginkit.assignment.manifest import Manifest
from marginkit.intake.kinds import is_code
from marginkit.intake.sources import Source, read_source, written_modules
from marginkit.intake.statements import Outline

MAX_TOTAL_CHARS = 2_000_000


class Modules:
    def __init__(
        self, files: Mapping[str, bytes], manifest: Manifest, provided: Mapping[str, bytes]
    ) -> None:
        self.functions = tuple(task.function for task in manifest.tasks.values())
        # Our copy of a provided file replaces the student's, wherever theirs is.
        self.files = {
            path: content
            for path, content in sorted(files.items())
            if is_code(path, content) and PurePosixPath(path).name not in provided
        } | dict(provided)
        self.notes: list[str] = []
        self.sources: dict[str, Source] = {}
        self._outlines: dict[str, Outline | None] = {}
        self._unread_chars = MAX_TOTAL_CHARS
        libraries = {name.partition(".")[0] for name in manifest.code.preload}
        self._reserved = {*sys.stdlib_module_names, *libraries, "numpy", "marginkit"}

    def outline(self, path: str) -> Outline | None:
        """None if the file cannot be read, which leaves a note."""
        if path not in self._outlines:
            self._outlines[path] = None
            try:
                if self._unread_chars < 0:
                    raise ValueError(f"the code passes {MAX_TOTAL_CHARS:,} characters in all")
                is_small = len(self.files[path]) < 100_000
                read = _read_again if is_small else _read
                source, self._outlines[path] = read(path, self.files[path], self.functions)
                self.sources[path] = source
                self._unread_chars -= len(source.text)
            except ValueError as reason:
                self.notes.append(f"{path} could not be read: {reason}.")
        return self._outlines[path]

    def statement(self, path: str, index: int) -> ast.stmt:
        outline = self.outline(path)
        assert outline
        return outline.statements[index]

    def import_names(self, preferred: set[str]) -> dict[str, str]:
        """Each name that an import could use, with its file, or "" for a bare folder.

        Students run their code from any folder, so a/b/c.py answers to c, b.c and a.b.c.
        """
        folders = {PurePosixPath(path).parent for path in preferred}

        def rank(path: str) -> tuple[bool, ...]:
            return (not path.endswith(".py"), PurePosixPath(path).parent not in folders)

        names: dict[str, str] = {}
        packages: set[str] = set()
        for path in sorted(self.files, key=lambda path: (rank(path), path.count("/"))):
            *parents, name = path.split("/")
            stem = name.partition(".")[0]
            parts = parents if stem == "__init__" else [*parents, stem]
            for start in range(len(parts)):
                if parts[start] not in self._reserved:
                    names.setdefault(".".join(parts[start:]), path)
                    packages.update(
                        ".".join(parts[start:end]) for end in range(start + 1, len(parts))
                    )
            for written in written_modules(path, self.files[path]):
                names.setdefault(written, path)
        return dict.fromkeys(packages, "") | names


def _read(path: str, content: bytes, functions: tuple[str, ...]) -> tuple[Source, Outline]:
    source = read_source(path, content, functions)
    return source, Outline(source.tree)


# Each known mistake is the solutions with one file changed, so the same files come up often.
_read_again = lru_cache(maxsize=32)(_read)
