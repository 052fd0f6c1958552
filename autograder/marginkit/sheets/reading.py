"""Spreadsheets as people save them: CSV with any usual separator, or xlsx."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Callable
from datetime import datetime, time
from pathlib import Path

from pydantic import BaseModel

from marginkit.errors import UserError
from marginkit.intake.tables import Rows, best_separator, split_rows, trimmed
from marginkit.intake.text import decode

MAX_MB = 50
MAX_LINES_ABOVE_HEADER = 30


class Sheet(BaseModel):
    name: str  # for messages
    header: list[str]
    rows: dict[int, list[str]]  # by row number, without the empty ones, as wide as the header
    separator: str = ","

    def column(self, *titles: str) -> int | None:
        """The first of these columns that is there, whatever its case and punctuation."""
        keys = [title_key(cell) for cell in self.header]
        return next((keys.index(key) for key in map(title_key, titles) if key in keys), None)


def title_key(title: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", title).casefold())


def read_number(text: str) -> float | None:
    """A small number, with a decimal point or a decimal comma."""
    text = unicodedata.normalize("NFKC", text).strip().lstrip("'").replace("−", "-")
    text = re.sub(r"^\((.*)\)$|^(.*)-$", r"-\1\2", text).replace(",", ".")
    return float(text) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d\d?)?", text) else None


def read_sheets(path: Path, is_header: Callable[[list[str]], bool], needs: str) -> list[Sheet]:
    """Each table in the file. `is_header` gets a row's title keys; `needs` describes it."""
    if path.stat().st_size > MAX_MB * 2**20:
        raise UserError(f"{path} is larger than {MAX_MB} MB, the limit for a spreadsheet.")
    content = path.read_bytes()
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError(f"{path} is an old or encrypted Excel file. Save it as .xlsx or CSV.")
    if content.startswith(b"PK\3\4"):
        tabs = _tabs(path, content)
        names = {tab: f"{path.name}, tab {tab}" if len(tabs) > 1 else path.name for tab in tabs}
        sheets = [s for tab in tabs if (s := _below_header(names[tab], tabs[tab], is_header))]
    else:
        sheets = _from_text(path, decode(content), is_header)
    if not sheets:
        raise UserError(f"{path} has no header row with {needs}.")
    for sheet in sheets:
        for number, row in sheet.rows.items():
            if len(row) > len(sheet.header):
                raise UserError(
                    f"{sheet.name}, row {number}: {row[-1][:40]!r} is in a column with no title. "
                    f"Is there a {sheet.separator!r} in a cell that is not in quotes?"
                )
    return sheets


def _from_text(path: Path, text: str, is_header: Callable[[list[str]], bool]) -> list[Sheet]:
    def header_width(rows: Rows) -> int:
        sheet = _below_header(path.name, rows, is_header)
        return len(sheet.header) if sheet else 0

    lines = text.split("\n")
    separator = best_separator(lines, header_width, ",;\t|", len(text) + 1)
    sheet = _below_header(path.name, split_rows(lines, separator, len(text) + 1), is_header)
    if sheet is None:
        return []
    sheet.separator = separator
    return [sheet]


def _tabs(path: Path, content: bytes) -> dict[str, Rows]:
    import openpyxl  # slow to import

    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(part.file_size for part in parts) > 4 * MAX_MB * 2**20:
            raise ValueError(f"it unpacks to more than {4 * MAX_MB} MB")
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        tabs = {}
        for tab in book.worksheets:
            tab.reset_dimensions()  # some programs record a wrong size
            tabs[tab.title] = {
                number: [_text_of(cell.value, cell.number_format or "") for cell in row]
                for number, row in enumerate(tab.iter_rows(), 1)
            }
    except Exception as error:  # openpyxl has no exception of its own for a damaged file
        raise UserError(f"{path} cannot be read ({error}). Save it as .xlsx or CSV.") from None
    return tabs


def _text_of(value: object, number_format: str) -> str:
    """Excel stores a date that was typed without a time as the midnight that starts it."""
    if isinstance(value, datetime) and value.time() == time() and ":" not in number_format:
        return str(value.date())
    return "" if value is None else str(value).strip()


def _below_header(name: str, rows: Rows, is_header: Callable[[list[str]], bool]) -> Sheet | None:
    filled = [(number, cells) for number, row in rows.items() if (cells := trimmed(row))]
    candidates = [
        (at, row)
        for at, (_, row) in enumerate(filled[:MAX_LINES_ABOVE_HEADER])
        if is_header([title_key(cell) for cell in row])
    ]
    if not candidates:
        return None
    at, header = max(candidates, key=lambda candidate: len(candidate[1]))  # a title is narrower
    below = {
        number: row + [""] * (len(header) - len(row))
        for number, row in filled[at:]
        if row != header and not _is_footer(row)
    }
    return Sheet(name=name, header=header, rows=below)


def _is_footer(row: list[str]) -> bool:
    """A rule or a sum that someone has put under the table."""
    return next(filter(None, map(title_key, row)), "") in ("", "total", "average")
