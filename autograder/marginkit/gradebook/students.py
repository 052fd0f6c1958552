"""Whom staff mean by a NAME, a full name, an id or a group."""

import difflib
from collections import defaultdict
from functools import cached_property

from marginkit.errors import UserError
from marginkit.gradebook.grades import Grades
from marginkit.lms.roster import Person, id_key, name_key
from marginkit.sheets.reading import title_key


class Students:
    def __init__(self, grades: Grades) -> None:
        self._grades = grades

    def one(self, wanted: str) -> str:
        """The student with this NAME, or the only one with this full name or id."""
        found = self._called(wanted)
        if len(found) == 1:
            return found[0]
        if found:
            raise UserError(f"{wanted} could be {' or '.join(found)}. Give one of these.")
        close = difflib.get_close_matches(wanted, self._grades.records, cutoff=0.4)
        advice = f"Did you mean {' or '.join(close)}?" if close else "grades.csv lists them all."
        raise UserError(f"The gradebook has no student called {wanted}. {advice}")

    def in_group(self, wanted: str) -> list[str]:
        if wanted in self._grades.records or not title_key(wanted):
            return []
        return self._index.get(("group", title_key(wanted)), [])

    def on_roster(self, wanted: str) -> list[Person]:
        return self._grades.roster.find(wanted) if self._grades.roster else []

    def on_roster_alone(self, wanted: str) -> Person | None:
        """Someone of whom the gradebook has no record."""
        if self._called(wanted) or self.in_group(wanted):
            return None
        people = self.on_roster(wanted)
        return people[0] if len(people) == 1 and people[0] in self._missing else None

    def _called(self, wanted: str) -> list[str]:
        if wanted in self._grades.records:
            return [wanted]
        keys = [("id", id_key(wanted)), ("name", name_key(wanted))]
        keys += [("row", str(person.row)) for person in self.on_roster(wanted)]
        return sorted({student for key in keys for student in self._index.get(key, [])})

    @cached_property
    def _missing(self) -> set[Person]:
        return set(self._grades.matches.missing)

    @cached_property
    def _index(self) -> dict[tuple[str, str], list[str]]:
        index = defaultdict(list)
        for student, record in self._grades.records.items():
            names, ids = [record.origin.name], [student, *(id for _, id in record.origin.ids)]
            if person := self._grades.matches.people.get(student):
                index["row", str(person.row)].append(student)
                names.append(person.name)
                ids += [person.id, *(id for _, id in person.ids)]
            keys = {("id", id_key(id)) for id in ids if id}
            keys |= {("name", name_key(name)) for name in names if name}
            for key in (*keys, ("group", title_key(record.origin.group))):
                index[key].append(student)
        return dict(index)
