"""From the text of a table to its header and its rows of cells."""

import re
from collections import Counter
from dataclasses import dataclass

from data.cells import LABEL_NAMES, is_missing, label_key, looks_numeric, tidy
from data.dataset import BadDataFile, check_size, listed
from marginkit.intake import tables
from marginkit.intake.tables import OverlongCell, Row, best_separator, split_rows, trimmed

SEPARATORS = tables.SEPARATORS | {" ": "spaces"}
# Comments, ARFF's declarations, code fences, Excel's hint and ruled lines. #N/A is a cell.
NOT_DATA = re.compile(r"\s*(#(?![A-Z/0]+[!?]|N/A)|%|@[a-zA-Z]+(\s|$)|```|sep=.$|[-=|:+ ]{3,}$)")
SAMPLE = 200


@dataclass(frozen=True)
class Grid:
    header: Row  # empty if there is none
    rows: dict[int, Row]  # by row number in the file, all of one width
    notes: list[str]


def read_grid(text: str) -> Grid:
    lines = text.split("\n")
    comments = {at: line for at, line in enumerate(lines, 1) if NOT_DATA.match(line)}
    lines = ["" if at in comments else line for at, line in enumerate(lines, 1)]
    filled = [line for line in lines if line.strip(" \t,;|\x1a")]
    if not filled:
        raise BadDataFile("it holds no rows of data.")
    separator = best_separator(filled[-SAMPLE:], _share_of_numbers, SEPARATORS)
    check_size(len(filled), max(map(len, _split(filled[-2:], separator).values()), default=0))
    rows = _split(lines, separator)
    width = Counter(map(len, rows.values())).most_common(1)[0][0] if rows else 0

    start = _first_data_row(rows, width)
    above = {at: rows.pop(at) for at in list(rows) if at < start}
    if not above and start - 1 in comments:  # NumPy's savetxt writes the header as a comment
        names = _split([comments[start - 1].lstrip("#% ")], separator).get(1, [])
        above = {start - 1: names} if len(names) == width else {}
    # Split at spaces, any sentence has many cells.
    fitting = {at: row for at, row in above.items() if separator != " " or len(row) <= width}
    header_at = _header_row(fitting, len(trimmed(rows[start])))
    header = above.pop(header_at, [])
    rows = {at: row for at, row in rows.items() if row != header or at == start}
    if len(header) == width - 1 and rows[start][-1]:
        header = ["", *header]  # R gives the column of row names no title

    notes = [
        f"A table separated by {SEPARATORS[separator]}, "
        + (f"with its header in row {header_at}." if header else "with no header.")
    ]
    if above:
        notes.append(f"Skipped as titles above the data: row {listed(above)}.")
    return _squared(Grid(header, rows, notes), width)


def _split(lines: list[str], separator: str) -> dict[int, Row]:
    try:
        rows = split_rows(lines, separator)
    except OverlongCell as error:
        raise BadDataFile(str(error)) from None
    return {at: list(map(tidy, row)) for at, row in rows.items()}


def _share_of_numbers(rows: dict[int, Row]) -> float:
    cells = [tidy(cell) for row in rows.values() for cell in row[:SAMPLE] if cell]
    return sum(map(looks_numeric, cells)) / max(len(cells), 1)


def _first_data_row(rows: dict[int, Row], width: int) -> int:
    """A damaged first row counts as data, so that it is reported and not skipped as a title."""
    sample = [row for row in list(rows.values())[-SAMPLE:] if len(row) == width]
    columns = list(zip(*sample, strict=True))
    numeric = [
        j for j, cells in enumerate(columns) if 2 * sum(map(looks_numeric, cells)) >= len(cells)
    ]

    def is_complete(row: Row) -> bool:
        return len(row) > numeric[-1] and all(looks_numeric(row[j]) for j in numeric)

    start = next((at for at, row in rows.items() if numeric and is_complete(row)), None)
    if start is None and numeric:  # every row has a gap
        start = next(at for at, row in rows.items() if any(map(looks_numeric, row)))
    if start is None:
        raise BadDataFile(
            "it holds no rows of numbers. Give a LIBSVM file, a MAT file, or a table with one row "
            "for each sample."
        )
    later = [row for at, row in rows.items() if at > start]
    if later and _is_numbered_header(rows[start], later):
        return next(at for at in rows if at > start)

    words = {cell for row in sample if is_complete(row) for cell in row if not is_missing(cell)}
    for at in reversed([at for at in rows if at < start]):
        row = trimmed(rows[at])
        if _names_the_label(row) or not (
            any(looks_numeric(row[j]) for j in numeric if j < len(row))
            or words.intersection(row)
            or all(map(is_missing, row))
        ):
            break
        start = at
    return start


def _is_numbered_header(row: Row, later: list[Row]) -> bool:
    """Whether numbers serve as the columns' names, as in pandas's 0,1,2 or in 2019,2020,class."""
    if row[-1] and label_key(row[-1]) in {label_key(other[-1]) for other in later}:
        return False
    names = [cell for cell in row if looks_numeric(cell)]
    counts_up = len(names) > 1 and names == [str(j) for j in range(len(names))]
    return counts_up or _names_the_label(row)


def _names_the_label(row: Row) -> bool:
    return not LABEL_NAMES.isdisjoint(cell.casefold() for cell in row)


def _header_row(above: dict[int, Row], width: int) -> int:
    """Of titles, group names, column names and units, the row with the names; 0 if none is."""
    wide = [at for at, row in above.items() if max(width - 1, 2) <= len(trimmed(row))]
    return max(
        wide,
        key=lambda at: (
            len(trimmed(above[at])) <= width,
            _names_the_label(above[at]),
            len(set(above[at]) - {""}),
            at + 1 in above or at == wide[-1],
        ),
        default=0,
    )


def _squared(grid: Grid, width: int) -> Grid:
    """Refuse ragged rows, and remove the empty columns that stray separators leave at the end."""
    lengths = {at: len(trimmed(row)) for at, row in grid.rows.items()}
    width = max(len(trimmed(grid.header)), min(width, max(lengths.values())))
    for at, row in grid.rows.items():
        if lengths[at] > width or len(row) < width:
            raise BadDataFile(
                f"row {at} has {lengths[at]} cells, where the table has {width} columns. "
                "Correct or delete that row."
            )
        del row[width:]
    header = grid.header and (grid.header + [""] * width)[:width]
    return Grid(header, grid.rows, grid.notes)
