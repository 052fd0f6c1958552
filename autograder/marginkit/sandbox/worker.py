"""The student's side of the pipe: load a program, and answer calls to its functions."""

import io
import os
import random
import signal
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NoReturn

import numpy as np

from marginkit.sandbox import wire
from marginkit.sandbox.calls import perform
from marginkit.sandbox.channel import Channel
from marginkit.sandbox.loader import Loader, Plan

MAX_PRINTED_CHARS = 2000
BATCH_SECONDS = 0.1  # a batch is cut short after this, to stay well inside its limit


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
            match message := self._decode(self.channel.receive()):
                case ["load", plan]:
                    self._load(Plan(**plan))
                case ["call", *_]:
                    self._call([message])
                case ["batch", requests]:
                    self._call(map(self._decode, requests))
                case _:
                    return list(message)

    def _decode(self, message: bytes) -> Any:
        records = self.loader.records if self.loader else {}
        return wire.decode(message, records, lambda number: partial(self._handle, number))

    def _load(self, plan: Plan) -> None:
        if self.loader:
            self.loader.unload()
        # Code that wrongly draws on other randomness than it was given still gets one grade.
        random.seed(0)
        np.random.seed(0)
        vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits  # default_rng()
        self.loader = Loader(plan, self._call_back, lambda *step: self._send(["step", *step]))
        self.loader.load()
        self._send(["loaded", self.loader.notes])

    def _call(self, requests: Iterable[Sequence[Any]]) -> None:
        assert self.loader
        self.prints.text = ""
        replies, deadline = [], time.thread_time() + BATCH_SECONDS
        for _, name, args, kwargs, lenient in requests:
            replies.append(perform(self.loader, name, args, kwargs, lenient))
            # Reading the clock also makes the kernel's count exact before the grader reads it.
            if time.thread_time() > deadline or replies[-1][0] != "value":
                break
        has_threads = threading.active_count() > 1
        self._send(["replies", replies, self.prints.text, self.repairs, has_threads])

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
