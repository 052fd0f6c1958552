"""One call with some of the student's definitions replaced, to try an edit or to trace values."""

import marshal
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from types import FrameType
from typing import Any

import numpy as np

from marginkit.sandbox import protocol, wire
from marginkit.sandbox.protocol import Call, FaultKind, Patch, Patched, Raised
from marginkit.sandbox.worker.calls import perform
from marginkit.sandbox.worker.loader import Loader, describe
from marginkit.sandbox.worker.notes import Notes

WORTH_REMEMBERING_SECONDS = 0.0002
MAX_REMEMBERED = 2000
_WRITING = os.O_WRONLY | os.O_RDWR
_REFUSED_EVENTS = ("os.", "shutil.", "subprocess.", "socket.", "ctypes.", "winreg.")
_HARMLESS_EVENTS = ("os.listdir", "os.scandir", "ctypes.dlopen", "ctypes.dlsym")


class TooManyLines(BaseException):
    """An edit made a loop endless."""


class Patcher:
    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._namespaces = {path: loader.namespace(path) for path in loader.plan.modules}
        self._tasks = [
            (namespace, name, namespace[name])
            for namespace in self._namespaces.values()
            for name in loader.plan.homes
            if callable(namespace.get(name))
        ]
        self._answers: dict[bytes, bytes] = {}
        self._is_slow: dict[str, bool] = {}

    def perform(self, request: Patched, call: Call) -> bytes:
        notes = Notes(call.args)
        with ExitStack() as undo:
            try:
                if request.is_trace:
                    self._give(undo, protocol.NOTE, notes.take)
                else:
                    self._give(undo, "np", np)  # many edits call on it
                    self._remember_other_tasks(undo, call.function)
                    undo.enter_context(_guard().refusing())
                    undo.enter_context(_line_limit(request.max_lines, self._namespaces))
                for patch in map(Patch._make, request.patches):
                    self._apply(undo, patch)
                outcome = perform(self._loader, call)
            except BaseException as error:
                outcome = protocol.encode(Raised(FaultKind.RAISED, describe(error), "", []))
        if request.is_trace:
            return protocol.encode(protocol.Traced(outcome, notes.as_data()))
        return outcome

    def _give(self, undo: ExitStack, name: str, value: object) -> None:
        for namespace in self._namespaces.values():
            if name not in namespace:
                namespace[name] = value
                undo.callback(namespace.pop, name, None)

    def _apply(self, undo: ExitStack, patch: Patch) -> None:
        namespace = self._namespaces[patch.path]
        old = namespace[patch.name]
        undo.callback(namespace.__setitem__, patch.name, old)
        exec(marshal.loads(patch.code), namespace)
        self._rebind(undo, patch.name, old, namespace[patch.name])

    def _rebind(self, undo: ExitStack, name: str, old: object, new: object) -> None:
        """Other modules may have imported it, and a function may have a second name."""
        for namespace in self._namespaces.values():
            for key in [k for k, v in namespace.items() if v is old]:
                if key == name or callable(old):
                    undo.callback(namespace.__setitem__, key, old)
                    namespace[key] = new

    def _remember_other_tasks(self, undo: ExitStack, function: str) -> None:
        """Most edits leave a slow helper's arguments as they were, so it need not run again."""
        for namespace, name, old in self._tasks:
            if name != function and self._is_slow.get(name, True):
                undo.callback(namespace.__setitem__, name, old)
                namespace[name] = partial(self._remembered, name, old)

    def _remembered(self, name: str, run: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        functions: list[Callable[..., Any]] = []
        given = [*args, *kwargs.values()]
        if not self._is_slow.get(name, True) or not all(map(_is_data, given)):
            return run(*args, **kwargs)
        key = wire.encode([name, args, kwargs], functions)
        if key in self._answers:
            return wire.decode(self._answers[key], self._loader.records)
        started = time.perf_counter()
        value = run(*args, **kwargs)
        self._is_slow.setdefault(name, time.perf_counter() - started > WORTH_REMEMBERING_SECONDS)
        if _is_data(value) and len(self._answers) < MAX_REMEMBERED and len(key) < 20_000:
            self._answers[key] = wire.encode(value)
        return value


def _is_data(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_data, value))
    return isinstance(value, np.ndarray | np.number | int | float)


@contextmanager
def _line_limit(limit: int, own_files: dict[str, Any]) -> Iterator[None]:
    """Counting lines ends an endless loop at once, and at the same point on every machine."""
    left = limit

    def count(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal left
        left -= 1
        if left < 0:
            raise TooManyLines
        return count

    if limit:
        sys.settrace(lambda frame, *_: count if frame.f_code.co_filename in own_files else None)
    try:
        yield
    finally:
        sys.settrace(None)


class _Guard:
    """A student's own machine has no sandbox, and our edit of their code must not harm a file."""

    def __init__(self) -> None:
        self._is_on = False
        sys.addaudithook(self._audit)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if not self._is_on or event in _HARMLESS_EVENTS:
            return
        if event.startswith(_REFUSED_EVENTS) or (event == "open" and args[2] & _WRITING):
            raise PermissionError(f"edited code may not use {event}")

    @contextmanager
    def refusing(self) -> Iterator[None]:
        was_on, self._is_on = self._is_on, True
        try:
            yield
        finally:
            self._is_on = was_on


@cache
def _guard() -> _Guard:
    """One for the process, since an audit hook cannot be removed."""
    return _Guard()
