"""One student's part of a class download: who, when, and which files."""

import re
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import BaseModel

from marginkit.intake.entries import Entry


class Origin(BaseModel):
    """What the download says about a submission."""

    identity: str  # the same in every download, even after a change of name
    name: str  # for people
    ids: list[tuple[str, str]] = []  # kind and value, to look up in a roster
    source: str = ""  # the entries that it came from
    submitted_at: datetime | None = None  # without a zone, if the system gives none
    marked_late: bool = False  # by the system, which gave no time
    return_as: str | None = None  # the name under which the system takes feedback back
    notes: list[str] = []  # for the student
    warnings: list[str] = []  # for staff
    group: str = ""  # the name under which its members share these files, and their marks
    is_roster_group: bool = False  # it is the roster that puts this student in that group

    @property
    def system(self) -> str:
        """Such as "canvas", or "entry" for a plain folder's."""
        return self.identity.partition(":")[0]

    @property
    def has_system_id(self) -> bool:
        """Whether its identity is the course system's word, and more than a file's name."""
        return self.system in ("canvas", "moodle", "brightspace", "gradescope", "blackboard")

    @property
    def is_test_student(self) -> bool:
        """What a teacher hands in from Canvas's Student View."""
        return self.system == "canvas" and self.name in ("studenttest", "teststudent")


@dataclass
class Submission:
    student: str  # the NAME of its files in the output folder
    origin: Origin
    entries: Callable[[], list[Entry]]


@dataclass
class Download:
    system: str
    submissions: list[Submission]
    notices: list[str] = field(default_factory=list)  # for staff: all that was not graded, and why


def slug(*parts: str) -> str:
    """A file name that any system takes, from a person's name and id."""
    text = unicodedata.normalize("NFC", "_".join(part[:40] for part in parts if part))
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c in "_.@" else "-" for c in text)
    return re.sub(r"-+", "-", kept).replace("-_", "_").strip("-._") or "student"


def file_key(name: str) -> str:
    """Equal for names that macOS or Windows would take for one file."""
    return unicodedata.normalize("NFC", name).casefold()


def name_for(name: str, id: str) -> str:
    """The NAME of someone who is known from the roster."""
    return slug(name, id.removeprefix("Participant "))


def unused_name(wanted: str, taken: Collection[str]) -> str:
    """`taken` holds file keys."""
    name = wanted = wanted.encode()[:200].decode(errors="ignore")
    number = 1
    while file_key(name) in taken:
        number += 1
        name = f"{wanted}-{number}"
    return name
