"""The ways in which a call to student code can end without a result."""

import signal
from typing import Literal

FaultStatus = Literal["failed", "missing", "timeout", "crashed"]


class CallFailed(Exception):
    def __init__(self, status: FaultStatus, message: str, kind: str = "", traceback: str = ""):
        super().__init__(message)
        self.status: FaultStatus = status
        self.kind = kind or status  # what diagnosis compares
        self.traceback = traceback


def from_reply(function: str, kind: str, text: str, traceback: str, memory_mb: int) -> CallFailed:
    """Word an error that the worker reported."""
    status: FaultStatus
    match kind:
        case "unfinished":
            status, message = "missing", f"{function} is not written yet."
        case "forbidden":
            status = "failed"
            message = f"{function} uses {text}, which is not allowed: that part is yours to write."
        case "memory":
            status, message = "crashed", f"{function} used more than {memory_mb} MB of memory."
        case "exit":
            status, message = "crashed", f"{function} ended the program ({text})."
        case _:
            status, message, kind = "failed", f"{function} raised {text}", "raised"
    return CallFailed(status, message, kind, traceback)


def from_exit(function: str, code: int) -> CallFailed:
    names = {-member: member.name for member in signal.Signals}
    cause = f"signal {names[code]}" if code in names else f"exit code {code}"
    return CallFailed("crashed", f"{function} ended the process that ran it ({cause}).")
