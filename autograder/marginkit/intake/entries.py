"""The files of a folder, a zip or a tar, listed alike and read only on demand."""

import bz2
import gzip
import lzma
import os
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

MB = 2**20
ARCHIVE = re.compile(r"(\.tar)?\.(zip|tar|tgz|tbz2?|txz|gz|bz2|xz|rar|7z)$", re.IGNORECASE)
COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
JUNK = re.compile(
    r"(?:^|/)(?:__MACOSX|\._[^/]*|\.git|\.ipynb_checkpoints|__pycache__|node_modules|\.venv"
    r"|site-packages|\.(?:mypy|pytest|ruff)_cache|\.idea|\.vscode|\.DS_Store|Thumbs\.db"
    r"|desktop\.ini)(?:/|$)"
)
# What the standard library raises on a damaged archive.
DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, OSError, ValueError, RuntimeError, OverflowError, IndexError),
)


class Refused(Exception):
    """Why an archive is not read, as the end of a sentence that starts with its name."""


class Entry(NamedTuple):
    name: str  # a relative POSIX path
    size: int
    read: Callable[[], bytes] | None  # None for a link or a device


def clean_name(name: str) -> str:
    """A printable path that stays inside its folder."""
    name = re.sub(r"[\x00-\x1f\ud800-\udfff]", "_", re.sub(r"^[A-Za-z]:", "", name[-1000:]))
    return "/".join(part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))


def scan_folder(folder: str) -> Iterator[tuple[str, str, Entry | None]]:
    """The path and name of each child that is not junk, with its entry unless it is a folder."""
    with os.scandir(folder) as found:
        children = sorted(found, key=lambda child: child.name)
    for child in children:
        name = clean_name(child.name.replace("\\", "_")) or "_"
        if JUNK.search(name):
            continue
        if child.is_dir(follow_symlinks=False):
            yield child.path, name, None
        elif child.is_file(follow_symlinks=False):
            yield child.path, name, Entry(name, child.stat().st_size, Path(child).read_bytes)
        else:
            yield child.path, name, Entry(name, 0, None)


def list_folder(folder: Path) -> Iterator[Entry]:
    waiting = [(str(folder), "")]
    while waiting:
        place, prefix = waiting.pop()
        for path, name, entry in scan_folder(place):
            if entry:
                yield entry._replace(name=prefix + name)
            else:
                waiting.append((path, f"{prefix}{name}/"))


def list_zip(archive: zipfile.ZipFile) -> Iterator[Entry]:
    def read(info: zipfile.ZipInfo) -> bytes:
        if info.flag_bits & 1:
            raise Refused("is protected by a password")
        with archive.open(info) as member:
            step = MB
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # zipfile inflates all that it reads of these, whatever size the entry declares.
                step = cast(Any, member).MIN_READ_SIZE = 64
            return b"".join(iter(partial(member.read, step), b""))

    for info in archive.infolist():
        if not info.filename.endswith(("/", "\\")):
            is_link = stat.S_ISLNK(info.external_attr >> 16)
            yield Entry(zip_name(info), info.file_size, None if is_link else partial(read, info))


def zip_name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & 0x800:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so
            name = name.encode("cp437").decode()
    return clean_name(name)


def list_tar(archive: tarfile.TarFile) -> Iterator[Entry]:
    def read(info: tarfile.TarInfo) -> bytes:
        member = cast(IO[bytes], archive.extractfile(info))
        return b"".join(iter(partial(member.read, MB), b""))

    for info in archive:
        if info.size < 0:
            raise tarfile.ReadError("negative size")
        if not info.isdir():
            yield Entry(
                clean_name(info.name), info.size, partial(read, info) if info.isreg() else None
            )


def decompressed(stream: IO[bytes]) -> IO[bytes]:
    """The stream without its gzip, bzip2 or xz layer, if it has one."""
    start = stream.read(8)
    stream.seek(0)
    module = next((m for magic, m in COMPRESSED.items() if start.startswith(magic)), None)
    return cast(IO[bytes], module.open(stream)) if module else stream
