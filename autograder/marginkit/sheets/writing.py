"""Writing files that spreadsheets open, in which text stays text."""

import csv
import errno
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from marginkit.errors import disk_full

FORMULA = re.compile(r"(?!-?[\d.,]*$)\s*[=+\-@]")
# Such as "- see my notes". It can call nothing, and an apostrophe would be uploaded as part of it.
HARMLESS = re.compile(r"[-+] [^=(|!@]*")
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def csv_bytes(rows: Iterable[Sequence[str]], *, for_excel: bool = False) -> bytes:
    """Excel needs a byte order mark to read accents. Programs are better off without one."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode("utf-8-sig" if for_excel else "utf-8")


def upload_bytes(rows: Iterable[Sequence[str]], separator: str = ",") -> bytes:
    """A sheet for a course system to read back, with its cells changed as little as is safe."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(
        [cell if HARMLESS.fullmatch(cell) else _as_text(cell) for cell in row] for row in rows
    )
    return text.getvalue().encode()


def _as_text(cell: str) -> str:
    cell = CONTROL.sub(" ", cell)
    return f"'{cell}" if FORMULA.match(cell) else cell


def as_typed(cell: str) -> str:
    """Undo the apostrophe that kept a cell from being a formula."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell[1:]) else cell


def xlsx_bytes(tabs: dict[str, list[list[str]]], widths: dict[str, int]) -> bytes:
    """One tab for each table. `widths` is by the first word of a column's title."""
    from openpyxl import Workbook  # slow to import
    from openpyxl.styles import Alignment, Font, PatternFill

    book = Workbook()
    book.remove(book.worksheets[0])
    wrapped = Alignment(wrap_text=True, vertical="top")
    for title, rows in tabs.items():
        tab = book.create_sheet(re.sub(r"[^\w.-]", "_", title)[:31])
        tab.freeze_panes = "A2"
        for number, row in enumerate(rows, 1):
            for column, text in enumerate(row, 1):
                cell = tab.cell(number, column, CONTROL.sub(" ", text) or None)
                cell.alignment, cell.number_format = wrapped, "@"
                if text:
                    cell.data_type = "s"  # openpyxl takes a leading = for a formula
                if number == 1:
                    cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="E8EDF4")
                    width = widths.get(text.split()[0], 24)
                    tab.column_dimensions[cell.column_letter].width = width
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def write_file(path: Path, content: bytes) -> None:
    """Write all of it or none of it."""
    partial = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        partial.unlink(missing_ok=True)
        raise disk_full(path, error.strerror) from None
