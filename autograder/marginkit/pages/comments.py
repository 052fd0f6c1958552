"""Which of the markers' comments stand at which lines of a listing."""

from collections.abc import Sequence

from marginkit.checking.results import Listing, TracedLine
from marginkit.gradebook.records import CodeComment


def at_lines_of(
    comments: Sequence[CodeComment], listings: Sequence[Listing], digest: str
) -> list[CodeComment]:
    """One that was about other files is not among them, since the lines may have moved."""
    lines = {(each.file, each.cell, line.line) for each in listings for line in each.lines}
    return [each for each in comments if each.digest == digest and _line_of(each) in lines]


def on_line(
    comments: Sequence[CodeComment], listing: Listing, line: TracedLine
) -> list[CodeComment]:
    return [each for each in comments if _line_of(each) == (listing.file, listing.cell, line.line)]


def _line_of(comment: CodeComment) -> tuple[str, int | None, int] | None:
    place = comment.place
    return (place.file, place.cell, place.line) if place else None
