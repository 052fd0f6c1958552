"""Lines that give themselves away with no edit: where it crashed, hung, or changed an argument."""

import ast
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from marginkit.checking.cases import FailedCase
from marginkit.checking.results import Place
from marginkit.feedback.own_code import Piece, place_in
from marginkit.feedback.tracing import Trace
from marginkit.program.reader import Program
from marginkit.program.repair import Broken
from marginkit.program.sources import Source
from marginkit.sandbox.host.faults import CallFailed
from marginkit.sandbox.protocol import FaultKind

_CONTAINERS = (ast.List, ast.Dict, ast.Set)


class Clue(NamedTuple):
    place: Place
    evidence: str  # in words for the student, with {} for the line


def _own_frames(failed: FailedCase, program: Program) -> Iterator[tuple[Source, int]]:
    """The student's lines in the traceback, the innermost first."""
    frames = failed.error.frames if isinstance(failed.error, CallFailed) else []
    for path, line in reversed(frames):
        if path in program.modules and path not in program.sources.provided:
            source = program.sources.read[path].source
            if 0 < line <= source.written.count("\n") + 1:
                yield source, line


def syntax_error(failed: FailedCase, program: Program) -> tuple[str, Source, Broken] | None:
    """The function that could not be read, if the call ended in what stands in for that."""
    for source, line in islice(_own_frames(failed, program), 1):
        for name, broken in source.broken.items():
            if broken.first == line:
                return name, source, broken
    return None


def where_it_stopped(failed: FailedCase, program: Program) -> Clue | None:
    """The innermost of the student's own lines. For a hang, the loop that it was in."""
    frames = list(_own_frames(failed, program))
    # Another task's function answers to its own checks, so the call to it is the place.
    others = program.functions.keys() - {failed.call[0] if failed.call else ""}
    for index, (source, line) in reversed(list(enumerate(frames[:-1]))):
        if any(_holds(node, line) and node.name in others for node in _functions(source)):
            del frames[: index + 1]
            break
    for source, line in frames:
        if failed.kind is not FaultKind.TIMEOUT:
            return Clue(place_in(source, line), "It stopped at {}.")
        loops = [
            node.lineno
            for node in ast.walk(source.tree)
            if isinstance(node, ast.While) and _holds(node, line)
        ]
        if loops:
            return Clue(place_in(source, min(loops)), "It was still in the loop at {}.")
    return None


def _functions(source: Source) -> list[ast.FunctionDef]:
    return [node for node in source.tree.body if isinstance(node, ast.FunctionDef)]


def _holds(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or 0)


def in_trace(pieces: list[Piece], failed: FailedCase, traced: Trace) -> Clue | None:
    noted = [
        (piece, node, note)
        for piece in pieces
        for node in ast.walk(piece.node)
        if isinstance(node, ast.stmt) and (note := traced.last_call.get(node)) and note.runs
    ]
    for piece, node, note in noted:
        if note.has_changed_argument and failed.kind is FaultKind.CHANGED:
            return Clue(piece.place(node.lineno), "The argument is first changed at {}.")
        is_meant = "nan" in piece.text_of(node).lower()
        if note.has_first_nan and not is_meant and _has_nan(failed.result):
            return Clue(piece.place(node.lineno), "The first NaN is made at {}.")
    return None


def only_line(pieces: list[Piece], traced: Trace) -> Clue | None:
    """If all the work is on one line, the slip can be nowhere else."""
    lines = {
        (piece, line)
        for piece in pieces
        for node in ast.walk(piece.node)
        if isinstance(node, ast.expr) and node in traced.any_call and not _only_passes_on(node)
        for line in [node.lineno]
    }
    if len(lines) != 1:
        return None
    piece, line = lines.pop()
    return Clue(piece.place(line), "All of its work is done on {}.")


def _only_passes_on(node: ast.expr) -> bool:
    return isinstance(node, ast.Name | ast.Constant)


def kept_state(pieces: list[Piece]) -> Clue | None:
    """For a case that passes when it is the first call: the one list that outlives a call."""
    found = [(piece, node) for piece in pieces for node in _lasting_containers(piece)]
    if not found:
        return None
    piece, node = found[0]
    evidence = "This input passes on a first call. What is made at {} lasts from call to call."
    return Clue(piece.place(node.lineno), evidence)


def _lasting_containers(piece: Piece) -> Iterator[ast.expr]:
    values: list[ast.expr | None] = []
    for node in ast.walk(piece.node):
        if isinstance(node, ast.arguments):
            values += [*node.defaults, *node.kw_defaults]
    if isinstance(piece.node, ast.Assign | ast.AnnAssign):
        values.append(piece.node.value)
    for value in values:
        for part in value.elts if isinstance(value, ast.Tuple) else [value]:
            if isinstance(part, _CONTAINERS) and ast.unparse(part) in ("[]", "{}"):
                yield part


def _has_nan(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_has_nan, value))
    is_floats = isinstance(value, np.ndarray) and value.dtype.kind == "f"
    return (is_floats or isinstance(value, float)) and bool(np.isnan(value).any())
