"""Which scores are final, and handing those back with their feedback."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from marginkit.errors import UserError
from marginkit.gradebook.grades import Grade, Grades
from marginkit.lms.roster import Matches, Person, match, people_by_row
from marginkit.lms.uploads import Upload, fill_canvas, fill_moodle
from marginkit.sheets.reading import Sheet
from marginkit.sheets.writing import csv_bytes, write_file
from marginkit.wording import points, some


@dataclass
class Export:
    upload: Path
    feedback: Path
    filled: int
    remarks: list[str]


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
    sheet = sheet or grades.roster
    matches = match(sheet, grades.origins) if sheet else Matches()
    needs_rows = system != "csv"
    if needs_rows and sheet is None:
        what = "gradebook export" if system == "canvas" else "grading worksheet"
        raise UserError(f"Download the {what} from {system.title()}, and give it as --sheet.")
    if needs_rows and not matches.people:
        raise UserError(
            "No submission matches a row of the sheet. Is it this class's, and is the download "
            "free of anonymous ids? `--format csv` needs no match."
        )

    scores: dict[str, float] = {}
    held, unreadable, flagged = [], [], []
    pages = io.BytesIO()
    with zipfile.ZipFile(pages, "w", zipfile.ZIP_DEFLATED) as archive:
        for grade in grades:
            student, person = grade.student, matches.people.get(grade.student)
            if needs_rows and person is None:
                held.append(f"{student}: {matches.unmatched[student]}")
            elif obstacle := _obstacle(grade, person):
                held.append(f"{student}: {obstacle}")
            else:
                scores[student] = grade.score or 0.0
                unreadable += [student] * (grade.status == "unreadable")
                flagged += [student] * bool(grade.warnings)
                name = grades.origins[student].return_as or f"{student}.html"
                archive.writestr(name, page_of(grade))

    if sheet and needs_rows:
        by_person = {matches.people[student].key: score for student, score in scores.items()}
        people = people_by_row(sheet).items()
        by_row = {row: by_person[person.key] for row, person in people if person.key in by_person}
        fill = fill_canvas if system == "canvas" else fill_moodle
        upload = fill(sheet, by_row, column, grades.manifest)
    else:
        upload = _plain(grades, matches, scores)
    if held and not leave_blank:
        more = [f"and {len(held) - 8} more."] * (len(held) > 8)
        raise UserError(
            f"Nothing was exported, since {len(held)} of {len(grades.origins)} scores are not "
            "ready. Settle them, or pass --leave-blank to export the others.\n  "
            + "\n  ".join(held[:8] + more)
        )

    lists = {
        "NOT exported": [line.removesuffix(".") for line in held],
        "Left blank, with no submission": list(map(str, matches.missing)),
        "Exported, though unreadable": unreadable,
        "Exported, though flagged in index.html": flagged,
    }
    remarks = [f"{title} ({len(names)}): {some(names)}." for title, names in lists.items() if names]
    paths = folder / f"{system}-upload.csv", folder / f"{system}-feedback.zip"
    bonus = folder / f"{system}-bonus.csv"
    bonus.unlink(missing_ok=True)  # an earlier export's must not be uploaded with this one
    if upload.bonus:
        write_file(bonus, upload.bonus)
        upload.remarks.append(f"Import {bonus} into the gradebook, as an extra-credit item.")
    write_file(paths[1], pages.getvalue())
    write_file(paths[0], upload.content)
    return Export(*paths, len(scores), remarks + upload.remarks)


def _obstacle(grade: Grade, person: Person | None) -> str | None:
    """Why a score is not final."""
    if grade.unsettled:
        return grade.unsettled[0]
    if grade.is_overridden:
        return None
    if grade.status == "grader_error":
        return "grader error"
    if grade.pending:
        return f"{', '.join(grade.pending)} pending"
    if grade.lateness and not grade.lateness.submitted_at and person and person.submitted_at:
        return "Only this sheet has the hand-in time. Give it to `grade` as --roster."
    return None


def _plain(grades: Grades, matches: Matches, scores: dict[str, float]) -> Upload:
    out_of = points(grades.manifest.max_score)
    rows = [["student", "name", "id", "score", "max_score"]]
    for student, origin in grades.origins.items():
        person = matches.people.get(student)
        name = (person and person.name) or origin.name or student
        id = person.id if person else next((value for _, value in origin.ids), "")
        rows.append([student, name, id, points(scores.get(student)), out_of])
    rows += [["", person.name, person.id, "", out_of] for person in matches.missing]
    return Upload(csv_bytes(rows, for_excel=True))
