"""Giving each submission the NAME that its student had before, whatever its files are called."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

from marginkit.gradebook.records import StudentRecord
from marginkit.lms import canvas
from marginkit.lms.matching import Roster
from marginkit.lms.roster import id_key
from marginkit.lms.submission import Origin, Submission, file_key, unused_name

K = TypeVar("K")
Signs = Callable[[Origin], Iterable[Hashable]]


def name_students(
    submissions: list[Submission], records: Mapping[str, StudentRecord], roster: Roster | None
) -> dict[str, Submission]:
    """In the download's order."""
    names: dict[int, str] = {}  # by position in the download
    free = {student: record.origin for student, record in records.items()}

    def same_person(origin: Origin) -> list[Hashable]:
        found = roster.candidates(origin) if roster and not roster.group_named_by(origin) else []
        return [found[0].key] if len(found) == 1 else []

    # The surest signs come first. A sign counts only if it picks out one student on each side.
    for signs in (_entry, _identity, same_person, _attachments, _stem, _own_ids):
        waiting = {at: s.origin for at, s in enumerate(submissions) if at not in names}
        new, old = _holders(waiting, signs), _holders(free, signs)
        for sign, (position, *rivals) in new.items():
            student, *namesakes = old.get(sign, [""])
            if rivals or namesakes or position in names or student not in free:
                continue
            people = {*same_person(waiting[position]), *same_person(free[student])}
            if len(people) < 2 or signs in (_entry, _identity):
                names[position] = student
                _keep_match(waiting[position], free.pop(student), roster)

    taken = set(map(file_key, records))
    for position, submission in enumerate(submissions):
        if position not in names:
            names[position] = unused_name(submission.student, taken)
            taken.add(file_key(names[position]))
    return {names[position]: submission for position, submission in enumerate(submissions)}


def _holders(origins: Mapping[K, Origin], signs: Signs) -> dict[Hashable, list[K]]:
    holders = defaultdict(list)
    for key, origin in origins.items():
        for sign in set(signs(origin)):
            holders[sign].append(key)
    return holders


def _entry(origin: Origin) -> list[Hashable]:
    """A plain entry's identity changes when a namesake comes or goes, but not its file's name."""
    is_own = origin.source and not origin.group and origin.system != "gradescope"
    return [origin.source] if is_own else []


def _identity(origin: Origin) -> list[Hashable]:
    return [origin.identity]


def _attachments(origin: Origin) -> list[Hashable]:
    """Canvas's ids of the files are the same whether or not the download is anonymous."""
    return list(canvas.attachments(origin)) if origin.system == "canvas" else []


def _stem(origin: Origin) -> list[Hashable]:
    """ada.py may come back as Ada.zip."""
    is_plain = origin.system == "entry" and not origin.is_roster_group
    return [file_key(origin.ids[0][1])] if is_plain and origin.ids else []


def _own_ids(origin: Origin) -> list[Hashable]:
    """These outlast a new e-mail address, or a new name for the assignment in its system."""
    return [
        (kind, id_key(value)) for kind, value in origin.ids if kind in ("sid", "email", "login")
    ]


def _keep_match(new: Origin, old: Origin, roster: Roster | None) -> None:
    """Where a file's name ends and an id starts is judged from its neighbours, and those change."""
    is_same_entry = new.identity == old.identity or new.source == old.source
    is_judged = is_same_entry and new.system in ("entry", "blackboard") and not old.group
    if is_judged and roster and not roster.candidates(new) and len(roster.candidates(old)) == 1:
        new.ids = old.ids
