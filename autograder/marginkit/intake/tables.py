"""From the text of a table to its rows of cells, whatever separates them."""

import csv
from collections.abc import Callable, Iterable, Sequence

Row = list[str]
Rows = dict[int, Row]  # by number as a spreadsheet counts them, without the empty ones

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
MAX_CELL_CHARS = 2**17
_PADDING = " \t\n\0\x1a\xa0\ufeff\u200b"


class OverlongCell(ValueError):
    def __init__(self, row: int) -> None:
        super().__init__(f"row {row} has a very long cell. Is a quote left open?")


def split_rows(lines: Sequence[str], separator: str, max_cell_chars: int = MAX_CELL_CHARS) -> Rows:
    """A space as the separator stands for any run of spaces and tabs."""
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows, number = {}, 1
    usual_limit = csv.field_size_limit(max_cell_chars)
    try:
        for cells in reader:
            row = [cell.strip(_PADDING) for cell in cells]
            if any(row):
                rows[number] = row
            number += 1
    except csv.Error:
        raise OverlongCell(number) from None
    finally:
        csv.field_size_limit(usual_limit)
    return rows


def best_separator(
    lines: Sequence[str],
    fit: Callable[[Rows], float],
    separators: Iterable[str] = SEPARATORS,
    max_cell_chars: int = MAX_CELL_CHARS,
) -> str:
    """The separator whose rows `fit` rates highest. Among equals, the first."""

    def rating(separator: str) -> float:
        try:
            return fit(split_rows(lines, separator, max_cell_chars))
        except OverlongCell:  # a long row makes one overlong cell when split in the wrong way
            return 0

    return max(separators, key=rating)


def trimmed(row: Row) -> Row:
    """Without the empty cells at its end."""
    end = len(row)
    while end and not row[end - 1]:
        end -= 1
    return row[:end]
