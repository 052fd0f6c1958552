"""Blackboard's download."""

import re
from datetime import datetime

from marginkit.intake.text import decode
from marginkit.lms.listing import Item, shared_start
from marginkit.lms.parts import Found, Part, by_student, last_attempt, submission_of
from marginkit.lms.submission import Origin, slug

ENTRY = re.compile(
    r"(?P<id>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:(?P<receipt>\.txt)|_(?P<file>.+))"
)


def read_download(items: list[Item]) -> Found:
    students, rest = by_student(ENTRY, items, lambda found: found["id"])
    # Both halves of <assignment>_<username> can hold "_". A receipt settles where they part.
    receipts = {id: who for id, parts in students.items() if (who := _receipt(id, parts))}
    prefixes = [id.removesuffix(username) for id, (_, username) in receipts.items()]
    shared = shared_start(prefixes or list(students))
    prefix = shared[: shared.rfind("_") + 1]
    submissions = []
    for id, parts in students.items():
        name, username = receipts.get(id, ("", id.removeprefix(prefix)))
        origin = Origin(identity=f"blackboard:{id}", name=name or username)
        origin.ids = [("login", username)]
        files = last_attempt(parts, origin, _blackboard_time)
        submissions.append(submission_of(slug(username), origin, files))
    return submissions, rest


def _receipt(id: str, parts: list[Part]) -> tuple[str, str] | None:
    for found, item in parts:
        if found["receipt"] and item.file and item.file.read:
            who = re.match(r"[^:\n]+: *(.*) \((.+)\) *$", decode(item.file.read()), re.MULTILINE)
            if who and id.endswith(f"_{who[2]}"):
                return who[1], who[2]
    return None


def _blackboard_time(text: str) -> datetime:
    return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
