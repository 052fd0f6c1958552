"""The top level of a class download, the same whether it is a folder or an archive."""

import os
import shutil
import tarfile
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from marginkit.errors import UserError
from marginkit.intake.entries import (
    ARCHIVE,
    DAMAGE,
    JUNK,
    Entry,
    clean_name,
    decompressed,
    list_tar,
    list_zip,
    scan_folder,
    zip_name,
)


class Item(NamedTuple):
    """A file or a folder. Folders are listed only on demand, which keeps memory flat."""

    name: str
    file: Entry | None  # None for a folder
    children: Callable[[], list["Item"]] = list
    path: str | None = None  # of a folder on disk

    def holds(self, name: str) -> bool:
        """Whether this is a folder on disk with such a file."""
        return self.path is not None and Path(self.path, name).exists()

    def entries(self, name: str = "") -> list[Entry]:
        """The file under another name, or the folder's files with `name` as their folder."""
        if self.file:
            return [self.file._replace(name=name or self.name)]
        found, waiting = [], [(self, f"{name}/" if name else "")]
        while waiting:
            folder, prefix = waiting.pop()
            for child in folder.children():
                if child.file:
                    found.append(child.file._replace(name=prefix + child.name))
                else:
                    waiting.append((child, f"{prefix}{child.name}/"))
        return found


def open_item(path: Path, ours: set[str], stack: ExitStack) -> Item:
    """The download as one item. `ours` are paths inside it that no student handed in."""
    name = clean_name(path.name) or "submission"
    if path.is_dir():
        return Item(name, None, partial(_on_disk, str(path), ours))
    if not ARCHIVE.search(name):
        return Item(name, Entry(name, path.stat().st_size, path.read_bytes))
    stream = stack.enter_context(path.open("rb"))
    try:
        if stream.read(2) == b"PK":
            zipped = zipfile.ZipFile(stream)
            entries = list(list_zip(zipped))
            folders = [zip_name(info) for info in zipped.infolist() if info.is_dir()]
        else:
            stream.seek(0)
            plain = decompressed(stream)
            if plain is not stream:  # students are read in any order, and gzip cannot seek back
                copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                shutil.copyfileobj(plain, copy)
                copy.seek(0)
                plain = copy
            tarred = tarfile.TarFile(fileobj=plain)
            entries = list(list_tar(tarred))
            folders = [clean_name(info.name) for info in tarred if info.isdir()]
    except DAMAGE as error:
        raise UserError(
            f"{path} cannot be read as a zip or tar archive ({error}). Download it again."
        ) from None
    kept = [entry for entry in entries if entry.name and not JUNK.search(entry.name)]
    # A student whose folder is empty, or holds only junk, must still be listed.
    homes = {JUNK.split(name)[0] for name in folders}
    homes |= {e.name[: junk.start()] for e in entries if (junk := JUNK.search(e.name))}
    kept += [Entry(f"{home}/", 0, None) for home in homes if home]
    return Item(ARCHIVE.sub("", name), None, partial(_in_archive, kept, 0))


def _on_disk(folder: str, ours: set[str]) -> list[Item]:
    items = []
    for child, name, entry in scan_folder(folder):
        if child in ours:
            continue
        item = Item(name, entry)
        if entry is None:
            item = Item(name, None, partial(_on_disk, child, ours), child)
        leads_to_ours = any(path.startswith(child + os.sep) for path in ours)
        if not leads_to_ours or item.children():
            items.append(item)
    return items


def _in_archive(entries: Iterable[Entry], start: int) -> list[Item]:
    """The items of the folder whose path takes up the first `start` characters of each name."""
    files, folders = [], defaultdict(list)
    for entry in entries:
        name, slash, _ = entry.name[start:].partition("/")
        if slash:
            folders[name].append(entry)
        elif name:
            files.append(Item(name, entry))
    inner = [
        Item(name, None, partial(_in_archive, inside, start + len(name) + 1))
        for name, inside in folders.items()
    ]
    return sorted([*files, *inner], key=lambda item: item.name)


def shared_start(names: list[str]) -> str:
    """The longest text that all the names start with."""
    first, last = min(names, default=""), max(names, default="")
    return next(first[:end] for end in range(len(first), -1, -1) if last.startswith(first[:end]))
