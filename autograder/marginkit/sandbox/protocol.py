"""The messages on the pipe between the grader and a worker. `wire` turns them into bytes."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple, get_args, get_origin

from marginkit.sandbox import wire

NOTE = "__note__"  # the function that traced code calls
MORE = "..."  # in a Note's value, it ends a list that was cut short


class FaultKind(StrEnum):
    """How a call, or the case that it was made for, went wrong."""

    WRONG = "wrong"  # it returned a result, and a check refused that
    CHANGED = "changed"  # it changed an argument
    RAISED = "raised"
    UNFINISHED = "unfinished"
    FORBIDDEN = "forbidden"
    MEMORY = "memory"
    EXIT = "exit"
    TIMEOUT = "timeout"
    CRASHED = "crashed"


# From the grader.


class Load(NamedTuple):
    plan: dict[str, Any]  # the fields of a Plan


class Call(NamedTuple):
    function: str
    args: list[Any]
    kwargs: dict[str, Any]
    lenient: bool = False  # fit the arguments to the function's signature, as a stand-in must


class Patch(NamedTuple):
    """A top-level statement to run in place of the one that defines `name` in a student's file."""

    path: str
    name: str
    code: bytes  # marshalled


class Patched(NamedTuple):
    """A call that is made with patches in force. They are taken off again afterwards."""

    call: bytes  # an encoded Call
    patches: list[Any]  # each the fields of a Patch
    max_lines: int  # of the student's that may run, or 0 for any number
    is_trace: bool  # the patches call NOTE, and the outcome is a Traced


class Beside(NamedTuple):
    """A call to a function of the assignment's, which gets the tasks' functions before its args."""

    source: str  # of its module
    function: str
    args: list[Any]


class Batch(NamedTuple):
    calls: list[bytes]  # each an encoded Call or Patched


class Probe(NamedTuple):
    modules: list[str]  # that it must be able to import
    canaries: list[str]  # files that it must not be able to read


class CallbackResult(NamedTuple):
    value: object
    states: list[Any]  # of the arguments that were lent


class CallbackError(NamedTuple):
    text: str


# From a worker.


class Greeting(NamedTuple):
    protections: list[str]
    unavailable: list[str]  # why any other protection is not active


class Probed(NamedTuple):
    faults: dict[str, str]  # the error, by what could not be used
    readable: list[str]  # of the canaries


class Loading(NamedTuple):
    """Announces a step that could hang or crash, before it runs."""

    step: str
    is_import: bool


class Loaded(NamedTuple):
    notes: list[str]


class Callback(NamedTuple):
    target: str | int  # a stand-in's name, or the number of a function that was an argument
    args: list[Any]
    kwargs: dict[str, Any]


class Replies(NamedTuple):
    outcomes: list[bytes]  # encoded apart, so that one bad value spoils only its own call
    prints: str
    notes: list[str]
    has_threads: bool


class Returned(NamedTuple):
    value: object
    states: list[Any]  # of the arguments that were lent
    changed_arguments: list[int]


class Raised(NamedTuple):
    kind: str  # a FaultKind
    text: str
    traceback: str
    frames: list[Any]  # the [path, line] of each entry of the traceback


class Note(NamedTuple):
    """What one statement or expression of a traced call produced."""

    number: int
    kind: str  # array, number, list, rng, function, or the name of a class
    dtype: str  # as one letter: b, i, u or f for numbers
    shape: list[int]
    attributes: list[str]
    runs: int  # how often a statement was completed
    value: object  # the start of a statement's last value
    has_changed_argument: bool
    has_first_nan: bool


class Traced(NamedTuple):
    outcome: bytes
    notes: list[Any]  # as `to_data` gives them


Outcome = Returned | Raised
Request = Probe | Load | Call | Patched | Beside | Batch | CallbackResult | CallbackError
Message = (
    Request | Greeting | Probed | Loading | Loaded | Callback | Replies | Outcome | Note | Traced
)


def _field_types(message: Any) -> list[Any]:
    """What `isinstance` can test of each annotation: list for list[str]."""
    hints = message.__annotations__.values()
    return [get_origin(hint) if get_origin(hint) in (list, dict) else hint for hint in hints]


_MESSAGES = {kind.__name__: (kind, _field_types(kind)) for kind in get_args(Message)}


def to_data(message: Message) -> list[Any]:
    return [type(message).__name__, *message]


def from_data(data: object) -> Message:
    """Raises wire.Malformed unless each field has its type. Items within a field go unchecked."""
    match data:
        case [str(name), *fields] if name in _MESSAGES:
            kind, types = _MESSAGES[name]
            if len(fields) == len(types) and all(map(isinstance, fields, types)):
                message: Message = kind(*fields)
                return message
    raise wire.Malformed("it is not a message")


def encode(message: Message, handles: list[Callable[..., Any]] | None = None) -> bytes:
    return wire.encode(to_data(message), handles)


def decode(
    content: bytes, records: Mapping[str, Any], function: Callable[[int], Any] = wire.Handle
) -> Message:
    return from_data(wire.decode(content, records, function))


def has_returned(outcome: bytes) -> bool:
    """Whether it claims to be an encoded Returned, which is told without decoding it."""
    return wire.is_list_from(outcome, Returned.__name__)
