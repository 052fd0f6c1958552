"""The class list: a course system's own sheet, or any with names or ids."""

import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from marginkit.errors import UserError
from marginkit.lms.times import read_time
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
_CANVAS_NAMES = {"student", "lastname"}
GROUP_COLUMNS = ("group", "group name")
EXTENSION = re.compile(r"Extension granted until:? *(.*?)(?: - .*)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Listed:
    """What Moodle's worksheet says of a hand-in. Its zip has none of this."""

    submitted_at: datetime | None = None
    extension: datetime | None = None
    is_late: bool = False
    is_draft: bool = False
    unreadable: str = ""  # a time that is there, and cannot be read


@dataclass(frozen=True)
class Person:
    name: str
    id: str  # the first on their row, to tell namesakes apart
    ids: frozenset[tuple[str, str]]
    row: int
    group: str | None = None  # None if the sheet has no such column
    listed: Listed | None = None  # None if the sheet has no times

    @property
    def key(self) -> object:
        """A student in two sections has two rows. Namesakes without ids are still two people."""
        return self.ids or self.row

    def may_be_called(self, name: str) -> bool:
        """Whether the names have a word in common. Anonymous marking calls all Participant."""
        ours, theirs = name_key(self.name), name_key(name)
        if not ours or theirs in ("", "participant") or title_key(ours) == title_key(theirs):
            return True
        return not set(ours.split()).isdisjoint(theirs.split())

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.id else self.name or self.id


def read_roster(path: Path) -> Sheet:
    known = {*ID_COLUMNS, *NAME_COLUMNS, *LAST_NAME}
    needs = "a column such as Student, Name, ID, Identifier, Username or Email, in English"
    sheet, *others = read_sheets(path, lambda keys: not known.isdisjoint(keys), needs)
    if others:
        raise UserError(f"{path} has class lists on several tabs. Save the one to use by itself.")
    if not people_by_row(sheet):
        raise UserError(f"{path} lists no students.")
    return sheet


def is_points_row(row: list[str]) -> bool:
    """Canvas puts this row among the students."""
    return "pointspossible" in map(title_key, row)


def people_on(sheet: Sheet) -> list[Person]:
    return list({person.key: person for person in people_by_row(sheet).values()}.values())


def people_by_row(sheet: Sheet) -> dict[int, Person]:
    keys = [title_key(title) for title in sheet.header]
    kinds = {at: ID_COLUMNS[key] for at, key in enumerate(keys) if key in ID_COLUMNS}
    if "id" in keys and (
        "sisuserid" in keys or ("section" in keys and not _CANVAS_NAMES.isdisjoint(keys))
    ):
        kinds[keys.index("id")] = ("canvas",)  # in Canvas's own sheet it is nothing else
    whole = sheet.column(*NAME_COLUMNS)
    parts = [sheet.column(*FIRST_NAME), sheet.column(*LAST_NAME)] if whole is None else [whole]
    group, status = sheet.column(*GROUP_COLUMNS), sheet.column("Status")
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
                ids.append(("participant", id_key(participant[1])))
            elif row[at]:
                ids += [(kind, id_key(row[at])) for kind in column_kinds]
        if (name or ids) and not is_points_row(row) and name_key(name) != "test student":
            shown = next((row[at] for at in kinds if row[at]), "")
            person = Person(name, shown, frozenset(ids), number)
            if group is not None:
                person = replace(person, group=row[group].strip("-"))
            if time is not None:
                listed = _listed(row[time], "" if status is None else row[status])
                person = replace(person, listed=listed)
            people[number] = person
    return people


def _listed(time: str, status: str) -> Listed:
    extension = EXTENSION.search(status)
    times, unreadable = [], ""
    for text in (time.strip("-"), extension[1] if extension else ""):
        try:
            times.append(read_time(text).replace(tzinfo=None) if text else None)
        except ValueError:
            times.append(None)
            unreadable = text
    is_late = bool(re.search(r"\blate\b", status, re.IGNORECASE))
    return Listed(times[0], times[1], is_late, "draft" in status.lower(), unreadable)


def id_key(value: str) -> str:
    """An id, whatever a spreadsheet did to it. Brightspace starts its ids with #."""
    value = unicodedata.normalize("NFKC", value).casefold().strip().lstrip("#'")
    value = re.sub(r'^="(.*)"$', r"\1", value)
    if re.fullmatch(r"\d{1,3}([,. ']\d{3})+", value):
        value = re.sub(r"\D", "", value)
    return re.sub(r"^0*(\d+?)([.,]0+)?$", r"\1", value)


def name_key(name: str) -> str:
    """The same for "Lovelace, Ada", "Ada Lovelace" and "ada_lovelace"."""
    last, _, first = unicodedata.normalize("NFKC", name).casefold().partition(",")
    return " ".join(re.split(r"[\s_.'’–-]+", f"{first} {last}".strip()))
