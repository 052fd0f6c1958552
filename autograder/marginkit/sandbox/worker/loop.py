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

from marginkit.sandbox import lent, protocol
from marginkit.sandbox.channel import Channel
from marginkit.sandbox.plan import Plan
from marginkit.sandbox.worker.calls import perform, perform_beside
from marginkit.sandbox.worker.loader import Loader
from marginkit.sandbox.worker.patches import Patcher
from marginkit.sandbox.worker.prints import Prints
from marginkit.sandbox.worker.probe import probe

BATCH_SECONDS = 0.1  # a batch is cut short after this, to stay well inside its limit
MAX_REMEMBERED, MAX_REMEMBERED_BYTES = 500, 10_000  # answers of stand-ins, and the size of each


class Interrupted(BaseException):
    """The grader's time limit ran out."""


class Worker:
    def __init__(self, channel: Channel, repairs: list[str]) -> None:
        self.channel = channel
        self.repairs = repairs
        self.prints = Prints()
        self.loader: Loader | None = None
        self.patcher: Patcher | None = None
        self.pid = os.getpid()
        self._pipe_lock = threading.RLock()  # a student's threads may all call a stand-in
        # A loop often asks a stand-in the same again. These last for one request of the grader's.
        self._stand_in_answers: dict[bytes, bytes] = {}

    def serve(self, greeting: protocol.Greeting) -> NoReturn:
        if hasattr(signal, "SIGUSR1"):
            signal.signal(signal.SIGUSR1, _interrupt)
        try:
            self._send(greeting)
            self._answer_requests()
        finally:
            os._exit(0)

    def _answer_requests(self) -> tuple[bytes, protocol.Message]:
        """Answer until a callback's result arrives. Calls nest, as a callback may call us again."""
        while True:
            content = self.channel.receive()
            match message := self._decode(content):
                case protocol.Load(plan):
                    self._load(Plan(**plan))
                case protocol.Probe():
                    self._send(probe(message))
                case protocol.Call() | protocol.Beside():
                    self._call([message])
                case protocol.Batch(calls):
                    self._call(map(self._decode, calls))
                case _:
                    return content, message

    def _decode(self, content: bytes) -> protocol.Message:
        records = self.loader.records if self.loader else {}
        return protocol.decode(content, records, lambda number: partial(self._handle, number))

    def _load(self, plan: Plan) -> None:
        if self.loader:
            self.loader.unload()
        sys.stdin = io.StringIO()
        sys.stdout, sys.stderr = self.prints.as_text_stream(), self.prints.as_text_stream()
        # Code that wrongly draws on other randomness than it was given still gets one grade.
        random.seed(0)
        np.random.seed(0)
        vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits  # default_rng()
        self.loader = Loader(plan, self._call_back, self._announce)
        self.loader.load()
        self.patcher = None
        self._stand_in_answers.clear()
        self._send(protocol.Loaded(self.loader.notes))

    def _announce(self, step: str, is_import: bool) -> None:
        self._send(protocol.Loading(step, is_import))

    def _call(self, calls: Iterable[protocol.Message]) -> None:
        assert self.loader
        self.prints.clear()
        self._stand_in_answers.clear()
        outcomes, deadline = [], time.thread_time() + BATCH_SECONDS
        for call in calls:
            outcomes.append(self._perform(self.loader, call))
            # Reading the clock also makes the kernel's count exact before the grader reads it.
            has_failed = isinstance(call, protocol.Call) and not protocol.has_returned(outcomes[-1])
            if time.thread_time() > deadline or has_failed:
                break
        has_threads = threading.active_count() > 1
        self._send(protocol.Replies(outcomes, self.prints.text, self.repairs, has_threads))

    def _perform(self, loader: Loader, request: protocol.Message) -> bytes:
        if isinstance(request, protocol.Call):
            return perform(loader, request)
        if isinstance(request, protocol.Beside):
            return perform_beside(loader, request)
        assert isinstance(request, protocol.Patched)
        call = self._decode(request.call)
        assert isinstance(call, protocol.Call)
        self.patcher = self.patcher or Patcher(loader)
        return self.patcher.perform(request, call)

    def _handle(self, number: int, *args: Any, **kwargs: Any) -> Any:
        return self._call_back(number, args, kwargs)

    def _call_back(self, target: str | int, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Call a stand-in by its name, or a function that came as an argument by its number."""
        request = protocol.encode(protocol.Callback(target, list(args), kwargs))
        if known := self._stand_in_answers.get(request):
            answer = self._decode(known)
        else:
            with self._pipe_lock:
                self._send_encoded(request)
                content, answer = self._answer_requests()
            is_small = len(request) + len(content) < MAX_REMEMBERED_BYTES
            if (
                isinstance(target, str)
                and is_small
                and len(self._stand_in_answers) < MAX_REMEMBERED
            ):
                self._stand_in_answers[request] = content
        if isinstance(answer, protocol.CallbackError):
            raise ValueError(answer.text)
        assert isinstance(answer, protocol.CallbackResult)
        lent.advance([*args, *kwargs.values()], answer.states)
        return answer.value

    def _send(self, message: protocol.Message) -> None:
        self._send_encoded(protocol.encode(message))

    def _send_encoded(self, content: bytes) -> None:
        if os.getpid() != self.pid:  # where forking is possible, only the parent speaks
            os._exit(0)
        self.channel.send(content)


def _interrupt(*_: object) -> NoReturn:
    raise Interrupted
