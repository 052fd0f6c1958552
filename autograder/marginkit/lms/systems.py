"""How each course system names the files in its class download.

A reader takes the top-level items, and returns the submissions and the items it did not recognise.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any

from marginkit.errors import UserError
from marginkit.intake.entries import Entry
from marginkit.intake.text import decode
from marginkit.lms.listing import Item, shared_start
from marginkit.lms.submission import Origin, Submission, slug

Found = tuple[list[Submission], list[Item]]
Part = tuple[re.Match[str], Item]

CANVAS = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anon>[A-Za-z0-9]+)|(?P<name>[^.]*?)_(?:LATE_|late_)?(?P<id>\d+))_"
    r"(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?:[a-z]+)_?(?P<file>.*)")
BLACKBOARD = re.compile(
    r"(?P<id>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:(?P<receipt>\.txt)|_(?P<file>.+))"
)
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>[^-]*?\d{4}[^-]*?\d{3,4}(?:\s?[AP]M)?)"
    r"(?: - (?P<file>.+))?"
)
BRIGHTSPACE_TIMES = [
    f"{day} {time}"
    for month in ("%b", "%B")
    for day in (f"{month} %d %Y", f"%d {month} %Y")
    for time in ("%I:%M%p", "%H:%M")
]
GRADESCOPE_INDEX = "submission_metadata.yml"


def canvas(items: list[Item]) -> Found:
    groups, rest = _group(CANVAS, items, lambda found: found["id"] or f"anon_{found['anon']}")
    submissions = []
    for id, parts in groups.items():
        if len({found["name"] for found, _ in parts}) > 1:
            return [], items  # one number under two names is a date or a course code, not an id
        parts.sort(key=lambda part: int(part[0]["attachment"] or 0))
        last, _ = parts[-1]
        prefix = last.string[: last.start("file")]
        origin = Origin(
            identity=f"canvas:{id}",
            name=last["name"] or id,
            ids=[("canvas", id)],
            marked_late=bool(re.search(r"(^|_)late_", prefix, re.IGNORECASE)),
            return_as=f"{prefix}feedback.html",
        )
        files = _without_canvas_counters(parts, origin)
        submissions.append(_submission(slug(last["name"] or "", id), origin, files))
    return submissions, rest


def _without_canvas_counters(parts: list[Part], origin: Origin) -> list[tuple[str, Item]]:
    """Canvas calls a second stumps.py stumps-1.py. The newest gets its own name back."""
    versions = defaultdict(list)
    for found, item in parts:
        versions[re.sub(r"^([^.]+?)(-\d+)+(?=\.|$)", r"\1", found["file"])].append(
            (found["file"], item)
        )
    files = []
    for name, (*older, (newest, item)) in versions.items():
        files.append((name, item))
        if name == newest or name in dict(older):
            origin.notes += [f"{old} was replaced by the later {newest}." for old, _ in older]
        else:
            files += older  # part-1.py and part-2.py are different files
    return files


def moodle(items: list[Item]) -> Found:
    groups, rest = _group(MOODLE, items, lambda found: found["id"])
    submissions = []
    for id, parts in groups.items():
        name = parts[0][0]["name"]
        origin = Origin(
            identity=f"moodle:{id}",
            name=name,
            ids=[("participant", id)],
            # Moodle reads the id after the first underscore.
            return_as=f"{name.replace('_', ' ')}_{id}_assignsubmission_file_/feedback.html",
        )
        files = [(found["file"], item) for found, item in parts]
        submissions.append(_submission(slug(name, id), origin, files))
    return submissions, rest


def blackboard(items: list[Item]) -> Found:
    groups, rest = _group(BLACKBOARD, items, lambda found: found["id"])
    # Both halves of <assignment>_<username> can hold "_". A receipt settles where they part.
    receipts = {id: who for id, parts in groups.items() if (who := _receipt(id, parts))}
    prefixes = [id.removesuffix(username) for id, (_, username) in receipts.items()]
    shared = shared_start(prefixes or list(groups))
    prefix = shared[: shared.rfind("_") + 1]
    submissions = []
    for id, parts in groups.items():
        name, username = receipts.get(id, ("", id.removeprefix(prefix)))
        origin = Origin(identity=f"blackboard:{id}", name=name or username)
        origin.ids = [("login", username)]
        files = _last_attempt(parts, origin, _blackboard_time)
        submissions.append(_submission(slug(username), origin, files))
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


def brightspace(items: list[Item]) -> Found:
    groups, rest = _group(BRIGHTSPACE, items, lambda found: found["id"])
    submissions = []
    for id, parts in groups.items():
        name = parts[-1][0]["name"]
        origin = Origin(identity=f"brightspace:{id}", name=name, ids=[("brightspace", id)])
        files = _last_attempt(parts, origin, _brightspace_time)
        last = files[0][1]
        stem = last.name.removesuffix(files[0][0])
        origin.return_as = f"{stem}feedback.html" if last.file else f"{stem}/feedback.html"
        submissions.append(_submission(slug(name, id), origin, files))
    return submissions, [item for item in rest if not groups or item.name != "index.html"]


def _brightspace_time(text: str) -> datetime:
    # The hour is not padded and has no colon: "120 PM" is 1:20 PM.
    spelled = re.sub(r"(\d\d)\s?([AP]M)?$", r":\1\2", re.sub(r"[,.]", "", text))
    for layout in BRIGHTSPACE_TIMES:
        try:
            return datetime.strptime(spelled.replace("Sept ", "Sep "), layout)
        except ValueError:
            continue
    raise ValueError(text)


def gradescope(items: list[Item]) -> Found:
    index = next((item.file for item in items if item.name == GRADESCOPE_INDEX), None)
    if index is None or index.read is None:
        return [], items
    rest = {item.name: item for item in items if item.name != GRADESCOPE_INDEX}
    attempts = defaultdict(list)
    for folder, (time, submitters) in _gradescope_index(index.read()).items():
        item = rest.pop(folder, None) if submitters else None
        for number, person in enumerate(submitters):  # each member of a group gets a result
            name, sid, email = (person.get(key, "") for key in (":name", ":sid", ":email"))
            ids = [(kind, value) for kind, value in (("sid", sid), ("email", email)) if value]
            identity = f"gradescope:{email.lower() or sid or f'{folder}.{number}'}"
            origin = Origin(identity=identity, name=name, ids=ids, submitted_at=time)
            if item is None:
                origin.warnings.append(f"{GRADESCOPE_INDEX} lists {folder}, which is not there.")
            files = [("", item)] if item else []
            attempts[identity].append(_submission(slug(name, sid or email), origin, files))
    submissions = []
    for found in attempts.values():
        found.sort(key=lambda one: one.origin.submitted_at or datetime.min.replace(tzinfo=UTC))
        if len(found) > 1:
            found[-1].origin.notes.append(f"The last of your {len(found)} attempts was graded.")
        submissions.append(found[-1])
    return submissions, list(rest.values())


def _gradescope_index(content: bytes) -> dict[str, tuple[datetime | None, list[dict[str, str]]]]:
    import yaml  # slow to import, and no other system needs it

    def time(text: str) -> datetime | None:
        if not text:
            return None
        moment = datetime.fromisoformat(re.sub(r" ?(Z|UTC)$", "Z", text))
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)  # as YAML defines it

    def person(fields: dict[str, str]) -> dict[str, str]:
        return {key: "" if text in ("~", "null") else str(text) for key, text in fields.items()}

    # The base loader builds only strings, so that a student number keeps its leading zeros.
    loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        return {
            folder: (time(row.get(":created_at", "")), [*map(person, row.get(":submitters", []))])
            for folder, row in yaml.load(content, loader).items()
        }
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise UserError(f"{GRADESCOPE_INDEX} is damaged ({error}). Export it again.") from None


def _group(
    pattern: re.Pattern[str], items: list[Item], whose: Callable[[re.Match[str]], str]
) -> tuple[dict[str, list[Part]], list[Item]]:
    groups, rest = defaultdict(list), []
    for item in items:
        if found := pattern.fullmatch(item.name):
            groups[whose(found)].append((found, item))
        else:
            rest.append(item)
    return groups, rest


def _last_attempt(
    parts: list[Part], origin: Origin, read_time: Callable[[str], datetime]
) -> list[tuple[str, Item]]:
    attempts: dict[datetime, list[tuple[str, Item]]] = {}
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
    earlier = {name for files in attempts.values() for name in _file_names(files)}
    if left := sorted(earlier - _file_names(last)):
        origin.warnings.append(
            f"Only earlier attempts hold {', '.join(left)}, so it is not graded."
        )
    return last


def _file_names(files: list[tuple[str, Item]]) -> set[str]:
    return {entry.name for entry in _entries(files)}


def _entries(files: list[tuple[str, Item]]) -> list[Entry]:
    return [entry for name, item in files for entry in item.entries(name)]


def _submission(student: str, origin: Origin, files: list[tuple[str, Item]]) -> Submission:
    origin.source = ", ".join(item.name for _, item in files)
    return Submission(student, origin, partial(_entries, files))


# Canvas comes last, since its names are the least distinctive.
SYSTEMS: dict[str, Callable[[list[Item]], Found]] = {
    "Gradescope": gradescope,
    "Moodle": moodle,
    "Blackboard": blackboard,
    "Brightspace": brightspace,
    "Canvas": canvas,
}
