"""From a grid of cells to features and labels: which column is which."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from data.cells import GROUPED, LABEL_NAMES, NUMBER, is_missing, label_key, looks_numeric
from data.dataset import BadDataFile, Rows, listed, quoted
from data.grid import Grid
from marginkit.assignment.manifest import DataSet
from records import Array

MOST_CLASSES = 30
ID_NAMES = {"id", "index", "name", "unnamed: 0"}
REMARK_NAMES = {"comment", "comments", "description", "note", "notes", "remark", "remarks"}


@dataclass(frozen=True, eq=False)
class Column:
    number: int  # from 1
    name: str
    cells: Sequence[str]

    def __str__(self) -> str:
        return f"column {self.number}" + (f" ({quoted(self.name)})" if self.name else "")

    @property
    def values(self) -> set[float | str]:
        """The distinct values, until there are too many for them to be classes."""
        found: set[float | str] = set()
        for cell in self.cells:
            if not is_missing(cell):
                found.add(label_key(cell))
            if len(found) > MOST_CLASSES:
                break
        return found

    @property
    def is_text(self) -> bool:
        return not any(map(looks_numeric, self.cells))


def read_table(grid: Grid, spec: DataSet, labels: Sequence[str] | None = None) -> Rows:
    """`labels` are given where they come from another file."""
    columns = [
        Column(j + 1, grid.header[j] if grid.header else "", cells)
        for j, cells in enumerate(zip(*grid.rows.values(), strict=True))
    ]
    notes = list(grid.notes)
    label = None if spec.label is None else _find(spec.label, columns, "--label")
    left_out = {_find(wanted, columns, "--drop"): "as asked" for wanted in spec.drop}
    for column in columns:
        if not column.name and not any(column.cells):
            left_out.setdefault(column, "since it is empty")
        elif column is not label and column.name.casefold() in REMARK_NAMES and column.is_text:
            left_out.setdefault(column, "since it holds remarks")
        elif grid.header and column is not label and _is_identifier(column):
            left_out.setdefault(column, "since it only identifies the rows")
    notes += [f"Left out {column}, {why}." for column, why in left_out.items()]
    columns = [column for column in columns if column not in left_out]

    if labels is None and columns:
        label = label or _label_column(columns)
        labels = label.cells
        notes.append(f"The labels are in {label}.")
    columns = [column for column in columns if column is not label]
    if labels is None or not columns:
        raise BadDataFile(
            "it has no features: a table needs at least one column besides the label."
        )

    numbers = list(grid.rows)
    decimal_comma = _has_decimal_commas(columns, numbers)
    X = np.column_stack([_numbers(column, numbers, decimal_comma) for column in columns])
    notes += ["Commas in numbers are decimal marks."] * decimal_comma
    if _may_be_identifier(X[:, 0]):
        notes.append(
            f"Used {columns[0]} as a feature, though it looks like an identifier. "
            f"If it is one, add --drop {columns[0].number}."
        )
    names = tuple(column.name or f"column {column.number}" for column in columns)
    return Rows(X, labels, numbers, notes, names if grid.header else ())


def _find(wanted: str | int, columns: list[Column], option: str) -> Column:
    text = str(wanted).strip().casefold()
    found = [c for c in columns if c.name.casefold() == text and isinstance(wanted, str)]
    found = found or [
        c for c in columns if text in (str(c.number), str(c.number - len(columns) - 1))
    ]
    if len(found) != 1:
        names = listed((quoted(c.name) for c in columns if c.name), most=12)
        raise BadDataFile(
            f"{option} {wanted} matches {len(found) or 'no'} columns. Give a number from 1 to "
            f"{len(columns)}" + (f", or one of {names}." if names else ".")
        )
    return found[0]


def _label_column(columns: list[Column]) -> Column:
    two_valued = [column for column in columns if len(column.values) == 2]
    named = [column for column in columns if column.name.casefold() in LABEL_NAMES]
    named = named or [column for column in two_valued if column.name.casefold() == "y"]
    last = columns[-1]
    # A label of several classes must not lose its place to a yes-or-no feature.
    last_has_classes = last.is_text or (
        len(last.values) <= min(MOST_CLASSES, len(last.cells) / 2)
        and all(isinstance(value, str) or value.is_integer() for value in last.values)
    )
    if len(named) == 1:
        return named[0]
    if last in two_valued and [column for column in columns if column.is_text] == [last]:
        return last
    if len(two_valued) == 1 and (two_valued == [last] or not last_has_classes):
        return two_valued[0]
    if two_valued:
        rivals = dict.fromkeys([*two_valued, *[last] * last_has_classes])
        raise BadDataFile(
            f"the label column is unclear: it could be {listed(rivals)}. Name it with --label, "
            f"as in --label {list(rivals)[-1].number}."
        )
    if last_has_classes:
        return last  # to be refused, with a list of its classes
    raise BadDataFile(
        "no column holds exactly two values, so none can be the label. Add a label column, or "
        "give the labels in a file of their own with --label-file."
    )


def _is_identifier(column: Column) -> bool:
    untitled_first = column.number == 1 and not column.name
    is_named_so = column.name.casefold() in ID_NAMES or untitled_first
    is_whole = column.is_text or all(cell.isdecimal() for cell in column.cells)
    return is_named_so and is_whole and len(set(column.cells)) > 0.9 * len(column.cells)


def _may_be_identifier(values: Array) -> bool:
    distinct = len(np.unique(values))
    is_whole = (values == values.round()).all() and 0 <= values.min() <= values.max() < 1e15
    return bool(is_whole and distinct > max(20, 0.9 * len(values)))


def _has_decimal_commas(columns: list[Column], numbers: list[int]) -> bool:
    cells = [
        (column, i) for column in columns for i, cell in enumerate(column.cells) if "," in cell
    ]
    cells = [(column, i) for column, i in cells if NUMBER.fullmatch(column.cells[i])]
    if cells and all(GROUPED.fullmatch(column.cells[i]) for column, i in cells):
        column, i = cells[0]
        raise BadDataFile(
            f"row {numbers[i]}, {column}: the comma in {quoted(column.cells[i])} could mark "
            "decimals or thousands. Save the numbers with a decimal point and no other marks."
        )
    return bool(cells)


def _numbers(column: Column, numbers: list[int], decimal_comma: bool) -> Array:
    foreign_mark = "." if decimal_comma else ","
    bad = [
        i
        for i, cell in enumerate(column.cells)
        if foreign_mark in cell or not NUMBER.fullmatch(cell)
    ]
    if not bad:
        return np.array([cell.replace(",", ".") for cell in column.cells], dtype=float)
    cell, drop = column.cells[bad[0]], f"leave the column out with --drop {column.number}"
    place = f"row {numbers[bad[0]]}, {column}"
    if is_missing(cell):
        rows = [numbers[i] for i in bad if is_missing(column.cells[i])]
        others = f" That column lacks {len(rows)} values, in rows {listed(rows)}." * (len(rows) > 1)
        raise BadDataFile(
            f"{place}: the value is missing ({quoted(cell)}).{others} Fill in the gaps, delete "
            f"those rows, or {drop}."
        )
    if looks_numeric(cell):
        raise BadDataFile(
            f"{place}: {quoted(cell)} has a thousands separator, or another decimal mark than "
            "other cells. Save the numbers with a decimal point and no other marks."
        )
    raise BadDataFile(f"{place}: {quoted(cell)} is not a number. Write it as one, or {drop}.")
