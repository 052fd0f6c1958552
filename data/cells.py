"""What the text in one cell of a table means."""

import re
import unicodedata

MISSING = {"", "?", "na", "n/a", "nan", "null", "#n/a"}
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,. ']\d{3})+([.,]\d+)?")  # with thousands separators
LABEL_NAMES = {"label", "labels", "class", "classes", "target", "targets", "outcome", "response"}


def tidy(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    return cell.strip(" \t\n\0\x1a\ufeff\u200b")


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING


def looks_numeric(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or GROUPED.fullmatch(cell))


def label_key(cell: str) -> float | str:
    """Equal for spellings of one label, such as 1, +1 and 1.0, or Yes and yes."""
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else cell.casefold()
