"""Hand-in times and extensions, read in bulk from a sheet."""

from datetime import datetime, timedelta
from pathlib import Path

from marginkit.errors import UserError
from marginkit.gradebook.decisions import Staff
from marginkit.gradebook.lateness import local
from marginkit.gradebook.records import DUE, SUBMITTED, Change
from marginkit.lms.matching import Roster
from marginkit.lms.roster import people_by_row, read_roster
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
    people = people_by_row(sheet)
    given = [at for at in columns.values() if at is not None]
    with_times = [p for n, p in people.items() if any(sheet.rows[n][at].strip("-") for at in given)]
    staff.enter(person.id or person.name for person in with_times)
    matched = staff.grades.matches_on(Roster(sheet)).people
    students = {person.key: student for student, person in matched.items()}

    changes: list[Change] = []
    faults: list[str] = []
    seen: dict[tuple[str, str], tuple[int, datetime]] = {}
    for number, person in people.items():
        for subject, at in columns.items():
            text = "" if at is None else sheet.rows[number][at].strip("-")
            if not text or len(faults) == MAX_FAULTS_SHOWN:
                continue
            try:
                time = local(read_time(text, rule.due, rule.timezone), rule)
                if subject == DUE and abs(time - local(rule.due, rule)) < timedelta(minutes=1):
                    continue  # a system's list shows everyone's deadline, extended or not
                # A group shares its times, so its members' rows must agree.
                wanted = staff.sharing_with(students.get(person.key) or person.id or person.name)[0]
                first, earlier = seen.setdefault((wanted, subject), (number, time))
                if earlier != time:
                    raise ValueError(f"row {first} has another time for {person}, or their group")
                if first == number:
                    changes += staff.set_time(wanted, subject, time)
            except (ValueError, UserError) as error:
                faults.append(f"  {sheet.name}, row {number}: {str(error).removesuffix('.')}.")
    if faults:
        raise UserError("\n".join(["No times were recorded. Correct these, and rerun:", *faults]))
    return changes
