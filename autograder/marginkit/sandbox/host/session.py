"""Calling a program's functions as if they were local, while its workers come and go."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from marginkit.program.reader import Program
from marginkit.sandbox import lent, protocol, wire
from marginkit.sandbox.channel import Oversized
from marginkit.sandbox.host import faults
from marginkit.sandbox.host.budget import TimeBudget
from marginkit.sandbox.host.connection import (
    DiskFull,
    OutOfMemory,
    OutOfTime,
    Stopwatch,
    WorkerConnection,
)
from marginkit.sandbox.host.faults import CallFailed
from marginkit.sandbox.host.launcher import Launcher
from marginkit.sandbox.plan import MAX_FAULTY_STEPS, Plan
from marginkit.sandbox.protocol import FaultKind

IMPORT_SECONDS = 20
LOAD_SECONDS = 30  # for one whole load, and for all the loads that fail
MAX_NOTES = 20
_BROKEN_CONNECTION = (EOFError, OutOfTime, OutOfMemory, DiskFull, Oversized, wire.Malformed)

StandIn = Callable[[Sequence[Any], Mapping[str, Any]], Any]
Handles = list[Callable[..., Any]]  # the functions among a call's arguments


def plan_for(program: Program) -> Plan:
    homes = {
        name: found.path if program.is_written(name) else ""
        for name, found in program.functions.items()
    }
    return Plan(
        modules=dict(program.modules),
        import_names=program.import_names,
        homes=homes,
        libraries=program.libraries,
        provided=program.sources.provided,
        data_files=program.data_files,
    )


class Session:
    """A fault raises CallFailed and ends the worker. The next call starts a fresh one."""

    def __init__(
        self,
        launcher: Launcher,
        program: Program,
        records: Mapping[str, Any],
        step_seconds: float,
        budget: TimeBudget | None = None,
        max_reply_mb: int = 8,
    ) -> None:
        """`step_seconds` limits each top-level statement while the program loads."""
        self.program = program
        self.budget = budget or TimeBudget()
        self.protections: list[str] = []
        self.notes: list[str] = []
        self.prints = ""  # of the last call
        self.seconds_spent = 0.0  # in all calls
        self.has_threads = False  # left running by a call
        self.stand_ins_called: set[str] = set()
        self._launcher, self._records = launcher, records
        self._step_seconds, self._max_reply_mb = step_seconds, max_reply_mb
        self._last_cpu_seconds = 0.0
        self._stand_ins: Mapping[str, StandIn] = {}
        self._skipped_steps: list[str] = []
        self._seconds_in_failed_loads = 0.0
        self._worker: WorkerConnection | None = None
        self._is_loaded = False

    def start(self) -> WorkerConnection:
        if not self._worker:
            self._worker = WorkerConnection(self._launcher)
            self.protections = self._worker.protections
        return self._worker

    def close(self, wait: bool = False) -> int:
        """End the worker, if there is one. If told to wait, this gives its exit code."""
        worker, self._worker = self._worker, None
        self._is_loaded = self.has_threads = False
        return worker.close(wait) if worker else 0

    def reload(self) -> None:
        """Run the program's modules afresh before the next call, which forgets their state."""
        self._is_loaded = False

    def use_stand_ins(self, stand_ins: Mapping[str, StandIn]) -> None:
        if stand_ins.keys() != self._stand_ins.keys():
            self.reload()
        self._stand_ins = stand_ins
        self.stand_ins_called = set()

    def call(
        self,
        function: str,
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        seconds: float,
        lenient: bool = False,
    ) -> Any:
        handles: Handles = []
        call = protocol.Call(function, list(args), dict(kwargs), lenient)
        outcomes = self._exchange(function, protocol.encode(call, handles), seconds, handles)
        return self.unpack(function, args, outcomes[0])

    def timed(self, function: str, args: Sequence[Any], seconds: float) -> tuple[Any, float]:
        """The result, and the CPU time that it took."""
        result = self.call(function, args, {}, seconds)
        return result, self._last_cpu_seconds

    def run_beside(self, request: protocol.Beside, seconds: float) -> Any:
        outcomes = self._exchange(request.function, protocol.encode(request), seconds, [])
        return self.unpack(request.function, request.args, outcomes[0])

    def call_many(
        self, function: str, calls: list[bytes], seconds: float, handles: Handles | None = None
    ) -> list[bytes]:
        """Outcomes for `unpack`, of as many of the calls as the worker gets through quickly."""
        batch = protocol.encode(protocol.Batch(calls))
        return self._exchange(function, batch, seconds, handles or [])[: len(calls)]

    def read(self, outcome: bytes) -> protocol.Message:
        return protocol.decode(outcome, self._records)

    def unpack(self, function: str, args: Sequence[Any], outcome: bytes) -> Any:
        definition = self.program.functions.get(function)
        parameters = definition.parameters if definition else []
        try:
            return faults.result_of(outcome, function, parameters, args, self._records)
        except CallFailed as fault:
            if fault.status == "crashed":
                self.close()
            raise

    def _exchange(
        self, function: str, request: bytes, seconds: float, handles: Handles
    ) -> list[bytes]:
        self.prints = ""
        if self.budget.is_used_up:
            raise CallFailed(FaultKind.TIMEOUT, f"The submission's time ran out during {function}.")
        worker = self._loaded_worker(function)
        with worker.limited(seconds) as watch:
            try:
                worker.send(request)
                replies = self._next_message(worker, watch, handles)
                if not isinstance(replies, protocol.Replies):
                    raise wire.Malformed
                if set(map(type, replies.outcomes)) != {bytes}:
                    raise wire.Malformed
                self._last_cpu_seconds = worker.cpu_used(watch)
                worker.enforce_limits(has_replied=True)
            except _BROKEN_CONNECTION as fault:
                raise self._abandon(worker, function, fault, seconds) from None
            finally:
                self.seconds_spent += watch.taken
                self.budget.charge(watch.taken)
        self.prints = faults.safe_text(replies.prints)
        self._add_notes(replies.notes)
        self.has_threads = replies.has_threads
        return replies.outcomes

    def _loaded_worker(self, function: str) -> WorkerConnection:
        while not self._is_loaded:
            too_many_faults = len(self._skipped_steps) > MAX_FAULTY_STEPS
            if too_many_faults or self._seconds_in_failed_loads > LOAD_SECONDS:
                steps = "; ".join(self._skipped_steps)
                message = f"{function} could not be loaded, because of {steps}."
                raise CallFailed(FaultKind.CRASHED, message)
            self._load(self.start())
        return self.start()

    def _load(self, worker: WorkerConnection) -> None:
        """If a step hangs or crashes, the worker is ended, and the next load skips that step."""
        plan = plan_for(self.program)
        plan.stand_ins, plan.skipped = list(self._stand_ins), self._skipped_steps
        step, seconds = "loading", float(IMPORT_SECONDS)
        try:
            with worker.limited(LOAD_SECONDS) as whole:
                worker.send(protocol.encode(protocol.Load(vars(plan))))
                while not self._is_loaded:
                    with worker.limited(seconds) as watch:
                        message = self._next_message(worker, watch, [])
                    worker.enforce_limits()
                    match message:
                        case protocol.Loading(name, is_import):
                            step = faults.safe_text(name[:200])
                            seconds = IMPORT_SECONDS if is_import else self._step_seconds
                        case protocol.Loaded(notes):
                            self._add_notes(notes)
                            self._is_loaded = True
                        case _:
                            raise wire.Malformed
        except _BROKEN_CONNECTION:
            self._skipped_steps.append(step)
            self._seconds_in_failed_loads += whole.taken
            self.close(wait=True)
        self.budget.charge(whole.taken)

    def _next_message(
        self, worker: WorkerConnection, watch: Stopwatch, handles: Handles
    ) -> protocol.Message:
        """The next message that is not a callback. Callbacks are served on the way."""
        while True:
            message = worker.receive(self._records, self._max_reply_mb * 2**20)
            if not isinstance(message, protocol.Callback):
                return message
            wire.refuse_bombs([message.args, message.kwargs])
            started = time.perf_counter()
            answer = self._serve(message, handles)
            watch.in_callbacks += time.perf_counter() - started
            if self._worker is not worker:
                raise EOFError  # the callback called the worker again, and it died
            worker.send(protocol.encode(answer))
            worker.enforce_limits()

    def _serve(self, callback: protocol.Callback, handles: Handles) -> protocol.Request:
        target, args, kwargs = callback
        try:
            if isinstance(target, str):
                stand_in = self._stand_ins[target]
                self.stand_ins_called.add(target)
                value = stand_in(args, kwargs)
            else:
                value = handles[target](*args, **kwargs)
        except Exception as error:  # the student chose the arguments, so the error is theirs
            return protocol.CallbackError(str(error))
        return protocol.CallbackResult(value, lent.states([*args, *kwargs.values()]))

    def _abandon(
        self, worker: WorkerConnection, function: str, fault: Exception, seconds: float
    ) -> CallFailed:
        stopped = None
        if isinstance(fault, OutOfTime):
            stopped, prints = worker.interrupt(self._records)
            self.prints = faults.safe_text(prints)
        code = self.close(wait=True)
        match fault:
            case OutOfTime():
                message = f"{function} did not finish within {seconds:.3g} s, and was stopped."
                return CallFailed(FaultKind.TIMEOUT, message, stopped)
            case OutOfMemory():
                return CallFailed(FaultKind.MEMORY, f"{function} {faults.TOO_MUCH_MEMORY}")
            case DiskFull():
                limit = self._launcher.policy.disk_mb
                message = f"{function} wrote too many files, or over {limit} MB."
                return CallFailed(FaultKind.CRASHED, message)
            case Oversized():
                message = f"{function} returned more than {self._max_reply_mb} MB of data."
                return CallFailed(FaultKind.CRASHED, message)
            case wire.Malformed():
                return faults.garbled(function)
        return faults.from_exit(function, code)

    def _add_notes(self, notes: list[str]) -> None:
        for note in map(faults.safe_text, notes[:MAX_NOTES]):
            if note not in self.notes and len(self.notes) < MAX_NOTES:
                self.notes.append(note)
