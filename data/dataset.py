"""A data set as the readers find it, and as the experiments use it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from marginkit.errors import UserError
from records import Array

MOST_MB = 100
MOST_VALUES = 10_000_000
LARGEST_VALUE = 1e100  # beyond it, sums of squares overflow


class BadDataFile(UserError):
    """Why a file is no two-class data set, and the remedy. `load` adds the file's name."""


@dataclass(frozen=True)
class Rows:
    """What one file holds."""

    X: Array  # (n, d), float64
    labels: Sequence[str]  # as the file spells them
    numbers: Sequence[int]  # each row's number in the file, for messages
    notes: Sequence[str]  # how the file was read, in sentences
    features: tuple[str, ...] = ()  # the columns' names, if the file gives any
    positive: str | None = None  # the label of class +1, where the format settles it
    first_index: int | None = None  # 0 or 1 in a sparse file, where unlisted features are 0


@dataclass(frozen=True)
class Dataset:
    name: str
    X: Array  # (n, d), float64
    y: Array  # (n,), -1 and +1
    X_test: Array | None
    y_test: Array | None
    features: tuple[str, ...]
    notes: tuple[str, ...]  # how it was read, in sentences


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_VALUES:
        raise BadDataFile(
            f"{rows:,} rows of {columns:,} columns are more than the limit of "
            f"{MOST_VALUES:,} values. Keep fewer rows or columns."
        )


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(items: Iterable[object], most: int = 6) -> str:
    words = list(map(str, items))
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" * (len(words) > most))
