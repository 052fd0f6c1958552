"""Moodle: its download, and its offline grading worksheet."""

import re

from marginkit.assignment.manifest import Manifest
from marginkit.errors import UserError
from marginkit.lms.listing import Item
from marginkit.lms.parts import Found, by_student, submission_of
from marginkit.lms.roster import ID_COLUMNS, NAME_COLUMNS, people_by_row
from marginkit.lms.submission import Origin, slug
from marginkit.lms.uploads import Upload, filled, read_maximum, scaled
from marginkit.sheets.reading import Sheet, title_key
from marginkit.sheets.writing import upload_bytes
from marginkit.wording import points

# The folder of those who are in no group has no id.
ENTRY = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?:[a-z]+)_?(?P<file>.*)")
_ENGLISH_TITLES = {*NAME_COLUMNS, "identifier", "lastname", "username", "email", "grade"}


def read_download(items: list[Item]) -> Found:
    """A folder's id is a participant's or a group's. Only the worksheet can say which."""
    students, rest = by_student(ENTRY, items, lambda found: found["id"] or found["name"])
    submissions = []
    for key, parts in students.items():
        name, id = parts[0][0].group("name", "id")
        origin = Origin(identity=f"moodle:{key}", name=name)
        if id:
            origin.ids = [("participant", id)]
            # Moodle reads the id after the first underscore.
            origin.return_as = f"{name.replace('_', ' ')}_{id}_assignsubmission_file_/feedback.html"
        files = [(found["file"], item) for found, item in parts]
        submissions.append(submission_of(slug(name, id or ""), origin, files))
    return submissions, rest


def refuse_other_languages(sheet: Sheet) -> None:
    """A worksheet's titles, statuses and dates are all in the language of whoever downloads it."""
    first_cells = [row[0] for row in sheet.rows.values()]
    is_numbered = all(re.fullmatch(r"\D{3,}\d+", cell) for cell in first_cells)
    has_english_title = any(title_key(title) in _ENGLISH_TITLES for title in sheet.header)
    if first_cells and is_numbered and len(sheet.header) > 5 and not has_english_title:
        raise UserError(
            f"{sheet.name} looks like a Moodle worksheet in another language than English: it has "
            f"{first_cells[0][:30]!r} for 'Participant N'. Set your language in Moodle to English, "
            "and download it again."
        )


def fill_sheet(
    sheet: Sheet, scores: dict[int, float], column: str | None, manifest: Manifest
) -> Upload:
    at = sheet.column(column or "Grade")
    if at is None or sheet.column("Identifier") is None:
        raise UserError(
            f"{sheet.name} is not a Moodle grading worksheet: "
            f"it needs Identifier and {column or 'Grade'} columns."
        )
    limit = sheet.column("Maximum Grade")
    limits = [] if limit is None else [sheet.rows[row][limit] for row in people_by_row(sheet)]
    most = read_maximum(sheet, limits)
    scores, remarks = scaled(scores, most, manifest)
    capped = {row: min(score, most or score) for row, score in scores.items()}
    cells = {row: points(score) for row, score in capped.items()}
    upload = Upload(upload_bytes(filled(sheet, at, cells)), remarks)
    if capped != scores:
        who = [
            n for n, t in enumerate(sheet.header) if title_key(t) in (*ID_COLUMNS, *NAME_COLUMNS)
        ]
        rows = [[*(sheet.header[n] for n in who), f"{manifest.title} bonus"]]
        for row, score in scores.items():  # zeros too, which replace an earlier upload's points
            rows.append([*(sheet.rows[row][n] for n in who), points(score - capped[row])])
        upload.bonus = upload_bytes(rows)
        remarks.append(f"The worksheet takes nothing above {points(most)}, so the rest goes apart.")
    return upload
