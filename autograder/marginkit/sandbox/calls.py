"""One call to a loaded function, with its outcome as plain data."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from marginkit.sandbox import wire
from marginkit.sandbox.libraries import Forbidden
from marginkit.sandbox.loader import Loader, Unwritten, describe


def perform(
    loader: Loader, name: str, args: list[Any], kwargs: dict[str, Any], lenient: bool
) -> tuple[Any, ...]:
    """The reply that `faults.result_of` reads."""
    try:
        function = loader.function(name)
        if lenient:
            args, kwargs = _conform(function, args, kwargs, loader.records), {}
        before = list(map(_snapshot, args))
        value = function(*args, **kwargs)
        if value is NotImplemented or value is NotImplementedError:
            raise NotImplementedError
        for index, snapshot in enumerate(before):
            if snapshot != _snapshot(args[index]):
                return "changed", index
        return "value", wire.encode(value), wire.rng_states(args)
    except BaseException as error:
        return "error", *_explain(loader, error, name)


def _explain(loader: Loader, error: BaseException, name: str) -> tuple[str, str, str]:
    """The kind of error, its text, and a traceback of the student's own lines."""
    frames = loader.own_frames(error)
    traceback = "\n".join(
        f"{loader.place(frame.filename, frame.lineno)}, in {frame.name}\n  {frame.line}"
        for frame in frames[-8:]
    )
    match error:
        case Forbidden():
            return "forbidden", str(error), traceback
        case MemoryError():
            kind = "memory"
        case SystemExit():
            kind = "exit"
        case Unwritten() if frames:
            kind = "raised"
        case NotImplementedError() if not frames or frames[-1].name == name:
            kind = "unfinished"
        case _:
            kind = "raised"
    return kind, describe(error), traceback


def _snapshot(argument: Any) -> object:
    """Something to compare, to see whether an argument was changed."""
    if type(argument) is np.ndarray:
        return argument.shape, argument.tobytes()
    return wire.encode(argument) if isinstance(argument, list | tuple | dict) else None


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
