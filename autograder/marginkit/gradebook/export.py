"""Grades and feedback in the form that a course system takes back."""

import io
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from marginkit.errors import UserError
from marginkit.gradebook.changes import points
from marginkit.gradebook.grades import TOTAL, Grade, Grades
from marginkit.gradebook.spreadsheets import csv_bytes, write_file
from marginkit.intake.roster import is_points_row, match, people_by_row
from marginkit.intake.sheets import Sheet, read_number, title_key


@dataclass
class Export:
    upload: Path
    feedback: Path
    filled: int = 0
    remarks: list[str] = field(default_factory=list)

    def remark(self, text: str, names: Sequence[object]) -> None:
        if names:
            self.remarks.append(f"{text} ({len(names)}): {some(names)}.")


class _Standing(NamedTuple):
    name: str
    score: float | None
    obstacle: str | None  # why the score is not final
    unreadable: bool
    flagged: bool


def some(names: Sequence[object], most: int = 8) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return "; ".join(map(str, names[:most])) + more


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
    if system != "csv" and sheet is None:
        what = "gradebook export" if system == "canvas" else "grading worksheet"
        raise UserError(f"Download the {what} from {system.title()}, and give it as --sheet.")
    matches = match(sheet, grades.origins) if sheet else grades.matches
    if system != "csv" and not matches.people:
        raise UserError(
            "No submission matches a row of the sheet. Is it this class's, and is the download "
            "free of anonymous ids? `--format csv` needs no match."
        )
    result = Export(folder / f"{system}-upload.csv", folder / f"{system}-feedback.zip")
    standings = {g.student: _standing(g, grades.fingerprint) for g in grades}
    if system != "csv":
        standings = {student: standings[student] for student in matches.people}
        result.remark("NOT exported, since no row is clearly theirs", [*matches.unmatched])
    held = [f"{student}: {s.obstacle}" for student, s in standings.items() if s.obstacle]
    if held and not leave_blank:
        raise UserError(
            f"Nothing was exported, since {len(held)} of {len(standings)} scores are not final "
            f"({some(held, 5)}). Finish them, or pass --leave-blank to export the others."
        )
    final = {k: s.score for k, s in standings.items() if s.score is not None and not s.obstacle}
    result.filled = len(final)
    result.remark("Left blank, since their scores are not final", held)
    result.remark("Left blank, with no submission", matches.missing)
    result.remark("Exported, though unreadable", [k for k in final if standings[k].unreadable])
    result.remark(
        "Exported, though flagged in index.html", [k for k in final if standings[k].flagged]
    )

    if system == "csv" or sheet is None:
        out_of = points(grades.manifest.max_score)
        rows = [["student", "name", "id", "score", "max_score"]]
        for student, standing in standings.items():
            person = matches.people.get(student)
            id = person.id if person else next((v for _, v in grades.origins[student].ids), "")
            rows.append([student, standing.name, id, points(final.get(student)), out_of])
        rows += [["", person.name, person.id, "", out_of] for person in matches.missing]
        upload = csv_bytes(rows, for_excel=True)
    else:
        by_person = {matches.people[student].key: score for student, score in final.items()}
        people = people_by_row(sheet).items()
        scores = {row: by_person[person.key] for row, person in people if person.key in by_person}
        fill = _fill_canvas if system == "canvas" else _fill_moodle
        upload = fill(sheet, scores, column, grades, result)

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in final:
            name = grades.origins[student].return_as or f"{student}.html"
            archive.writestr(name, page_of(grades.of(student)))
    write_file(result.feedback, packed.getvalue())
    write_file(result.upload, upload)
    return result


def _standing(grade: Grade, fingerprint: str) -> _Standing:
    obstacle = None
    if any(override.item == TOTAL for override in grade.overrides):
        pass  # staff have had the last word
    elif grade.status == "grader_error":
        obstacle = "grader error"
    elif grade.pending:
        obstacle = f"{', '.join(grade.pending)} pending"
    elif grade.fingerprint != fingerprint:
        obstacle = "graded with older checks"
    unreadable = grade.status == "unreadable"
    return _Standing(grade.name, grade.score, obstacle, unreadable, bool(grade.warnings))


def _fill_canvas(
    sheet: Sheet, scores: dict[int, float], column: str | None, grades: Grades, result: Export
) -> bytes:
    if sheet.column("Student") is None or sheet.column("ID") is None:
        raise UserError(f"{sheet.name} is not a Canvas gradebook: it needs Student and ID columns.")
    at = _canvas_column(sheet, column, grades.manifest.title)
    possible = next((row[at] for row in sheet.rows.values() if is_points_row(row)), "")
    scale = _scale(read_number(possible), grades, result)
    # In some languages Canvas writes, and expects, semicolons and decimal commas.
    separator = ";" if sheet.separator == ";" else ","
    mark = "," if "," in possible else "."
    cells = {row: points(score * scale).replace(".", mark) for row, score in scores.items()}
    result.remarks.append(f"Filled the column {sheet.header[at]}.")
    return csv_bytes(_filled(sheet, at, cells), separator=separator)


def _canvas_column(sheet: Sheet, column: str | None, title: str) -> int:
    titles = {at: re.fullmatch(r"(.*) \((\d+)\)", text) for at, text in enumerate(sheet.header)}
    assignments = {at: found for at, found in titles.items() if found}
    wanted = title_key(column or title)
    named = [at for at, m in assignments.items() if wanted in map(title_key, m.group(0, 1, 2))]
    if not named and not column and len(assignments) == 1:
        [at] = assignments
        if not any(sheet.rows[row][at] for row in people_by_row(sheet)):
            return at  # the only assignment, and it has no grades to lose
    if len(named) != 1:
        options = some([sheet.header[at] for at in assignments], 30) or "none"
        raise UserError(
            f"{sheet.name} has no single column called {column or title}. "
            f"Name the one to fill with --column. Its assignments are: {options}."
        )
    return named[0]


def _fill_moodle(
    sheet: Sheet, scores: dict[int, float], column: str | None, grades: Grades, result: Export
) -> bytes:
    at = sheet.column(column or "Grade")
    if at is None or sheet.column("Identifier") is None:
        raise UserError(
            f"{sheet.name} is not a Moodle grading worksheet: "
            f"it needs Identifier and {column or 'Grade'} columns."
        )
    limit = sheet.column("Maximum Grade")
    most = None if limit is None else read_number(sheet.rows[min(people_by_row(sheet))][limit])
    scale = _scale(most, grades, result)
    scaled = {row: score * scale for row, score in scores.items()}
    if most and (over := [row for row, score in scaled.items() if score > most]):
        scaled |= dict.fromkeys(over, most)
        result.remarks.append(
            f"Moodle takes nothing above {points(most)}, so {len(over)} scores lost their bonus. "
            "To keep it, raise the maximum grade to include the bonus points."
        )
    return csv_bytes(_filled(sheet, at, {row: points(score) for row, score in scaled.items()}))


def _scale(out_of: float | None, grades: Grades, result: Export) -> float:
    manifest = grades.manifest
    with_bonus = sum(task.points for task in manifest.scored_tasks.values())
    with_bonus += sum(question.points for question in manifest.scored_questions.values())
    if not out_of or not manifest.max_score or out_of in (manifest.max_score, with_bonus):
        return 1
    result.remarks.append(
        f"The sheet marks out of {points(out_of)}, "
        f"so scores out of {points(manifest.max_score)} were scaled to that."
    )
    return out_of / manifest.max_score


def _filled(sheet: Sheet, at: int, cells: dict[int, str]) -> list[list[str]]:
    rows = [[*row[:at], cells.get(n, row[at]), *row[at + 1 :]] for n, row in sheet.rows.items()]
    return [sheet.header, *rows]
