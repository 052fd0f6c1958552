"""From a folder, an archive or a single file to one student's files, in memory.

Nothing is extracted to disk and no link is followed, so no entry can reach outside its folder.
"""

import io
import re
import tarfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from marginkit.intake.entries import (
    ARCHIVE,
    DAMAGE,
    JUNK,
    MB,
    Entry,
    Refused,
    clean_name,
    decompressed,
    list_folder,
    list_tar,
    list_zip,
)
from marginkit.intake.files import SubmissionFiles
from marginkit.intake.kinds import CODE_ENDINGS, DOCUMENT_ENDINGS, is_code

MAX_DEPTH = 5  # archives inside archives
MAX_ENTRIES = 100_000  # listed in one submission's archives, junk included
MAX_UNPACKED = 1024 * MB
MAX_NOTES = 20


class Allowance(NamedTuple):
    each: int
    total: int
    files: int


# Each kind has its own allowance, so that data can never crowd out code.
ALLOWANCES = {
    "code": Allowance(64 * MB, 128 * MB, 2000),
    "data": Allowance(16 * MB, 32 * MB, 1000),
    "archive": Allowance(256 * MB, 512 * MB, 200),
}
ENVIRONMENT = re.compile(r"(.*/)?(?:pyvenv\.cfg$|conda-meta/)")
ENVIRONMENT_PARTS = "bin/ etc/ include/ Include/ lib/ Lib/ lib64 Library/ Scripts/ share/ Tools/"
ENGINE_COPY = re.compile(r"((?:.*/)?marginkit/)sandbox/")


def read_work(path: Path) -> SubmissionFiles:
    """Read a folder, a zip, a tar, a script or a notebook."""
    if path.is_dir():
        return gather(list_folder(path))
    if not ARCHIVE.search(path.name):
        return gather([Entry(clean_name(path.name), path.stat().st_size, path.read_bytes)])
    collector = _Collector()
    with path.open("rb") as stream:
        collector.unpack(stream, clean_name(path.name), "", 1)
    return collector.work()


def gather(entries: Iterable[Entry]) -> SubmissionFiles:
    """Read one student's entries, unpacking the archives among them."""
    collector = _Collector()
    collector.add(list(entries), "", 0)
    return collector.work()


class _Bounded:
    """Stops zipfile and tarfile from following a header to an absurd size or offset."""

    def __init__(self, stream: IO[bytes], end: float) -> None:
        self.stream, self.end = stream, end
        self.tell, self.seekable = stream.tell, stream.seekable

    def read(self, size: int = -1) -> bytes:
        if size > 32 * MB:
            raise Refused(f"has more than {MAX_ENTRIES:,} entries, or a damaged index")
        self._check(self.tell())
        return self.stream.read(size)

    def seek(self, offset: int, whence: int = 0) -> int:
        self._check(offset)
        return self.stream.seek(offset, whence)

    def _check(self, offset: int) -> None:
        if offset > self.end:
            raise Refused(f"unpacks to more than {MAX_UNPACKED // MB} MB")


class _Collector:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.notes: list[str] = []
        self.faults: list[str] = []  # the notes that could explain why there is no code
        self.skipped: list[str] = []
        self.sizes: Counter[str] = Counter()
        self.counts: Counter[str] = Counter()
        self.too_much_code = False

    def add(self, entries: list[Entry], prefix: str, depth: int) -> None:
        for entry in self._without_junk(entries):
            name = prefix + entry.name
            is_text = name.lower().endswith((*CODE_ENDINGS, ".md"))
            kind = "code" if is_text else "archive" if ARCHIVE.search(name) else "data"
            if entry.read is None:
                self.faults.append(f"{name} is a link or a special file, so it was skipped.")
            elif excess := self._reserve(kind, entry.size):
                (self.notes if kind == "data" else self.faults).append(f"{name} {excess}.")
                if name.lower().endswith(DOCUMENT_ENDINGS) and self.counts["documents"] < MAX_NOTES:
                    self.counts["documents"] += 1
                    self.files[name] = b""  # it counts in the digest, which stored marks name
                self.skipped.append(name)
            else:
                content = entry.read()
                misnamed = content.startswith(b"PK\3\4") and (is_text or "." not in name[-7:])
                if kind == "archive" or (misnamed and not self._reserve("archive", entry.size)):
                    inside = "" if len(entries) == 1 else ARCHIVE.sub("", entry.name) + "/"
                    self.unpack(io.BytesIO(content), name, prefix + inside.lstrip("/"), depth + 1)
                    continue
                if self.files.get(name, content) != content:
                    self.notes.append(f"Two files are called {name}. The later one was used.")
                self.files[name] = content

    def unpack(self, stream: IO[bytes], name: str, prefix: str, depth: int) -> None:
        before = dict(self.files)
        try:
            if depth > MAX_DEPTH:
                raise Refused(f"is nested more than {MAX_DEPTH} archives deep")
            entries = []
            for entry in self._list(stream, name):
                entries.append(entry)
                self.counts["listed"] += 1
                if self.counts["listed"] > MAX_ENTRIES:
                    raise Refused(f"has more than {MAX_ENTRIES:,} entries")
            self.add(entries, prefix, depth)
        except (Refused, *DAMAGE) as error:
            self.files = before
            self.skipped.append(name)
            damage = "is damaged, cut short, or not a zip or tar archive"
            self.faults.append(f"{name} {error if isinstance(error, Refused) else damage}.")

    def _list(self, stream: IO[bytes], name: str) -> Iterator[Entry]:
        start = stream.read(4)
        stream.seek(0)
        if not start:
            raise Refused("is empty")
        if start in (b"Rar!", b"7z\xbc\xaf"):
            raise Refused("is a RAR or 7z archive, and only zip and tar can be read")
        if start.startswith(b"PK"):
            yield from list_zip(zipfile.ZipFile(cast(Any, _Bounded(stream, float("inf")))))
            return
        plain = decompressed(stream)
        if plain is not stream and b"ustar" not in plain.read(512):  # one file, as in stumps.py.gz
            plain.seek(0)
            content = plain.read(ALLOWANCES["data"].each + 1)
            if len(content) > ALLOWANCES["data"].each:
                raise Refused(f"unpacks to more than {ALLOWANCES['data'].each // MB} MB")
            yield Entry(ARCHIVE.sub("", name.rpartition("/")[2]), len(content), lambda: content)
            return
        plain.seek(0)
        bounded = _Bounded(plain, MAX_UNPACKED - self.sizes["inflated"])
        try:
            yield from list_tar(tarfile.TarFile(fileobj=cast(Any, bounded)))
        finally:
            self.sizes["inflated"] += plain.tell()

    def _reserve(self, kind: str, size: int) -> str | None:
        """Count a file against its allowance, or say why it does not fit."""
        each, total, count = ALLOWANCES[kind]
        if size > each:
            return f"was skipped, since it is larger than {each // MB} MB"
        if self.sizes[kind] + size > total or self.counts[kind] >= count:
            self.too_much_code |= kind == "code"
            return f"was skipped: the limit for {kind} is {count:,} files and {total // MB} MB"
        self.sizes[kind] += size
        self.counts[kind] += 1
        return None

    def _without_junk(self, entries: list[Entry]) -> list[Entry]:
        entries = [entry for entry in entries if entry.name and not JUNK.search(entry.name)]
        junk = {found[1] for entry in entries if (found := ENGINE_COPY.match(entry.name))}
        homes = {found[1] or "" for entry in entries if (found := ENVIRONMENT.match(entry.name))}
        for home in sorted(homes)[:MAX_NOTES]:
            # Only the environment's own parts go: `python -m venv .` makes it among the code.
            junk |= {home + part for part in [*ENVIRONMENT_PARTS.split(), "conda-meta/"]}
            self.notes.append(f"The Python environment in {home or './'} was skipped.")
        prefixes = tuple(sorted(junk)[:500])
        return [entry for entry in entries if not entry.name.startswith(prefixes)]

    def work(self) -> SubmissionFiles:
        folders = {name[: at.start()] for name in self.files for at in re.finditer("/", name)}
        files = {name: self.files[name] for name in sorted(self.files) if name not in folders}
        notes = [*self.faults, *self.notes]
        if len(notes) > MAX_NOTES:
            notes[MAX_NOTES:] = [f"{len(notes) - MAX_NOTES:,} more files were skipped."]
        reason = self._why_unreadable(files)
        notes = [note for note in notes if note not in (reason or "")]
        return SubmissionFiles(files, tuple(notes), reason, tuple(sorted(self.skipped)))

    def _why_unreadable(self, files: dict[str, bytes]) -> str | None:
        if self.too_much_code:
            _, total, count = ALLOWANCES["code"]
            return f"It holds more than {count:,} files or {total // MB} MB of code."
        code = [name for name in files if is_code(name, files[name])]
        if any(files[name].strip() for name in code):
            return None
        if self.faults:
            return " ".join(self.faults[:3])
        if any(re.search(r"answer[^/]*\.(md|txt)$", name.lower()) for name in files):
            return None
        if code:
            return f"{code[0]} is empty."
        if not files:
            return "It holds no files."
        some = ", ".join(list(files)[:5]) + (" and more" if len(files) > 5 else "")
        return f"It holds no Python file or notebook, only {some}."
