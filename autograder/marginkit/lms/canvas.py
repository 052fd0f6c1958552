"""Canvas: its download, its gradebook sheet, and the feedback that it takes back."""

import io
import json
import re
import zipfile
from collections import defaultdict

from bs4 import BeautifulSoup

from marginkit.assignment.manifest import Manifest
from marginkit.errors import UserError
from marginkit.lms.listing import Item
from marginkit.lms.parts import Found, NamedItems, Part, by_student, submission_of
from marginkit.lms.roster import is_points_row, people_by_row
from marginkit.lms.submission import Origin, slug
from marginkit.lms.uploads import Upload, filled, read_maximum, scaled
from marginkit.sheets.reading import Sheet, title_key
from marginkit.sheets.writing import upload_bytes
from marginkit.wording import points, some

ENTRY = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anon>[A-Za-z0-9]+)|(?P<name>[^.]*?)_(?:LATE_|late_)?(?P<id>\d+))_"
    r"(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
)


def read_download(items: list[Item]) -> Found:
    students, rest = by_student(ENTRY, items, lambda found: found["id"] or f"anon_{found['anon']}")
    submissions = []
    for id, parts in students.items():
        if len({found["name"] for found, _ in parts}) > 1:
            return [], items  # one number under two names is a date or a course code, not an id
        parts.sort(key=lambda part: int(part[0]["attachment"] or 0))
        last, _ = parts[-1]
        prefix = last.string[: last.start("file")]
        origin = Origin(
            identity=f"canvas:{id}",
            name=last["name"] or id,
            ids=[("canvas", id)],
            marked_late=bool(re.search(r"(^|_)late_", prefix, re.IGNORECASE)),
        )
        files = _without_counters(parts, origin)
        submissions.append(submission_of(slug(last["name"] or "", id), origin, files))
    return submissions, rest


def _without_counters(parts: list[Part], origin: Origin) -> NamedItems:
    """Canvas calls a second stumps.py stumps-1.py. The newest gets its own name back."""
    versions = defaultdict(list)
    for found, item in parts:
        versions[re.sub(r"^([^.]+?)(-\d+)+(?=\.|$)", r"\1", found["file"])].append(
            (found["file"], item)
        )
    files = []
    for name, (*older, (newest, item)) in versions.items():
        files.append((name, item))
        if name == newest or name in dict(older):
            origin.notes += [f"{old} was replaced by the later {newest}." for old, _ in older]
        else:
            files += older  # part-1.py and part-2.py are different files
    return files


def fill_sheet(
    sheet: Sheet, scores: dict[int, float], column: str | None, manifest: Manifest
) -> Upload:
    at = _column(sheet, column, manifest.title)
    possible = next((row[at] for row in sheet.rows.values() if is_points_row(row)), "")
    scores, remarks = scaled(scores, read_maximum(sheet, [possible]), manifest)
    # In some languages Canvas writes, and expects, semicolons and decimal commas.
    separator = ";" if sheet.separator == ";" else ","
    mark = "," if "," in possible else "."
    cells = {row: points(score).replace(".", mark) for row, score in scores.items()}
    rows = filled(sheet, at, cells)
    if (group := sheet.column("group")) is not None:  # Canvas would take it for an assignment
        rows = [[*row[:group], *row[group + 1 :]] for row in rows]
    content = upload_bytes(rows, separator)
    return Upload(content, [*remarks, f"Filled the column {sheet.header[at]}."])


def _column(sheet: Sheet, column: str | None, title: str) -> int:
    if sheet.column("Student", "LastName") is None or sheet.column("ID") is None:
        raise UserError(f"{sheet.name} is not a Canvas gradebook: it needs Student and ID columns.")
    titles = {at: re.fullmatch(r"(.*) \((\d+)\)", text) for at, text in enumerate(sheet.header)}
    assignments = {at: found for at, found in titles.items() if found}
    wanted = title_key(column or title)
    named = [at for at, m in assignments.items() if wanted in map(title_key, m.group(0, 1, 2))]
    if not named and not column and len(assignments) == 1:
        [at] = assignments
        if all(sheet.rows[row][at].upper() in ("", "EX") for row in people_by_row(sheet)):
            return at  # the only assignment, and it has no grades to lose
    if len(named) != 1:
        options = some([sheet.header[at] for at in assignments], 30) or "none"
        raise UserError(
            f"{sheet.name} has no single column called {column or title}. "
            f"Name the one to fill with --column. Its assignments are: {options}."
        )
    return named[0]


def excused_rows(sheet: Sheet, column: str | None, title: str) -> set[int]:
    at = _column(sheet, column, title)
    return {number for number, row in sheet.rows.items() if row[at].upper() == "EX"}


def feedback_file(origin: Origin, page: bytes) -> tuple[str, bytes] | None:
    """The page under a name that Canvas takes back, or None if there is none.

    Canvas gives a returned file the name of the student's own attachment, so the content has to be
    of that attachment's kind.
    """
    names = list(attachments(origin).values())
    for ending, convert in _FEEDBACK_KINDS.items():
        for name in reversed(names):
            if name.lower().endswith(ending):
                return name, convert(page)
    return None


def attachments(origin: Origin) -> dict[str, str]:
    """The names of a student's entries, by the id that Canvas gave each file."""
    owner = re.escape(origin.source.partition("_")[0])
    entries = map(ENTRY.fullmatch, re.split(rf", (?={owner}_)", origin.source))
    return {entry["attachment"]: entry.string for entry in entries if entry and entry["attachment"]}


def _as_zip(page: bytes) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("feedback.html", page)
    return content.getvalue()


def _lines_of(page: bytes) -> list[str]:
    soup = BeautifulSoup(page, "html.parser")
    for unseen in soup.find_all(["head", "figure", "nav"]):
        unseen.decompose()
    for block in soup.find_all(
        ["h1", "h2", "h3", "h4", "p", "li", "tr", "pre", "blockquote", "br"]
    ):
        block.insert_before("\n")
    for cell in soup.select("td, th, .number"):
        cell.insert_before("  ")
    return [line.rstrip() for line in soup.get_text().splitlines() if line.strip()]


def _as_text(page: bytes) -> bytes:
    return "".join(f"{line}\n" for line in _lines_of(page)).encode()


def _as_comments(page: bytes) -> bytes:
    return "".join(f"# {line}\n" for line in ["Feedback", "", *_lines_of(page)]).encode()


def _as_notebook(page: bytes) -> bytes:
    cell = {"cell_type": "raw", "metadata": {}, "source": _as_text(page).decode()}
    return json.dumps(
        {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    ).encode()


# The kinds that keep the page whole come first.
_FEEDBACK_KINDS = {
    ".html": lambda page: page,
    ".zip": _as_zip,
    ".txt": _as_text,
    ".py": _as_comments,
    ".ipynb": _as_notebook,
    ".md": _as_text,
}
