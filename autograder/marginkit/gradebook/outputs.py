"""Writing the files that follow from a gradebook, and overwriting only those that we wrote."""

import itertools
from collections.abc import Iterable
from pathlib import Path

from marginkit.errors import UserError
from marginkit.gradebook.store.tables import Gradebook
from marginkit.sheets.writing import write_file
from marginkit.stamps import stamp

CLASS_FILES = ("grades.csv", "index.html")
_UNKNOWN = ""  # the stamp of a file that is about to be written


def student_files(folder: Path, student: str) -> tuple[Path, Path]:
    return folder / "results" / f"{student}.json", folder / "feedback" / f"{student}.html"


def refuse_if_taken(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.exists() or path.is_symlink():
            raise UserError(
                f"{path} was not written by this gradebook, so nothing was overwritten. "
                "Move it, or give -o another folder."
            )


class Outputs:
    """A file of ours that someone has edited since is kept under another name."""

    def __init__(self, book: Gradebook) -> None:
        self._book, self._stamps = book, book.outputs()
        self._folder = book.folder.resolve()
        self._real_folders: dict[Path, Path] = {}
        self._unsaved: set[str] = set()
        self.kept: list[Path] = []

    def claim(self, paths: Iterable[Path]) -> None:
        """Call it before writing, so that a file is known as ours even if we are then killed."""
        new = {key: path for path in paths if (key := self._key(path)) not in self._stamps}
        refuse_if_taken(new.values())
        self._stamps |= dict.fromkeys(new, _UNKNOWN)
        self._unsaved.update(new)
        self.save()

    def is_current(self, path: Path, content: bytes) -> bool:
        return path.is_file() and path.read_bytes() == content

    def write(self, path: Path, content: bytes) -> None:
        key = self._key(path)
        if not self.is_current(path, content):
            self._keep_if_edited(path, key)
            write_file(path, content)
        if self._stamps[key] != stamp(content):
            self._stamps[key] = stamp(content)
            self._unsaved.add(key)

    def remove(self, path: Path) -> None:
        if (key := self._key(path)) in self._stamps:
            self._keep_if_edited(path, key)
            path.unlink(missing_ok=True)

    def save(self) -> None:
        if self._unsaved:
            with self._book.transaction():
                for key in self._unsaved:
                    self._book.put_output(key, self._stamps[key])
            self._unsaved.clear()

    def _keep_if_edited(self, path: Path, key: str) -> None:
        if path.is_file() and self._stamps[key] not in (_UNKNOWN, stamp(path.read_bytes())):
            names = (path.with_stem(f"{path.stem}.edited-{n}") for n in itertools.count(1))
            self.kept.append(path.rename(next(name for name in names if not name.exists())))

    def _key(self, path: Path) -> str:
        """Within the gradebook's folder it is relative, so that the folder can move."""
        if path.parent not in self._real_folders:
            self._real_folders[path.parent] = path.parent.resolve()
        full = self._real_folders[path.parent] / path.name
        inside = full.is_relative_to(self._folder)
        return (full.relative_to(self._folder) if inside else full).as_posix()
