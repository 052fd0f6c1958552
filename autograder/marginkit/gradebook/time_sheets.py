"""Hand-in times and extensions, read in bulk from a sheet."""

from pathlib import Path

from marginkit.errors import UserError
from marginkit.gradebook.decisions import Staff
from marginkit.gradebook.records import DUE, SUBMITTED, Change
from marginkit.lms.matching import Roster
from marginkit.lms.roster import Person, people_by_row, read_roster
from marginkit.lms.times import read_time

TITLES = {
    SUBMITTED: (
        *("submitted", "submitted at", "submitted on", "submission time", "submission date"),
        *("date submitted", "handed in", "hand-in time", "Last modified (submission)", "time"),
    ),
    DUE: ("extension", "extended to", "extension until", "until", "due", "due date", "deadline"),
}
MAX_FAULTS_SHOWN = 20


def read_times(staff: Staff, path: Path) -> list[Change]:
    """Call it within a transaction: if any row is wrong, the error undoes them all."""
    rule = staff.late_rule()
    sheet = read_roster(path)
    columns = {subject: sheet.column(*titles) for subject, titles in TITLES.items()}
    if all(at is None for at in columns.values()):
        raise UserError(f"{path} needs a column called `submitted`, or one called `extension`.")
    matched = staff.grades.matches_on(Roster(sheet)).people
    students = {person.key: student for student, person in matched.items()}

    changes, faults, seen = [], [], dict[tuple[object, str], tuple[int, str]]()
    for number, person in people_by_row(sheet).items():
        for subject, at in columns.items():
            text = "" if at is None else sheet.rows[number][at].strip("-")
            if not text:
                continue
            try:
                time = read_time(text, rule.due, rule.timezone)
                wanted = students.get(person.key) or _as_staff_would_name(person)
                first, earlier = seen.setdefault((wanted, subject), (number, text))
                if earlier != text:
                    raise ValueError(f"row {first} has another time for {person}")
                changes += staff.set_time(wanted, subject, time)
            except (ValueError, UserError) as error:
                faults.append(f"  {sheet.name}, row {number}: {str(error).removesuffix('.')}.")
    if faults:
        heading = f"No times were recorded. Correct these {len(faults)}, and rerun:"
        raise UserError("\n".join([heading, *faults[:MAX_FAULTS_SHOWN]]))
    return changes


def _as_staff_would_name(person: Person) -> str:
    return person.id or person.name
