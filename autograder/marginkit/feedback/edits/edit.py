"""An edit as replacements of spans of text, so that the rest stays as its author wrote it."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from marginkit.checking.results import Change
from marginkit.feedback.own_code import Piece, printable, statement_in
from marginkit.program.repair import parse

Options = Iterator[tuple[float, str]]  # each a cost, and the text to put in an expression's place


class Splice(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class SmallEdit:
    piece: Piece
    line: int  # of the piece: where the slip is, if this edit is the right one
    cost: float
    splices: tuple[Splice, ...]
    more_lines: tuple[int, ...] = ()  # on which it makes the same change

    def overlaps(self, other: "SmallEdit") -> bool:
        pairs = ((one, two) for one in self.splices for two in other.splices)
        return self.piece is other.piece and any(
            one.start <= two.end and two.start <= one.end for one, two in pairs
        )


def replacing(piece: Piece, node: ast.expr, text: str) -> Splice:
    return Splice(*piece.span(node), f"({text})")


def spliced(text: bytes, splices: Iterable[Splice]) -> str:
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new.encode() + text[end:]
    return text.decode()


def edited_texts(edits: Sequence[SmallEdit]) -> dict[Piece, str]:
    return {
        piece: spliced(piece.text, [s for e in edits if e.piece is piece for s in e.splices])
        for piece in dict.fromkeys(edit.piece for edit in edits)
    }


def as_change(edit: SmallEdit) -> Change:
    """The whole lines that it touches, before and after."""
    text, splices = edit.piece.text, _without_needless_brackets(edit)
    # A line that is put in is shown with the one above it.
    starts = [splice.start - (splice.start == splice.end) for splice in splices]
    start = text.rfind(b"\n", 0, min(starts)) + 1
    end = text.find(b"\n", max(splice.end for splice in splices) - 1) + 1
    within = [Splice(splice.start - start, splice.end - start, splice.text) for splice in splices]
    before, after = (
        "\n".join(map(printable, lines.splitlines()))
        for lines in (text[start:end].decode(), spliced(text[start:end], within))
    )
    return Change(place=edit.piece.place(edit.line), before=before, after=after)


def _without_needless_brackets(edit: SmallEdit) -> list[Splice]:
    def meaning(splices: list[Splice]) -> str:
        node = statement_in(spliced(edit.piece.text, splices))
        return ast.dump(node) if node else ""

    splices = list(edit.splices)
    wanted = meaning(splices)
    for index, splice in enumerate(edit.splices):
        match parse(splice.text):
            case ast.Module([ast.Expr(value)]) if splice.text.startswith("("):
                bare = splice._replace(text=ast.unparse(value))
                if meaning([*splices[:index], bare, *splices[index + 1 :]]) == wanted:
                    splices[index] = bare
    return splices
