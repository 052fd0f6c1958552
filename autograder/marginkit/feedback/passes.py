"""Adding what the student's loop got on each pass to a check's table of the right figures."""

import ast
import math
from collections.abc import Iterator, Sequence

from marginkit.checking.api import Wrong
from marginkit.checking.cases import FailedCase
from marginkit.checking.results import Steps
from marginkit.feedback.own_code import Piece, printable
from marginkit.feedback.tracing import Trace

MAX_TITLE_CHARS = 40


def with_passes(failed: FailedCase, pieces: list[Piece], traced: Trace) -> Steps | None:
    """None unless the loop collects one number a pass, which then is the one to compare."""
    wrong = failed.error
    if not isinstance(wrong, Wrong) or not wrong.steps or not wrong.per_row:
        return None
    for piece in pieces:
        for node in _collected(piece):
            note = traced.last_call.get(node)
            values = note.value if note else None
            if not isinstance(values, list) or len(values) != len(wrong.steps.rows):
                continue
            if not all(isinstance(value, float) for value in values):
                continue
            title = printable(" ".join(piece.text_of(node).split()))[:MAX_TITLE_CHARS]
            # The loop may count errors, or take rates. Judge it as whichever fits for longest.
            fitting = max(_rows_that_fit(values, way) for way in wrong.per_row)
            return Steps(
                columns=[*wrong.steps.columns, f"your {title}"],
                rows=[[*row, f"{v:.4g}"] for row, v in zip(wrong.steps.rows, values, strict=True)],
                first_wrong=fitting if fitting < len(values) else None,
            )
    return None


def _collected(piece: Piece) -> Iterator[ast.expr]:
    """What is added to a total or a list, the last first."""
    found: list[ast.expr] = []
    for node in ast.walk(piece.node):
        match node:
            case (
                ast.AugAssign(op=ast.Add(), value=value)
                | ast.Assign([ast.Subscript()], value)
                | ast.Call(ast.Attribute(attr="append"), [value])
                | ast.ListComp(value)
                | ast.GeneratorExp(value)
            ):
                found.append(value)
    found = [node for node in found if not isinstance(node, ast.Constant) and not _is_size(node)]
    yield from sorted(found, key=lambda node: -node.lineno)


def _is_size(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name("len")) | ast.Attribute(attr="size"):
            return True
    return False


def _rows_that_fit(values: list[float], right: Sequence[float]) -> int:
    fits = [math.isclose(a, b, abs_tol=1e-6) for a, b in zip(values, right, strict=False)]
    return fits.index(False) if False in fits else len(fits)
