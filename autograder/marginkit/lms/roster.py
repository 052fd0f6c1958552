"""The class list, and which submission is whose."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from marginkit.errors import UserError
from marginkit.lms.submission import Origin
from marginkit.sheets.reading import Sheet, read_sheets, title_key

# The kinds of id that each column can hold, by its title.
ID_COLUMNS = {
    "id": ("canvas", "brightspace", "sid", "login"),
    "userid": ("canvas", "brightspace", "sid", "login"),
    "identifier": ("login", "sid"),
    "sisloginid": ("login", "email"),
    **dict.fromkeys(["username", "login", "loginid", "netid", "githubusername"], ("login",)),
    **dict.fromkeys(["sisuserid", "sid", "studentid", "studentnumber"], ("sid",)),
    **dict.fromkeys(["idnumber", "orgdefinedid"], ("sid",)),
    **dict.fromkeys(["email", "emailaddress"], ("email",)),
}
NAME_COLUMNS = ("student", "fullname", "name", "studentname")
FIRST_NAME, LAST_NAME = ("firstname", "givenname"), ("lastname", "surname", "familyname")
MOODLE_TIMES = [
    f"%A, {day}, {time}" for day in ("%d %B %Y", "%B %d, %Y") for time in ("%I:%M %p", "%H:%M")
]


@dataclass(frozen=True)
class Person:
    name: str
    id: str  # the first on their row, to tell namesakes apart
    ids: frozenset[tuple[str, str]]
    row: int
    submitted_at: datetime | None = None  # Moodle's worksheet has the times that its zip lacks

    @property
    def key(self) -> object:
        """A student in two sections has two rows. Namesakes without ids are still two people."""
        return self.ids or self.row

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.id else self.name or self.id


@dataclass
class Matches:
    people: dict[str, Person] = field(default_factory=dict)  # by student
    unmatched: dict[str, str] = field(default_factory=dict)  # why, by student
    missing: list[Person] = field(default_factory=list)


def read_roster(path: Path) -> Sheet:
    known = {*ID_COLUMNS, *NAME_COLUMNS, *LAST_NAME}
    needs = "a column such as Student, Name, ID, Identifier, Username or Email"
    sheet, *others = read_sheets(path, lambda keys: not known.isdisjoint(keys), needs)
    if others:
        raise UserError(f"{path} has class lists on several tabs. Save the one to use by itself.")
    if not people_by_row(sheet):
        raise UserError(f"{path} lists no students.")
    return sheet


def is_points_row(row: list[str]) -> bool:
    """Canvas puts this row among the students."""
    return "pointspossible" in map(title_key, row)


def people_by_row(sheet: Sheet) -> dict[int, Person]:
    keys = [title_key(title) for title in sheet.header]
    kinds = {at: ID_COLUMNS[key] for at, key in enumerate(keys) if key in ID_COLUMNS}
    if "id" in keys and ("sisuserid" in keys or {"student", "section"} <= set(keys)):
        kinds[keys.index("id")] = ("canvas",)  # in Canvas's own sheet it is nothing else
    whole = sheet.column(*NAME_COLUMNS)
    parts = [sheet.column(*FIRST_NAME), sheet.column(*LAST_NAME)] if whole is None else [whole]
    time = sheet.column("Last modified (submission)")
    people = {}
    for number, row in sheet.rows.items():
        name = " ".join(" ".join(row[at] for at in parts if at is not None).split())
        ids: list[tuple[str, str]] = []
        for at, column_kinds in kinds.items():
            if re.fullmatch(r"\d[.,]\d+E\+\d+", row[at], re.IGNORECASE):
                raise UserError(
                    f"{sheet.name}, row {number}: a spreadsheet has rounded the id to {row[at]}. "
                    "Download the roster again, and use it without saving it."
                )
            if participant := re.fullmatch(r"participant\s*(\d+)", row[at], re.IGNORECASE):
                ids.append(("participant", _id_key(participant[1])))
            elif row[at]:
                ids += [(kind, _id_key(row[at])) for kind in column_kinds]
        if (name or ids) and not is_points_row(row) and name != "Student, Test":
            submitted_at = None if time is None else _moodle_time(row[time])
            shown = next((row[at] for at in kinds if row[at]), "")
            people[number] = Person(name, shown, frozenset(ids), number, submitted_at)
    return people


def match(sheet: Sheet, origins: Mapping[str, Origin]) -> Matches:
    """Pair submissions with people by id, or by full name where there is no id to go by.

    A pair is made only if neither side has another candidate.
    """
    people = list({person.key: person for person in people_by_row(sheet).values()}.values())
    index: dict[tuple[str, str], set[int]] = defaultdict(set)
    for at, person in enumerate(people):
        for kind, value in person.ids:
            index[kind, value].add(at)
            index["any", value].add(at)
            if kind == "email":
                index["any", value.partition("@")[0]].add(at)
        if person.name:
            index["name", _name_key(person.name)].add(at)
    kinds = {kind for kind, _ in index} - {"any"}
    if "canvas" in kinds and "brightspace" in kinds:  # a bare "ID" could be any number
        kinds.remove("brightspace")

    def candidates(origin: Origin) -> set[int]:
        found = {at for kind, value in origin.ids for at in index.get((kind, _id_key(value)), ())}
        if found or any(kind in kinds for kind, _ in origin.ids):
            return found
        return index.get(("name", _name_key(origin.name)), set())

    options = {student: candidates(origin) for student, origin in origins.items()}
    claims = Counter(at for found in options.values() if len(found) == 1 for at in found)
    matches = Matches()
    for student, found in options.items():
        names = " or ".join(str(people[at]) for at in sorted(found)[:5])
        if not found:
            matches.unmatched[student] = "Matches nobody on the roster."
        elif len(found) > 1:
            matches.unmatched[student] = f"Could be {names} on the roster."
        elif claims[min(found)] > 1:
            matches.unmatched[student] = f"Another submission also matches {names}."
        else:
            matches.people[student] = people[min(found)]
    matches.missing = [person for at, person in enumerate(people) if claims[at] != 1]
    return matches


def _id_key(value: str) -> str:
    """An id, whatever a spreadsheet did to it. Brightspace starts its ids with #."""
    value = unicodedata.normalize("NFKC", value).casefold().strip().lstrip("#'")
    value = re.sub(r'^="(.*)"$', r"\1", value)
    if re.fullmatch(r"\d{1,3}([,. ']\d{3})+", value):
        value = re.sub(r"\D", "", value)
    return re.sub(r"^0*(\d+?)([.,]0+)?$", r"\1", value)


def _name_key(name: str) -> str:
    """The same for "Lovelace, Ada", "Ada Lovelace" and "ada_lovelace"."""
    last, _, first = unicodedata.normalize("NFKC", name).casefold().partition(",")
    return " ".join(re.split(r"[\s_.'’–-]+", f"{first} {last}".strip()))


def _moodle_time(text: str) -> datetime | None:
    for layout in MOODLE_TIMES:
        try:
            return datetime.strptime(text, layout)
        except ValueError:
            continue
    return None
