"""Which submission is whose."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from marginkit.lms.roster import Listed, Person, id_key, name_key, people_on
from marginkit.lms.submission import Origin
from marginkit.sheets.reading import Sheet, title_key


@dataclass
class Matches:
    people: dict[str, Person] = field(default_factory=dict)  # by student
    unmatched: dict[str, str] = field(default_factory=dict)  # why, by student
    missing: list[Person] = field(default_factory=list)
    left_out: dict[Person, str] = field(default_factory=dict)  # of those, whose group has work


class Roster:
    """The people on a sheet, found by id, by name and by group."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.people = sheet, people_on(sheet)
        self.has_times = any(person.listed for person in self.people)
        self._index: dict[tuple[str, str], list[Person]] = defaultdict(list)
        for person in self.people:
            keys = {*person.ids, *(("any", value) for _, value in person.ids)}
            keys |= {("any", v.partition("@")[0]) for kind, v in person.ids if kind == "email"}
            keys |= {("name", name_key(person.name)), ("group", title_key(person.group or ""))}
            for key in keys:
                if key[1]:
                    self._index[key].append(person)
        self._kinds = {kind for kind, _ in self._index} - {"any"}
        if "canvas" in self._kinds:  # a bare "ID" could be any number
            self._kinds.discard("brightspace")

    def members(self, group: str) -> list[Person]:
        return self._index.get(("group", title_key(group)), [])

    def group_named_by(self, origin: Origin) -> str | None:
        """The group that a download names an entry after. Its id is then no sure guide."""
        members = [] if origin.is_roster_group else self.members(origin.name)
        return members[0].group if members else None

    def candidates(self, origin: Origin) -> list[Person]:
        """By id, or by full name where there is no id to go by."""
        found = {
            person.key: person
            for kind, value in origin.ids
            for person in self._index.get((kind, id_key(value)), [])
        }
        if not found and not any(kind in self._kinds for kind, _ in origin.ids):
            return self._index.get(("name", name_key(origin.name)), [])
        people = sorted(found.values(), key=lambda person: person.row)
        if (
            origin.system == "moodle" and not origin.is_roster_group
        ):  # a group's id can equal some participant's
            return [person for person in people if person.may_be_called(origin.name)]
        return people

    def find(self, wanted: str) -> list[Person]:
        """Those whom staff may mean by an id or a full name."""
        id = re.sub(r"(?i)^participant\s*", "", wanted)
        return self.candidates(Origin(identity="", name=wanted, ids=[("any", id)]))

    def match(self, origins: Mapping[str, Origin]) -> Matches:
        """A pair is made only if neither side has another candidate."""
        options = {
            student: [] if self.group_named_by(origin) else self.candidates(origin)
            for student, origin in origins.items()
        }
        claims = Counter(found[0].key for found in options.values() if len(found) == 1)
        matches = Matches()
        for student, found in options.items():
            origin, names = origins[student], " or ".join(map(str, found[:5]))
            if group := self.group_named_by(origin):
                reason = f"It is {group}'s work. Grade the download with this sheet as --roster."
            elif not found:
                reason = "Matches nobody on the roster. Correct the roster, or use `marks match`."
            elif len(found) > 1:
                reason = f"Could be {names} on the roster."
            elif claims[found[0].key] > 1:
                reason = f"Another submission also matches {names}. Use `marks match` or `drop`."
            else:
                matches.people[student] = found[0]
                continue
            matches.unmatched[student] = reason
        matches.missing = [person for person in self.people if claims[person.key] != 1]
        handed_in = [person for s, person in matches.people.items() if origins[s].source]
        with_work = {title_key(person.group) for person in handed_in if person.group}
        for person in matches.missing:
            if person.group and title_key(person.group) in with_work:
                matches.left_out[person] = (
                    f"Group {person.group} was graded without this member. Grade the download, "
                    "with one submission for the group, and with this sheet as --roster."
                )
        return matches

    def listed_for(self, person: Person) -> Listed:
        """A group has one hand-in, so it has its members' latest time and latest extension."""
        assert person.listed
        members = self.members(person.group) if person.group else [person]
        rows = [member.listed for member in members if member.listed]
        times = [row.submitted_at for row in rows if row.submitted_at]
        extensions = [row.extension for row in rows if row.extension]
        return replace(
            person.listed,
            submitted_at=max(times, default=None),
            extension=max(extensions, default=None),
        )


def origin_of(person: Person) -> Origin:
    """For someone whom the roster names, and the download does not."""
    identity = f"person:{id_key(person.id) or name_key(person.name)}"
    return Origin(identity=identity, name=person.name, ids=sorted(person.ids))
