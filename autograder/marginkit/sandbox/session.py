"""Calling a program's functions as if they were local, while its workers come and go."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from marginkit.intake.program import Program
from marginkit.sandbox import faults, wire
from marginkit.sandbox.channel import Oversized
from marginkit.sandbox.faults import CallFailed
from marginkit.sandbox.launcher import Launcher
from marginkit.sandbox.link import DiskFull, Link, OutOfTime, Stopwatch

IMPORT_SECONDS = 20
LOAD_SECONDS = 30  # for one whole load, and for all the loads that fail
MAX_FAULTY_STEPS = 5
_BROKEN_LINK = (EOFError, OutOfTime, DiskFull, Oversized, wire.Malformed)

StandIn = Callable[[Sequence[Any], Mapping[str, Any]], Any]


def plan_for(program: Program, provided: Sequence[str]) -> dict[str, Any]:
    """The fields of a loader.Plan."""
    return {
        "modules": program.modules,
        "import_names": program.import_names,
        "homes": {
            name: found.path if program.is_written(name) else ""
            for name, found in program.functions.items()
        },
        "libraries": program.libraries,
        "provided": list(provided),
        "data_files": program.data_files,
    }


def call_request(
    function: str,
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    lenient: bool,
    handles: list[Callable[..., Any]],
) -> bytes:
    return wire.encode(["call", function, list(args), dict(kwargs), lenient], handles)


class Session:
    """A fault raises CallFailed and ends the worker. The next call starts a fresh one."""

    def __init__(
        self,
        launcher: Launcher,
        program: Program,
        provided: Sequence[str],
        records: Mapping[str, Any],
        load_seconds: float,
        max_reply_mb: int = 8,
    ) -> None:
        self.program = program
        self.protections: list[str] = []
        self.notes: list[str] = []
        self.prints = ""  # of the last call
        self._cpu_seconds = 0.0  # of the last call
        self.seconds_spent = 0.0  # in all calls
        self.seconds_loading = 0.0
        self.max_seconds = math.inf  # of both together, after which every call is refused
        self.has_threads = False  # left running by a call
        self.stand_ins_called: set[str] = set()
        self._launcher, self._provided, self._records = launcher, provided, records
        self._load_seconds, self._max_reply_mb = load_seconds, max_reply_mb
        self._stand_ins: Mapping[str, StandIn] = {}
        self._skipped: list[str] = []
        self._lost_seconds = 0.0
        self._link: Link | None = None
        self._is_loaded = False

    def close(self) -> int:
        link, self._link = self._link, None
        self._is_loaded = self.has_threads = False
        return link.close() if link else 0

    def reload(self) -> None:
        """Run the program's modules afresh before the next call, which forgets their state."""
        self._is_loaded = False

    def use_stand_ins(self, stand_ins: Mapping[str, StandIn]) -> None:
        self._is_loaded &= stand_ins.keys() == self._stand_ins.keys()
        self._stand_ins = stand_ins
        self.stand_ins_called = set()

    def start(self) -> Link:
        if not self._link:
            self._link = Link(self._launcher)
            self.protections = self._link.protections
        return self._link

    def call(
        self,
        function: str,
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        seconds: float,
        lenient: bool = False,
    ) -> Any:
        """`lenient` fits the arguments to the function's signature, as a stand-in must."""
        handles: list[Callable[..., Any]] = []
        request = call_request(function, args, kwargs, lenient, handles)
        return self.unpack(function, args, self._exchange(function, request, seconds, handles)[0])

    def timed(self, function: str, args: Sequence[Any], seconds: float) -> tuple[Any, float]:
        """The result, and the CPU time that it took."""
        return self.call(function, args, {}, seconds), self._cpu_seconds

    def call_many(self, function: str, requests: list[bytes], seconds: float) -> list[Any]:
        """Replies for `unpack`, to as many of the requests as the worker gets through quickly."""
        return self._exchange(function, wire.encode(["batch", requests]), seconds, [])

    def unpack(self, function: str, args: Sequence[Any], reply: object) -> Any:
        parameters = self.program.functions[function].parameters
        try:
            return faults.result_of(reply, function, parameters, args, self._records)
        except CallFailed as fault:
            if fault.status == "crashed":
                self.close()
            raise

    def _exchange(
        self, function: str, request: bytes, seconds: float, handles: list[Callable[..., Any]]
    ) -> list[Any]:
        self.prints = ""
        if self.seconds_spent + self.seconds_loading > self.max_seconds:
            raise CallFailed("timeout", f"The submission's time ran out during {function}.")
        link = self._loaded(function)
        with link.limited(seconds) as watch:
            try:
                link.send(request)
                match self._next_message(link, watch, handles):
                    case ["replies", [_, *_] as replies, prints, notes, has_threads]:
                        self._cpu_seconds = link.cpu_used(watch)
                        link.enforce_limits(has_replied=True)
                    case _:
                        raise wire.Malformed
            except _BROKEN_LINK as fault:
                raise self._abandon(link, function, fault, seconds) from None
            finally:
                self.seconds_spent += watch.taken
        self.prints = faults.safe_text(prints)
        self._note(notes)
        self.has_threads = has_threads is not False
        return list(replies)

    def _loaded(self, function: str) -> Link:
        while not self._is_loaded:
            if len(self._skipped) > MAX_FAULTY_STEPS or self._lost_seconds > LOAD_SECONDS:
                steps = "; ".join(self._skipped)
                raise CallFailed("crashed", f"{function} could not be loaded, because of {steps}.")
            self._load(self.start())
        return self.start()

    def _load(self, link: Link) -> None:
        plan = plan_for(self.program, self._provided)
        plan |= {"stand_ins": list(self._stand_ins), "skipped": self._skipped}
        step, seconds = "loading", float(IMPORT_SECONDS)
        try:
            with link.limited(LOAD_SECONDS) as whole:
                link.send(wire.encode(["load", plan]))
                while not self._is_loaded:
                    with link.limited(seconds) as watch:
                        message = self._next_message(link, watch, [])
                    link.enforce_limits()
                    match message:
                        case ["step", str(name), bool(is_import)]:
                            step = faults.safe_text(name[:200])
                            seconds = IMPORT_SECONDS if is_import else self._load_seconds
                        case ["loaded", notes]:
                            self._note(notes)
                            self._is_loaded = True
                        case _:
                            raise wire.Malformed
        except _BROKEN_LINK:
            self._skipped.append(step)
            self._lost_seconds += whole.taken
            self.close()
        self.seconds_loading += whole.taken

    def _next_message(self, link: Link, watch: Stopwatch, handles: list[Callable[..., Any]]) -> Any:
        """The next message that is not a callback. Callbacks are served on the way."""
        while True:
            match message := link.receive(self._records, self._max_reply_mb * 2**20):
                case ["callback", str() | int() as target, list(args), dict(kwargs)]:
                    wire.refuse_bombs([args, kwargs])
                    started = time.perf_counter()
                    answer = self._serve(target, args, kwargs, handles)
                    watch.in_callbacks += time.perf_counter() - started
                    if self._link is not link:
                        raise EOFError  # the callback called the worker again, and it died
                    link.send(wire.encode(answer))
                    link.enforce_limits()
                case _:
                    return message

    def _serve(
        self, target: str | int, args: list[Any], kwargs: dict[str, Any], handles: list[Any]
    ) -> tuple[str, Any, list[Any]]:
        try:
            if isinstance(target, str):
                stand_in = self._stand_ins[target]
                self.stand_ins_called.add(target)
                value = stand_in(args, kwargs)
            else:
                value = handles[target](*args, **kwargs)
        except Exception as error:  # the student chose the arguments, so the error is theirs
            return "error", str(error), []
        return "result", value, wire.rng_states([*args, *kwargs.values()])

    def _abandon(self, link: Link, function: str, fault: Exception, seconds: float) -> CallFailed:
        traceback = ""
        if isinstance(fault, OutOfTime):
            match link.interrupt(self._records):
                case ["replies", [["error", _, _, where]], prints, *_]:
                    traceback, self.prints = faults.safe_text(where), faults.safe_text(prints)
        code = self.close()
        match fault:
            case OutOfTime():
                message = f"{function} did not finish within {seconds:.3g} s, and was stopped."
                return CallFailed("timeout", message, traceback=traceback)
            case DiskFull():
                limit = f"{self._launcher.policy.disk_mb} MB"
                return CallFailed("crashed", f"{function} wrote too many files, or over {limit}.")
            case Oversized():
                limit = f"{self._max_reply_mb} MB"
                return CallFailed("crashed", f"{function} returned more than {limit} of data.")
            case wire.Malformed():
                return faults.garbled(function)
        return faults.from_exit(function, code)

    def _note(self, notes: object) -> None:
        for note in notes[:20] if isinstance(notes, list) else []:
            if faults.safe_text(note) not in self.notes and len(self.notes) < 20:
                self.notes.append(faults.safe_text(note))
