"""Who is in the class: joining a download, the roster and the students who are on record."""

from collections.abc import Mapping

from marginkit.course.naming import name_students
from marginkit.gradebook import hand_ins
from marginkit.gradebook.changes import account_name
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.records import PERSON, TOTAL, Change, StudentRecord
from marginkit.gradebook.sharing import pass_on, share_within_groups
from marginkit.gradebook.store.tables import Gradebook
from marginkit.lms.groups import split_groups
from marginkit.lms.matching import Roster
from marginkit.lms.submission import Download, Origin, Submission
from marginkit.sheets.reading import Sheet


def enrol(book: Gradebook, download: Download, sheet: Sheet | None) -> dict[str, Submission]:
    """Each student of the download, under their NAME."""
    records, roster = book.records(), Roster(sheet) if sheet else None
    if roster:
        # An entry that staff have matched to a member of a group is that group's.
        matched = {
            records[student].origin.source: Origin.model_validate_json(decision.value)
            for student, decision in book.decisions_on(PERSON).items()
            if student in records
        }
        split_groups(download, roster, matched)
    return name_students(download.submissions, records, roster)


def note_who_left(book: Gradebook, submissions: Mapping[str, Submission]) -> bool:
    """Deal with those on record who are not in the download. Returns whether anything changed."""
    grades = Grades(book)
    records = grades.records
    absent = [r for r in records.values() if r.has_submission and r.student not in submissions]
    arrivals: dict[str, list[StudentRecord]] = {}
    for student in submissions if absent else ():
        if book.logged_scores(student) is None:  # new in this run, or in one that was interrupted
            arrivals.setdefault(records[student].digest, []).append(records[student])
    members: dict[str, list[str]] = {}
    for student in submissions:
        if records[student].origin.is_roster_group:
            members.setdefault(records[student].origin.source, []).append(student)

    still_absent = []
    for record in absent:
        if not record.origin.group and record.origin.source in members:
            _replace_by_members(grades, record.student, members[record.origin.source])
            continue
        still_absent.append(record.student)
        for arrival in arrivals.get(record.digest, []):
            if _could_be_one_student(record.origin, arrival.origin):
                record.maybe_renamed_to = arrival.student
                book.put_record(record)
    if any(record.origin.group for record in records.values()):
        share_within_groups(Grades(book))
    return book.update_settings(absent=still_absent)


def take_in_worksheet(book: Gradebook) -> bool:
    """Tie the roster's hand-in times to the files that were graded beside it."""
    grades, is_changed = Grades(book), False
    assert grades.roster
    for student, person in grades.matches.people.items():
        record = grades.records[student]
        if person.listed and record.has_submission:
            listed = hand_ins.updated(
                record.listed, grades.roster.listed_for(person), record.digest
            )
            if listed != record.listed:
                book.put_record(record.model_copy(update={"listed": listed}))
                is_changed = True
    return is_changed


def _replace_by_members(grades: Grades, entry: str, members: list[str]) -> None:
    """An entry that was graded as one student has turned out to be a group's."""
    pass_on(grades, entry, members)
    total = (grades.book.logged_scores(entry) or {}).get(TOTAL, "")
    grades.book.remove_student(entry)
    grades.book.log(Change(entry, TOTAL, total, ""), account_name(), "its group's members have it")


def _could_be_one_student(old: Origin, new: Origin) -> bool:
    is_told_apart = old.has_system_id and old.system == new.system
    return not is_told_apart and not new.group
