"""The student's code as it is shown to them, with what each line produced."""

import ast
from collections.abc import Mapping

from marginkit.checking.results import Listing, Place, TracedLine
from marginkit.feedback import display
from marginkit.feedback.own_code import Piece, place_in
from marginkit.program.sources import Source
from marginkit.sandbox.protocol import Note

MAX_LISTINGS = 4
MAX_LINES = 60
MAX_VALUE_CHARS = 100


def listings(
    pieces: list[Piece], notes: Mapping[ast.AST, Note], marked: list[Place]
) -> list[Listing]:
    """The task's function, and the helpers that ran. With no trace, all that it may call."""
    made = [(piece, _listing(piece, notes, marked)) for piece in pieces]
    has_mark = [listing for _, listing in made if any(line.is_marked for line in listing.lines)]
    shown = [listing for piece, listing in made if _is_worth_showing(piece, notes)]
    shown = shown[: MAX_LISTINGS - sum(listing not in shown[:1] for listing in has_mark)]
    return shown + [listing for listing in has_mark if listing not in shown]


def unparsed_listing(function: str, source: Source, lines: range, marked: Place) -> Listing:
    """A function with a syntax error, of which nothing is known but its text."""
    places = [place_in(source, line) for line in lines]
    shown = [TracedLine(line=p.line, text=p.text, is_marked=p == marked) for p in places if p.text]
    return Listing(function=function, file=marked.file, cell=marked.cell, lines=_cut(shown))


def _is_worth_showing(piece: Piece, notes: Mapping[ast.AST, Note]) -> bool:
    if not notes:
        return isinstance(piece.node, ast.FunctionDef | ast.ClassDef)
    return any(isinstance(n, ast.FunctionDef) and n in notes for n in ast.walk(piece.node))


def _listing(piece: Piece, notes: Mapping[ast.AST, Note], marked: list[Place]) -> Listing:
    statements = [node for node in ast.walk(piece.node) if isinstance(node, ast.stmt)]
    left_out = {line for node in statements if _is_docstring(node) for line in _lines(node)}
    left_out.discard(piece.node.lineno)
    starting = {node.lineno: node for node in statements if _has_a_count(node)}
    lines = []
    for number in _lines(piece.node):
        place = piece.place(number)
        if number in left_out or place.text.strip()[:1] in ("", "#"):
            continue
        line = TracedLine(line=place.line, text=place.text, is_marked=place in marked)
        if notes and (node := starting.get(number)):
            _add_value(line, notes.get(node), node)
        lines.append(line)
    first = piece.place(piece.node.lineno)
    return Listing(function=piece.name, file=first.file, cell=first.cell, lines=_cut(lines))


def _add_value(line: TracedLine, note: Note | None, node: ast.stmt) -> None:
    if note is None:
        line.runs = 0
    elif note.runs:  # otherwise it was reached, and never finished
        line.runs = note.runs
        if note.value is not None or isinstance(node, ast.Assign | ast.Return):
            line.value = display.show_part(note.value, note.shape, MAX_VALUE_CHARS)
            line.shape = str(tuple(note.shape)) if note.shape else ""


def _has_a_count(node: ast.stmt) -> bool:
    kinds = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Return, ast.If, ast.While)
    return isinstance(node, (*kinds, ast.For, ast.Break, ast.Continue))


def _is_docstring(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Constant(str())):
            return True
    return False


def _lines(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _cut(lines: list[TracedLine]) -> list[TracedLine]:
    """Of a long function, the part around the marked line."""
    if len(lines) <= MAX_LINES:
        return lines
    marked = next((index for index, line in enumerate(lines) if line.is_marked), 0)
    start = min(max(marked - MAX_LINES // 2, 0), len(lines) - MAX_LINES)
    return lines[start : start + MAX_LINES]
