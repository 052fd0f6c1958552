"""The student's side of the pipe: load a program, and answer calls to its functions."""

import inspect
import io
import os
import random
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

import numpy as np

from marginkit.sandbox import wire
from marginkit.sandbox.channel import Channel
from marginkit.sandbox.libraries import Forbidden
from marginkit.sandbox.loader import Loader, Plan, describe

MAX_PRINTED_CHARS = 2000


class Interrupted(BaseException):
    """The grader's time limit ran out."""


class Prints(io.TextIOBase):
    """Keeps the start of what a call prints, however much there is."""

    def __init__(self) -> None:
        self.text = ""

    def write(self, text: str) -> int:
        if len(self.text) < MAX_PRINTED_CHARS:
            self.text += text[: MAX_PRINTED_CHARS - len(self.text)]
        return len(text)

    def reconfigure(self, **settings: Any) -> None:
        """Scripts call this on sys.stdout to set an encoding, which does not matter here."""


class Worker:
    def __init__(self, channel: Channel, repairs: list[str]) -> None:
        self.channel = channel
        self.repairs = repairs
        self.prints = Prints()
        self.loader: Loader | None = None
        self.pid = os.getpid()
        self._pipe_lock = threading.RLock()  # a student's threads may all call a stand-in

    def serve(self, greeting: object) -> NoReturn:
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), self.prints, self.prints
        if hasattr(signal, "SIGUSR1"):
            signal.signal(signal.SIGUSR1, _interrupt)
        try:
            self._send(greeting)
            self._answer_requests()
        finally:
            os._exit(0)

    def _answer_requests(self) -> Sequence[Any]:
        """Answer until a callback's result arrives. Calls nest, as a callback may call us again."""
        while True:
            records = self.loader.records if self.loader else {}
            message = wire.decode(
                self.channel.receive(), records, lambda number: partial(self._handle, number)
            )
            match message:
                case ["load", plan]:
                    self._load(Plan(**plan))
                case ["call", name, args, kwargs, lenient]:
                    self._call(name, args, kwargs, lenient)
                case _:
                    return list(message)

    def _load(self, plan: Plan) -> None:
        if self.loader:
            self.loader.unload()
        # Code that wrongly draws from the global generators still gets one grade every time.
        random.seed(0)
        np.random.seed(0)
        self.loader = Loader(plan, self._call_back, lambda *step: self._send(["step", *step]))
        self.loader.load()
        self._send(["loaded", self.loader.notes])

    def _call(self, name: str, args: list[Any], kwargs: dict[str, Any], lenient: bool) -> None:
        assert self.loader
        self.prints.text = ""
        before = list(map(_snapshot, args))
        reply: dict[str, Any] = {}
        try:
            function = self.loader.function(name)
            if lenient:
                args, kwargs = _conform(function, args, kwargs, self.loader.records)
            value = function(*args, **kwargs)
            if value is NotImplemented or value is NotImplementedError:
                raise NotImplementedError
            reply["value"] = wire.encode(value)
            if not lenient:
                reply["changed"] = [i for i, old in enumerate(before) if old != _snapshot(args[i])]
            reply["rngs"] = wire.generators(args)
        except BaseException as error:
            reply["error"] = self._explain(error, name)
        reply |= {"prints": self.prints.text, "notes": self.repairs}
        reply["threads"] = threading.active_count() > 1
        time.thread_time()  # makes the kernel's count of our CPU time exact before it is read
        self._send(["reply", reply])

    def _explain(self, error: BaseException, name: str) -> tuple[str, str, str]:
        """The kind of error, its text, and a traceback of the student's own lines."""
        assert self.loader
        frames = self.loader.own_frames(error)
        lines = [
            f"{self.loader.place(frame.filename, frame.lineno)}, in {frame.name}\n  {frame.line}"
            for frame in frames[-8:]
        ]
        kind = "raised"
        if isinstance(error, Forbidden):
            return "forbidden", str(error), "\n".join(lines)
        if isinstance(error, MemoryError):
            kind = "memory"
        elif isinstance(error, SystemExit):
            kind = "exit"
        elif isinstance(error, NotImplementedError):
            is_own = not frames or (frames[-1].name == name and "not written" not in str(error))
            kind = "unfinished" if is_own else "raised"
        return kind, describe(error), "\n".join(lines)

    def _handle(self, number: int, *args: Any, **kwargs: Any) -> Any:
        return self._call_back(number, args, kwargs)

    def _call_back(self, target: str | int, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Call a stand-in by its name, or a function that came as an argument by its number."""
        with self._pipe_lock:
            self._send(["callback", target, list(args), kwargs])
            outcome, value, used = self._answer_requests()
        if outcome == "error":
            raise ValueError(value)
        wire.advance([*args, *kwargs.values()], used)
        return value

    def _send(self, message: object) -> None:
        if os.getpid() != self.pid:  # where forking is possible, only the parent speaks
            os._exit(0)
        self.channel.send(wire.encode(message))


def _interrupt(*_: object) -> NoReturn:
    raise Interrupted


def _snapshot(argument: Any) -> object:
    """Something to compare, to see whether an argument was changed."""
    if type(argument) is np.ndarray:
        return argument.shape, argument.tobytes()
    return wire.encode(argument) if isinstance(argument, list | tuple | dict) else None


def _conform(
    function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any], records: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """Fit a student's call to the reference: their own helper may take more, or looser, values."""
    parameters = inspect.signature(function).parameters
    given = dict(zip(parameters, args, strict=False)) | kwargs
    values = [
        _convert(given[name], parameter.annotation, records)
        for name, parameter in parameters.items()
        if name in given
    ]
    return values, {}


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
