"""A data set as the readers find it, and as the experiments use it."""

from dataclasses import dataclass

from marginkit.errors import UserError
from records import Array

MOST_BYTES = 200 * 2**20
MOST_VALUES = 20_000_000


class Unreadable(UserError):
    """Why a file is no two-class data set, and the remedy. `load` adds the file's name."""


@dataclass(frozen=True)
class Rows:
    """What one file holds."""

    X: Array  # (n, d), float64
    labels: list[str]  # as the file spells them
    notes: list[str]  # how the file was read, in sentences
    features: tuple[str, ...] = ()  # the columns' names, if the file gives any
    positive: str | None = None  # the label of class +1, where the format settles it
    sparse: bool = False  # whether features that the file never mentions are 0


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
        raise Unreadable(
            f"{rows:,} rows of {columns:,} features are more than the limit of "
            f"{MOST_VALUES:,} values. Keep fewer rows or features."
        )
