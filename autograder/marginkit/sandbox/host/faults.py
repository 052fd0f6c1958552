"""The ways in which a call to student code can end without a result."""

import signal
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from marginkit.sandbox import lent, protocol, wire
from marginkit.sandbox.protocol import FaultKind, Raised, Returned

MAX_TEXT_CHARS = 4000
TOO_MUCH_MEMORY = "used more memory than the limit allows."
FaultStatus = Literal["failed", "missing", "timeout", "crashed"]

_STATUSES: dict[FaultKind, FaultStatus] = {
    FaultKind.UNFINISHED: "missing",
    FaultKind.TIMEOUT: "timeout",
    FaultKind.MEMORY: "crashed",
    FaultKind.EXIT: "crashed",
    FaultKind.CRASHED: "crashed",
}


class CallFailed(Exception):
    def __init__(self, kind: FaultKind, message: str, raised: Raised | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.status = _STATUSES.get(kind, "failed")
        self.traceback = safe_text(raised.traceback) if raised else ""
        self.frames = list(_frames(raised)) if raised else []


def _frames(raised: Raised) -> Iterator[tuple[str, int]]:
    for frame in raised.frames[-8:]:
        match frame:
            case [str(path), int(line)]:
                yield path, line


class ArgumentChanged(CallFailed):
    """The call did return, and a check may still judge its result."""

    def __init__(self, message: str, result: Any) -> None:
        super().__init__(FaultKind.CHANGED, message)
        self.result = result


def result_of(
    outcome: bytes,
    function: str,
    parameters: list[str],
    args: Sequence[Any],
    records: Mapping[str, Any],
) -> Any:
    """The value in one of a worker's outcomes, or else CallFailed."""
    try:
        match protocol.decode(outcome, records):
            case Raised() as raised:
                raise _from_error(function, raised)
            case Returned(result, states, changed):
                wire.refuse_bombs(result)
                if states:
                    wire.refuse_bombs(states)
                    lent.advance(args, states)
                if changed:
                    names = [name for index, name in enumerate(parameters) if index in changed]
                    name = names[0] if names else "in place"
                    message = f"{function} changed its argument {name}. Work on a copy."
                    raise ArgumentChanged(message, result)
                return result
    except (wire.Malformed, ValueError, TypeError, ArithmeticError):
        pass
    raise garbled(function)


def garbled(function: str) -> CallFailed:
    return CallFailed(FaultKind.CRASHED, f"{function} garbled the connection to the grader.")


def _from_error(function: str, raised: Raised) -> CallFailed:
    text = safe_text(raised.text)
    match raised.kind:
        case FaultKind.UNFINISHED:
            kind, message = FaultKind.UNFINISHED, "is not written yet."
        case FaultKind.FORBIDDEN:
            kind = FaultKind.FORBIDDEN
            message = f"uses {text}, which is not allowed: that part is yours to write."
        case FaultKind.MEMORY:
            kind, message = FaultKind.MEMORY, TOO_MUCH_MEMORY
        case FaultKind.EXIT:
            kind, message = FaultKind.EXIT, f"ended the program ({text})."
        case _:
            kind, message = FaultKind.RAISED, f"raised {text}"
    return CallFailed(kind, f"{function} {message}", raised)


def from_exit(function: str, code: int) -> CallFailed:
    names = {-member: member.name for member in signal.Signals}
    cause = f"signal {names[code]}" if code in names else f"exit code {code}"
    return CallFailed(FaultKind.CRASHED, f"{function} ended the process that ran it ({cause}).")


def safe_text(value: object) -> str:
    """A string from the worker, made short and safe to print and to store."""
    text = value[:MAX_TEXT_CHARS] if isinstance(value, str) else ""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in "\n\t" else "?" for char in text)
