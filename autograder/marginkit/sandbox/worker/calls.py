"""One call to a loaded function, with its outcome as plain data."""

import inspect
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from marginkit.sandbox import lent, protocol, wire
from marginkit.sandbox.protocol import Beside, Call, FaultKind, Raised, Returned
from marginkit.sandbox.worker.bans import Forbidden
from marginkit.sandbox.worker.loader import Loader, Unwritten, describe

_CONTAINERS = (list, tuple, dict)


def perform(loader: Loader, call: Call, function: Callable[..., Any] | None = None) -> bytes:
    """The outcome, encoded. Encoding a result can run the student's code too."""
    name, args, kwargs, lenient = call
    try:
        function = function or loader.function(name)
        if lenient:
            args, kwargs = _conform(function, args, kwargs, loader.records), {}
        before = list(map(_snapshot, args))
        value = function(*args, **kwargs)
        if value is NotImplemented or value is NotImplementedError:
            raise NotImplementedError
        changed = [index for index, arg in enumerate(args) if _snapshot(arg) != before[index]]
        return protocol.encode(Returned(value, lent.states(args), changed))
    except BaseException as error:
        return protocol.encode(_explain(loader, error, name))


def perform_beside(loader: Loader, request: Beside) -> bytes:
    def run(*args: Any) -> Any:
        namespace: dict[str, Any] = {"__name__": "beside"}
        exec(request.source, namespace)
        written = {name: loader.function(name) for name, home in loader.plan.homes.items() if home}
        return namespace[request.function](SimpleNamespace(**written), *args)

    return perform(loader, Call(request.function, request.args, {}), run)


def _explain(loader: Loader, error: BaseException, name: str) -> Raised:
    """The traceback has the student's own lines alone."""
    frames = loader.own_frames(error)
    traceback = "\n".join(
        f"{loader.place(frame.filename, frame.lineno)}, in {frame.name}\n  {frame.line}"
        for frame in frames[-8:]
    )
    lines = [[frame.filename, frame.lineno] for frame in frames[-8:]]
    match error:
        case Forbidden():
            return Raised(FaultKind.FORBIDDEN, str(error), traceback, lines)
        case MemoryError():
            kind = FaultKind.MEMORY
        case SystemExit():
            kind = FaultKind.EXIT
        case Unwritten() if frames:
            kind = FaultKind.RAISED
        case NotImplementedError() if not frames or frames[-1].name == name:
            kind = FaultKind.UNFINISHED
        case _:
            kind = FaultKind.RAISED
    return Raised(kind, describe(error), traceback, lines)


def _snapshot(argument: Any) -> object:
    """Something to compare, to see whether an argument was changed."""
    if type(argument) is np.ndarray:
        return argument.shape, argument.tobytes()
    return wire.encode(argument) if isinstance(argument, _CONTAINERS) else None


def _conform(
    function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any], records: dict[str, Any]
) -> list[Any]:
    """Fit a student's call to the reference: their own helper may take more, or looser, values."""
    parameters = inspect.signature(function).parameters
    given = dict(zip(parameters, args, strict=False)) | kwargs
    return [
        _convert(given[name], parameter.annotation, records)
        for name, parameter in parameters.items()
        if name in given
    ]


def _convert(value: Any, annotation: Any, records: dict[str, Any]) -> Any:
    # Annotations are never evaluated here, so they are strings.
    name = str(getattr(annotation, "__forward_arg__", annotation))
    outer, _, inner = name.removesuffix("]").partition("[")
    if name in records and isinstance(value, list | tuple):
        kinds = records[name].__annotations__.values()
        return records[name](*(_convert(v, k, records) for v, k in zip(value, kinds, strict=True)))
    if outer in ("list", "Sequence") and isinstance(value, list | tuple):
        return [_convert(item, inner, records) for item in value]
    return np.asarray(value) if outer.lower().endswith("array") else value
