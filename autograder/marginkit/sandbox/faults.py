"""The ways in which a call to student code can end without a result."""

import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

from marginkit.sandbox import wire

MAX_TEXT_CHARS = 4000
FaultStatus = Literal["failed", "missing", "timeout", "crashed"]


class CallFailed(Exception):
    def __init__(self, status: FaultStatus, message: str, kind: str = "", traceback: str = ""):
        super().__init__(message)
        self.status: FaultStatus = status
        self.kind = kind or status  # what diagnosis compares
        self.traceback = traceback


def result_of(
    reply: object,
    function: str,
    parameters: list[str],
    args: Sequence[Any],
    records: Mapping[str, Any],
) -> Any:
    """The value in a worker's reply. Nothing in the reply is trusted to have the right form."""
    match reply:
        case ["value", bytes(value), list(used)]:
            with suppress(wire.Malformed):
                wire.advance(args, used)
                result = wire.decode(value, records)
                wire.refuse_bombs(result)
                return result
        case ["error", str(kind), str(text), str(traceback)]:
            raise _from_error(function, kind, safe_text(text), safe_text(traceback))
        case ["changed", int(index)]:
            name = dict(enumerate(parameters)).get(index, "in place")
            message = f"{function} changed its argument {name}. Work on a copy."
            raise CallFailed("failed", message, "changed")
    raise garbled(function)


def garbled(function: str) -> CallFailed:
    return CallFailed("crashed", f"{function} garbled the connection to the grader.")


def _from_error(function: str, kind: str, text: str, traceback: str) -> CallFailed:
    status: FaultStatus
    match kind:
        case "unfinished":
            status, message = "missing", f"{function} is not written yet."
        case "forbidden":
            status = "failed"
            message = f"{function} uses {text}, which is not allowed: that part is yours to write."
        case "memory":
            status, message = "crashed", f"{function} used more memory than the limit allows."
        case "exit":
            status, message = "crashed", f"{function} ended the program ({text})."
        case _:
            status, message, kind = "failed", f"{function} raised {text}", "raised"
    return CallFailed(status, message, kind, traceback)


def from_exit(function: str, code: int) -> CallFailed:
    names = {-member: member.name for member in signal.Signals}
    cause = f"signal {names[code]}" if code in names else f"exit code {code}"
    return CallFailed("crashed", f"{function} ended the process that ran it ({cause}).")


def safe_text(value: object) -> str:
    """A string from the worker, made short and safe to print and to store."""
    text = value[:MAX_TEXT_CHARS] if isinstance(value, str) else ""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in "\n\t" else "?" for char in text)
