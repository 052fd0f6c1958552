"""One student's part of a class download: who, when, and which files."""

import re
import unicodedata
from collections.abc import Callable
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
