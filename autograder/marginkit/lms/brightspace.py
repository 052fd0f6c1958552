"""Brightspace's download."""

import re
from datetime import datetime

from marginkit.lms.listing import Item
from marginkit.lms.parts import Found, by_student, last_attempt, submission_of
from marginkit.lms.submission import Origin, slug
from marginkit.lms.times import read_time

# Older downloads put the org-defined id before the name, and : or _ between hours and minutes.
ENTRY = re.compile(
    r"(?P<id>\d+)-\d+ - (?:(?P<org>\S+) - )??(?P<name>(?:(?! - ).)+?) ?- "
    r"(?P<time>[^-]*?\d{4}[^-]*?\d[:_]?\d\d(?:\s?[AP]M)?)(?: - (?P<file>.+))?"
)


def read_download(items: list[Item]) -> Found:
    students, rest = by_student(ENTRY, items, lambda found: found["id"])
    submissions = []
    for id, parts in students.items():
        name = parts[-1][0]["name"]
        origin = Origin(identity=f"brightspace:{id}", name=name, ids=[("brightspace", id)])
        if org_id := parts[-1][0]["org"]:
            origin.ids.append(("any", org_id))
        files = last_attempt(parts, origin, _brightspace_time)
        last = files[0][1]
        stem = last.name.removesuffix(files[0][0])
        origin.return_as = f"{stem}feedback.html" if last.file else f"{stem}/feedback.html"
        submissions.append(submission_of(slug(name, id), origin, files))
    return submissions, [item for item in rest if not students or item.name != "index.html"]


def _brightspace_time(text: str) -> datetime:
    # The hour is not padded, and may have no colon: "120 PM" is 1:20 PM.
    return read_time(re.sub(r"[:_]?(\d\d)\s?([AP]M)?$", r":\1\2", text))
