"""What the readers of the systems' downloads share: sorting entries by student and by attempt."""

import re
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from functools import partial

from marginkit.errors import UserError
from marginkit.intake.entries import Entry
from marginkit.lms.listing import Item
from marginkit.lms.submission import Origin, Submission

Found = tuple[list[Submission], list[Item]]  # and the items that the reader did not recognise
Part = tuple[re.Match[str], Item]
NamedItems = list[tuple[str, Item]]  # each under the name that the student gave it


def by_student(
    pattern: re.Pattern[str], items: list[Item], whose: Callable[[re.Match[str]], str]
) -> tuple[dict[str, list[Part]], list[Item]]:
    parts, rest = defaultdict(list), []
    for item in items:
        if found := pattern.fullmatch(item.name):
            parts[whose(found)].append((found, item))
        else:
            rest.append(item)
    return parts, rest


def last_attempt(
    parts: list[Part], origin: Origin, read_time: Callable[[str], datetime]
) -> NamedItems:
    attempts: dict[datetime, NamedItems] = {}
    for found, item in parts:
        try:
            files = attempts.setdefault(read_time(found["time"]), [])
        except ValueError:
            raise UserError(
                f"The time in {item.name} cannot be read, so the last attempt is unknown. "
                "Download the class again with the system's language set to English."
            ) from None
        if not found.groupdict().get("receipt"):
            files.append((found["file"] or "", item))
    origin.submitted_at = max(attempts)
    last = attempts.pop(origin.submitted_at)
    if attempts:
        origin.notes.append(f"The last of your {len(attempts) + 1} attempts was graded.")
    earlier = {entry.name for files in attempts.values() for entry in _entries(files)}
    if left := sorted(earlier - {entry.name for entry in _entries(last)}):
        origin.warnings.append(
            f"Only earlier attempts hold {', '.join(left)}, so it is not graded."
        )
    return last


def submission_of(student: str, origin: Origin, files: NamedItems) -> Submission:
    origin.source = ", ".join(item.name for _, item in files)
    return Submission(student, origin, partial(_entries, files))


def _entries(files: NamedItems) -> list[Entry]:
    return [entry for name, item in files for entry in item.entries(name)]
