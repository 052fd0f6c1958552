"""Numbers and lists, as messages put them."""

from collections.abc import Iterable, Sequence


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def points(score: float | None) -> str:
    """A score with at most two decimals, and never as -0."""
    return "" if score is None else f"{round(score, 2) + 0:g}"


def some(names: Sequence[str], most: int = 8) -> str:
    listed = "; ".join(names[:most])
    return f"{listed} and {len(names) - most} more" if len(names) > most else listed


def kept_copies(paths: Iterable[object]) -> list[str]:
    """A sentence for each file of ours that someone had edited, and that was moved aside."""
    return [f"Kept your edited copy as {path}." for path in paths]
