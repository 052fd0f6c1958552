"""One score for many students, each recorded as an override."""

from collections.abc import Sequence

from marginkit.gradebook.decisions import Staff
from marginkit.gradebook.records import Change
from marginkit.gradebook.students import Students


def override_each(
    staff: Staff, students: Sequence[str], item: str, score: float | None
) -> list[Change]:
    """A whole team's is recorded for the team, so that a member who joins later has it too."""
    lookup, chosen = Students(staff.grades), set(students)
    wanted = []
    for student in students:
        group = staff.grades.records[student].origin.group
        team = lookup.in_group(group) if group else []
        wanted.append(group if team and chosen.issuperset(team) else student)
    return [
        change for name in dict.fromkeys(wanted) for change in staff.override(name, item, score)
    ]
