"""Which scores are final, and handing those back with their feedback."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from marginkit.errors import UserError
from marginkit.gradebook.grade import Grade
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.hand_ins import handed_in_again
from marginkit.gradebook.outputs import Outputs
from marginkit.gradebook.records import SUBMITTED
from marginkit.gradebook.returns import pack_feedback
from marginkit.lms import canvas, moodle
from marginkit.lms.matching import Matches, Roster
from marginkit.lms.roster import Person, people_by_row
from marginkit.lms.uploads import Upload
from marginkit.sheets.reading import Sheet, title_key
from marginkit.sheets.writing import csv_bytes
from marginkit.wording import kept_copies, points, some

MAX_HELD_SHOWN = 8


@dataclass
class Export:
    upload: Path
    feedback: Path
    filled: int
    remarks: list[str]


@dataclass
class _Sorting:
    """The class, by what becomes of each student."""

    scores: dict[str, float] = field(default_factory=dict)
    held: list[str] = field(default_factory=list)
    blank: list[str] = field(default_factory=list)
    excused: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    flagged: list[str] = field(default_factory=list)
    unexplained: list[str] = field(default_factory=list)


def export(
    grades: Grades,
    system: str,
    folder: Path,
    page_of: Callable[[Grade], bytes],
    *,
    sheet: Sheet | None = None,
    column: str | None = None,
    leave_blank: bool = False,
) -> Export:
    """Write the upload for "canvas", "moodle" or "csv", and a zip of the feedback pages."""
    if sheet and grades.settings.system.startswith("Moodle"):
        moodle.refuse_other_languages(sheet)
    roster = Roster(sheet) if sheet else grades.roster
    matches = grades.matches_on(roster) if roster else Matches()
    if system != "csv" and roster is None:
        what = "gradebook export" if system == "canvas" else "grading worksheet"
        raise UserError(f"Download the {what} from {system.title()}, and give it as --sheet.")
    excused: set[int] = set()
    if roster and system == "canvas":
        excused = canvas.excused_rows(roster.sheet, column, grades.manifest.title)

    sorting = _sort(grades, roster, matches, excused, needs_rows=system != "csv")
    if roster and system != "csv":
        by_person = {matches.people[s].key: score for s, score in sorting.scores.items()}
        people = people_by_row(roster.sheet).items()
        by_row = {row: by_person[person.key] for row, person in people if person.key in by_person}
        fill = canvas.fill_sheet if system == "canvas" else moodle.fill_sheet
        upload = fill(roster.sheet, by_row, column, grades.manifest)
    else:
        upload = _plain(grades, matches, sorting.scores)
    if sorting.held and not (leave_blank and (matches.people or system == "csv")):
        raise UserError(_refusal(sorting.held, len(grades.records), matches, system))

    feedback = pack_feedback(grades, list(sorting.scores), page_of)
    files = {
        "upload.csv": upload.content,
        "bonus.csv": upload.bonus,
        "feedback.zip": feedback.for_the_system,
        "feedback-by-hand.zip": feedback.by_hand,
    }
    paths = {name: folder / f"{system}-{name}" for name in files}
    remarks = [*_remarks(sorting), *upload.remarks]
    if upload.bonus:
        remarks.append(f"Import {paths['bonus.csv']} into the gradebook, as an extra-credit item.")
    if feedback.by_hand:
        remarks.append(
            f"The system cannot take back the feedback of {some(feedback.students_by_hand)}. "
            f"Send it yourself, from {paths['feedback-by-hand.zip']}."
        )
    if system == "moodle" and sheet is None and paths["upload.csv"].exists():
        remarks.append(
            "Moodle skips a row that has been graded since its worksheet was downloaded. If you "
            "have uploaded before, export again with a fresh worksheet as --sheet."
        )
    outputs = Outputs(grades.book)
    outputs.claim(paths[name] for name, content in files.items() if content)
    for name, content in reversed(files.items()):
        if content:
            outputs.write(paths[name], content)
        else:
            outputs.remove(paths[name])  # an earlier export's must not be uploaded with this one
    outputs.save()
    remarks += kept_copies(outputs.kept)
    return Export(paths["upload.csv"], paths["feedback.zip"], len(sorting.scores), remarks)


def _sort(
    grades: Grades, roster: Roster | None, matches: Matches, excused: set[int], needs_rows: bool
) -> _Sorting:
    sorting = _Sorting(blank=[str(p) for p in matches.missing if p.row not in excused])
    for grade in grades:
        student, person = grade.student, matches.people.get(grade.student)
        if grades.records[student].origin.is_test_student:
            continue
        if person and person.row in excused:
            sorting.excused.append(student)
        elif grade.status == "not_submitted" and grade.score is None and not grade.holds:
            sorting.blank.append(str(person or student))
        elif needs_rows and person is None:
            sorting.held.append(f"{student}: {matches.unmatched[student]}")
        elif reason := obstacle(grade) or conflict(grades, grade, roster, matches):
            sorting.held.append(f"{student}: {reason}")
        else:
            sorting.scores[student] = grade.score or 0.0
            if grade.status == "unreadable":
                sorting.unreadable.append(student)
            if grade.warnings:
                sorting.flagged.append(student)
            if grades.records[student].awaits_feedback:
                sorting.unexplained.append(student)
    for person, reason in matches.left_out.items():
        if person.row not in excused:
            sorting.blank.remove(str(person))
            sorting.held.append(f"{person}: {reason}")
    return sorting


def obstacle(grade: Grade) -> str | None:
    """Why a score is not final."""
    if grade.unsettled:
        return grade.unsettled[0]
    if grade.is_overridden:
        return None
    if grade.status == "grader_error":
        return "grader error"
    return f"{', '.join(grade.pending)} pending" if grade.pending else None


def conflict(grades: Grades, grade: Grade, roster: Roster | None, matches: Matches) -> str | None:
    """How the sheet that is being filled in disagrees with what the score rests on."""
    student = grade.student
    record, person = grades.records[student], matches.people.get(student)
    if roster and roster.group_named_by(record.origin):
        return matches.unmatched[student]
    if person is None:
        return None
    if (known := grades.matches.people.get(student)) and not _is_same_person(person, known):
        return f"The roster has it as {known}'s, and this sheet as {person}'s. Use `marks match`."
    if grade.is_overridden or not record.has_submission:
        return None
    origin = record.origin
    has_moved = person.group is not None and title_key(person.group) != title_key(origin.group)
    if origin.is_roster_group and has_moved:
        return (
            f"It was graded in group {origin.group}, and this sheet says otherwise. Give the "
            "sheet to `grade` as --roster, and drop the result if it is no longer theirs."
        )
    if roster is None or person.listed is None:
        return None
    decisions, listed = grades.book.decisions(student), roster.listed_for(person)
    if again := handed_in_again(record, decisions.get(SUBMITTED), listed):
        return again
    hand_in = grades.hand_in(student, decisions)
    return hand_in.conflict_with(listed) if hand_in else None


def _is_same_person(one: Person, other: Person) -> bool:
    """On two sheets, which may have different kinds of id and spell a name differently."""
    shares_id = not {value for _, value in one.ids}.isdisjoint(value for _, value in other.ids)
    return shares_id or one.may_be_called(other.name)


def _refusal(held: list[str], total: int, matches: Matches, system: str) -> str:
    lines = held[:MAX_HELD_SHOWN]
    if len(held) > MAX_HELD_SHOWN:
        lines.append(f"and {len(held) - MAX_HELD_SHOWN} more.")
    if system != "csv" and not matches.people:
        opening = (
            "No submission matches a row of the sheet. Is it this class's, and is the download "
            "free of anonymous ids? `--format csv` needs no match."
        )
    else:
        opening = (
            f"Nothing was exported, since {len(held)} of {max(total, len(held))} scores are not "
            "ready. Settle them, or pass --leave-blank to export the others."
        )
    return "\n  ".join([opening, *lines])


def _remarks(sorting: _Sorting) -> list[str]:
    lists = {
        "NOT exported": [line.removesuffix(".") for line in sorting.held],
        "Left blank, with no submission": sorting.blank,
        "Left as excused": sorting.excused,
        "Exported, though unreadable": sorting.unreadable,
        "Exported, though flagged in index.html": sorting.flagged,
        "Feedback lacks its hints and lines until `marginkit grade` finishes": sorting.unexplained,
    }
    return [f"{title} ({len(names)}): {some(names)}." for title, names in lists.items() if names]


def _plain(grades: Grades, matches: Matches, scores: dict[str, float]) -> Upload:
    out_of = points(grades.manifest.max_score)
    rows = [["student", "name", "id", "score", "max_score"]]
    for student, record in grades.records.items():
        origin, person = record.origin, matches.people.get(student)
        if not origin.is_test_student:
            name = (person and person.name) or origin.name or student
            id = person.id if person else next((value for _, value in origin.ids), "")
            rows.append([student, name, id, points(scores.get(student)), out_of])
    rows += [["", person.name, person.id, "", out_of] for person in matches.missing]
    return Upload(csv_bytes(rows, for_excel=True))
