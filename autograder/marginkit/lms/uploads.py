"""A course system's own grade sheet, with one column filled in. Scores come by row number."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from marginkit.assignment.manifest import Manifest
from marginkit.errors import UserError
from marginkit.sheets.reading import Sheet, read_number
from marginkit.wording import points, some


@dataclass
class Upload:
    content: bytes
    remarks: list[str] = field(default_factory=list)
    bonus: bytes | None = None  # a second sheet, of the points that the first cannot take


def read_maximum(sheet: Sheet, cells: Iterable[str]) -> float | None:
    """What the sheet says that the column is out of. None if it does not say."""
    texts = sorted(set(filter(None, cells)))
    numbers = set(map(read_number, texts))
    if None in numbers or len(numbers) > 1:
        raise UserError(
            f"{sheet.name} gives the maximum grade as {some(texts)}. It must be one number, so "
            "that the scores can be scaled to it."
        )
    return numbers.pop() if numbers else None


def scaled(
    scores: dict[int, float], out_of: float | None, manifest: Manifest
) -> tuple[dict[int, float], list[str]]:
    """The scores out of the sheet's maximum, and a remark if that changes them."""
    full, with_bonus = manifest.max_score, manifest.max_score_with_bonus
    if not out_of or not full or out_of in (round(full, 2), round(with_bonus, 2)):
        return scores, []
    remark = f"Scores out of {points(full)} were scaled to the sheet's {points(out_of)}."
    return {row: round(score * out_of / full, 2) for row, score in scores.items()}, [remark]


def filled(sheet: Sheet, at: int, cells: dict[int, str]) -> list[list[str]]:
    rows = [[*row[:at], cells.get(n, row[at]), *row[at + 1 :]] for n, row in sheet.rows.items()]
    return [sheet.header, *rows]
