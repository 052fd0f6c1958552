"""Telling what the handout put in a submission from what the student added.

Each paragraph and each picture of the handout has a stamp. Students keep the handout that they
were given, so `marginkit build` records the stamps of whatever it rewords or removes.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from marginkit.assignment.layout import HANDOUT_MANIFEST, Assignment
from marginkit.written.texts import paragraphs, read_text, words

RECORD = "handed_out_text.txt"
# These differ with the machine that made them, so they are known by name or by a mark inside.
GENERATED_NAMES = ("handout.html", HANDOUT_MANIFEST, "requirements.txt", "report.json")
GENERATED_REPORT = re.compile(
    rb'<meta name="generator" content="marginkit">|<p>Computed by [^<]{0,300}, with seed'
)


class HandedOut:
    def __init__(self, stamps: Iterable[str] = (), packages: Iterable[str] = ()) -> None:
        self.stamps = frozenset(stamps)
        self._packages = frozenset(packages)  # the folders of the assignment's own code

    def has_file(self, name: str, content: bytes) -> bool:
        *folders, base = name.split("/")
        if base.endswith(".py") and "answer" not in base and self._packages.intersection(folders):
            return True
        if base in GENERATED_NAMES or (base.endswith(".html") and GENERATED_REPORT.search(content)):
            return True
        return _file_stamp(content) in self.stamps

    def own_paragraphs(self, text: str) -> list[str]:
        return [each for each in paragraphs(text) if _text_stamp(each) not in self.stamps]


def handed_out(assignment: Assignment) -> HandedOut:
    """The present handout and all earlier ones."""
    stamps = recorded_stamps(assignment)
    if not assignment.is_handout:
        manifest = assignment.manifest
        data_sets = [name for spec in manifest.data.values() for name in spec.files]
        paths = [assignment.root / name for name in data_sets]
        paths += [
            path for pattern in manifest.handout.files for path in assignment.root.glob(pattern)
        ]
        stamps |= {_file_stamp(path.read_bytes()) for path in paths if path.is_file()}
        stamps |= stamps_of_student_folder(assignment)
    return HandedOut(stamps, ["checks", *assignment.manifest.entry_points.packages])


def stamps_of(files: Mapping[str, bytes]) -> set[str]:
    stamps: set[str] = set()
    for name, content in files.items():
        if text := read_text(name, content):
            for block in text.prose + text.code:
                stamps.update(map(_text_stamp, paragraphs(block)))
        elif name not in GENERATED_NAMES:
            stamps.add(_file_stamp(content))
    return stamps


def stamps_of_student_folder(assignment: Assignment) -> set[str]:
    paths = (assignment.root / "student").rglob("[!.]*")
    files = [path for path in paths if path.is_file() and "__pycache__" not in path.parts]
    return set().union(*(stamps_of({path.name: path.read_bytes()}) for path in files))


def record_path(assignment: Assignment) -> Path:
    return assignment.root / ("marginkit" if assignment.is_handout else "solutions") / RECORD


def recorded_stamps(assignment: Assignment) -> set[str]:
    path = record_path(assignment)
    return set(path.read_text(encoding="utf-8").split()) if path.is_file() else set()


def as_record(stamps: Iterable[str]) -> bytes:
    return "".join(f"{stamp}\n" for stamp in sorted(stamps)).encode()


def _text_stamp(paragraph: str) -> str:
    """Of the words alone, since editors wrap lines and change the marks for emphasis."""
    return _file_stamp(" ".join(words(paragraph)).encode())


def _file_stamp(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:12]
