"""Running the failing case once more, to see what each line and expression produces."""

import ast
from dataclasses import dataclass, field
from typing import Any

from marginkit.checking.api import Functions, OutOfContract
from marginkit.checking.callers import Caller
from marginkit.checking.cases import FailedCase, try_case
from marginkit.feedback.noting import instrumented
from marginkit.feedback.own_code import Piece
from marginkit.feedback.patched import MadeCall, PatchedRunner
from marginkit.sandbox import protocol, wire
from marginkit.sandbox.host.session import Session
from marginkit.sandbox.protocol import Note

TRACE_SECONDS = 0.5
MAX_NOTES = 10_000


@dataclass
class Trace:
    """A statement has a note once it is reached, and an expression once it has a value."""

    last_call: dict[ast.AST, Note] = field(default_factory=dict)
    any_call: dict[ast.AST, Note] = field(default_factory=dict)
    calls: list[MadeCall] = field(default_factory=list)
    passes_functions: bool = False


def trace(
    pieces: list[Piece], failed: FailedCase, session: Session, reference: Functions
) -> Trace | None:
    """None unless the case fails as it did before, for then the values would mislead."""
    try:
        patches, nodes = instrumented(pieces)
        runner = PatchedRunner(session, patches, is_trace=True)
        again = try_case(failed.check, failed.case, Caller(runner, TRACE_SECONDS), reference)
    except (OutOfContract, RecursionError):
        return None
    if again is None or again.kind is not failed.kind:
        return None
    found = Trace(calls=runner.calls, passes_functions=runner.passes_functions)
    for listed in runner.traces[:2] + runner.traces[2:][-2:]:
        notes = filter(None, map(_believable, listed[:MAX_NOTES]))
        found.last_call = {nodes[n.number]: n for n in notes if 0 <= n.number < len(nodes)}
        found.any_call |= found.last_call
    return found


def _believable(data: Any) -> Note | None:
    """Notes come from the student's process, and their names go into edits and onto pages."""
    try:
        note = protocol.from_data(data)
        wire.refuse_bombs(data)
    except wire.Malformed:
        return None
    if not isinstance(note, Note) or not all(type(side) is int for side in note.shape):
        return None
    names = [name for name in note.attributes if isinstance(name, str) and name.isidentifier()]
    shape = [min(max(side, 0), 10**12) for side in note.shape[:8]]
    return note._replace(shape=shape, attributes=names[:100], runs=min(max(note.runs, 0), 10**12))
