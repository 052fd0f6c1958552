"""A submission's functions for use outside the checks, as in the report."""

import dataclasses
import functools
import inspect
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from marginkit.assignment.layout import Assignment
from marginkit.checking.callers import Caller
from marginkit.errors import UserError
from marginkit.grading.start import record_classes
from marginkit.intake.files import SubmissionFiles
from marginkit.program.reader import Unreadable, read_program
from marginkit.program.statements import Extent
from marginkit.sandbox.host.faults import CallFailed
from marginkit.sandbox.host.launcher import Launcher, Process, open_launcher
from marginkit.sandbox.host.policies import policy_for
from marginkit.sandbox.host.session import Session
from marginkit.sandbox.policy import Confinement
from marginkit.sandbox.protocol import Beside

__all__ = ["CallFailed", "open_functions"]

# Experiments are far larger than checks.
CALL_SECONDS = 300
TOTAL_SECONDS = 1200
MEMORY_MB = 4096
REPLY_MB = 256
MAX_WORKERS = min(os.cpu_count() or 1, 4)  # where there is no fork, each takes seconds to start


@contextmanager
def open_functions(
    assignment: Assignment, work: SubmissionFiles, *, confinement: Confinement = "required"
) -> Iterator["PooledFunctions"]:
    try:
        program = read_program(work, assignment, extent=Extent.SET_UP)
    except Unreadable as reason:
        raise UserError(str(reason)) from None
    manifest = assignment.manifest
    policy = dataclasses.replace(policy_for(assignment, confinement), memory_mb=MEMORY_MB)
    with closing(_SharedLauncher(open_launcher(policy))) as launcher:
        records, seconds = record_classes(assignment), manifest.limits.call_seconds
        if assignment.has_report:
            assignment.entry_point("report")  # imported now, while the launcher warms up

        def new_caller() -> Caller:
            session = Session(launcher, program, records, seconds, max_reply_mb=REPLY_MB)
            session.start()
            return Caller(session, CALL_SECONDS, TOTAL_SECONDS)

        yield PooledFunctions(new_caller)


class PooledFunctions:
    """Like a Caller, for several threads. Calls that overlap run in workers of their own."""

    def __init__(self, new_caller: Callable[[], Caller]) -> None:
        self._new_caller = new_caller
        self._first = new_caller()  # at once, to refuse early a machine that cannot confine it
        self._idle = [self._first]
        self._in_use = threading.local()
        self._room = threading.Semaphore(MAX_WORKERS)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        getattr(self._first, name)  # it raises if no task has this function
        return functools.partial(self._call, name)

    def run_beside(self, function: Callable[..., Any], *args: Any) -> Any:
        """function(the tasks' functions, *args), run in a worker, where small calls cost no trip.

        The source of its whole module is sent, and may import only libraries.
        """
        source = inspect.getsource(sys.modules[function.__module__])
        with self._caller() as caller:
            assert isinstance(caller.runner, Session)
            request = Beside(source, function.__name__, list(args))
            return caller.runner.run_beside(request, CALL_SECONDS)

    def _call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        with self._caller() as caller:
            return getattr(caller, name)(*args, **kwargs)

    @contextmanager
    def _caller(self) -> Iterator[Caller]:
        if caller := getattr(self._in_use, "caller", None):  # a callback, whose worker is waiting
            yield caller
            return
        with self._room:
            try:
                caller = self._idle.pop()
            except IndexError:
                caller = self._new_caller()
            self._in_use.caller = caller
            try:
                yield caller
            finally:
                self._in_use.caller = None
                self._idle.append(caller)


class _SharedLauncher:
    """Serves one thread at a time. Closing it ends every worker, even one that is in a call."""

    def __init__(self, launcher: Launcher) -> None:
        self.policy = launcher.policy
        self._launcher, self._lock = launcher, threading.RLock()
        self._started: list[Process] = []
        self._is_closed = False

    def start(self) -> Process:
        with self._lock:
            if self._is_closed:
                raise UserError("The submission's functions have been closed.")
            process = self._launcher.start()
            self._started.append(process)
            end_once = functools.cache(functools.partial(process.end, True))

            def end(wait: bool) -> int:
                with self._lock:
                    return end_once()

            process.end = end
            return process

    def close(self) -> None:
        with self._lock, closing(self._launcher):
            self._is_closed = True
            for process in self._started:
                process.end(True)
                process.connection.close()
