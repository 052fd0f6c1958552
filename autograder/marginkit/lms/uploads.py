"""A course system's own grade sheet, with one column filled in. Scores come by row number."""

import re
from dataclasses import dataclass, field

from marginkit.assignment.manifest import Manifest
from marginkit.errors import UserError
from marginkit.lms.roster import ID_COLUMNS, NAME_COLUMNS, is_points_row, people_by_row
from marginkit.sheets.reading import Sheet, read_number, title_key
from marginkit.sheets.writing import csv_bytes
from marginkit.wording import points, some


@dataclass
class Upload:
    content: bytes
    remarks: list[str] = field(default_factory=list)
    bonus: bytes | None = None  # a second sheet, of the points that the first cannot take


def fill_canvas(
    sheet: Sheet, scores: dict[int, float], column: str | None, manifest: Manifest
) -> Upload:
    if sheet.column("Student") is None or sheet.column("ID") is None:
        raise UserError(f"{sheet.name} is not a Canvas gradebook: it needs Student and ID columns.")
    at = _canvas_column(sheet, column, manifest.title)
    possible = next((row[at] for row in sheet.rows.values() if is_points_row(row)), "")
    scores, remarks = _scaled(scores, read_number(possible), manifest)
    # In some languages Canvas writes, and expects, semicolons and decimal commas.
    separator = ";" if sheet.separator == ";" else ","
    mark = "," if "," in possible else "."
    cells = {row: points(score).replace(".", mark) for row, score in scores.items()}
    content = csv_bytes(_filled(sheet, at, cells), separator=separator)
    return Upload(content, [*remarks, f"Filled the column {sheet.header[at]}."])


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


def fill_moodle(
    sheet: Sheet, scores: dict[int, float], column: str | None, manifest: Manifest
) -> Upload:
    at = sheet.column(column or "Grade")
    if at is None or sheet.column("Identifier") is None:
        raise UserError(
            f"{sheet.name} is not a Moodle grading worksheet: "
            f"it needs Identifier and {column or 'Grade'} columns."
        )
    limit = sheet.column("Maximum Grade")
    most = None if limit is None else read_number(sheet.rows[min(people_by_row(sheet))][limit])
    scores, remarks = _scaled(scores, most, manifest)
    capped = {row: min(score, most or score) for row, score in scores.items()}
    cells = {row: points(score) for row, score in capped.items()}
    upload = Upload(csv_bytes(_filled(sheet, at, cells)), remarks)
    if capped != scores:
        who = [
            n for n, t in enumerate(sheet.header) if title_key(t) in (*ID_COLUMNS, *NAME_COLUMNS)
        ]
        rows = [[*(sheet.header[n] for n in who), f"{manifest.title} bonus"]]
        for row, score in scores.items():  # zeros too, which replace an earlier upload's points
            rows.append([*(sheet.rows[row][n] for n in who), points(score - capped[row])])
        upload.bonus = csv_bytes(rows)
        remarks.append(f"The worksheet takes nothing above {points(most)}, so the rest goes apart.")
    return upload


def _scaled(
    scores: dict[int, float], out_of: float | None, manifest: Manifest
) -> tuple[dict[int, float], list[str]]:
    """The scores out of the sheet's maximum, and a remark if that changes them."""
    with_bonus = sum(task.points for task in manifest.scored_tasks.values())
    with_bonus += sum(question.points for question in manifest.scored_questions.values())
    full = manifest.max_score
    if not out_of or not full or out_of in (round(full, 2), round(with_bonus, 2)):
        return scores, []
    remark = f"Scores out of {points(full)} were scaled to the sheet's {points(out_of)}."
    return {row: round(score * out_of / full, 2) for row, score in scores.items()}, [remark]


def _filled(sheet: Sheet, at: int, cells: dict[int, str]) -> list[list[str]]:
    rows = [[*row[:at], cells.get(n, row[at]), *row[at + 1 :]] for n, row in sheet.rows.items()]
    return [sheet.header, *rows]
