"""One live worker, with limits on every wait for it."""

import os
import shutil
import signal
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from marginkit.errors import MachineFault, UserError
from marginkit.sandbox import protocol
from marginkit.sandbox.channel import Channel
from marginkit.sandbox.host import meter
from marginkit.sandbox.host.launcher import Launcher

# A call may sleep or wait for this many times its CPU limit, and its callbacks may take this many.
WALL_FACTOR = 2
CALLBACK_FACTOR = 5
# Where the system does not say how long a worker waited for a core, it is not taken to have slept
# unless it used less than this share of one.
BUSY_SHARE = 0.1
_START_SECONDS = 120
_ON_LINUX = """\
  - Grade on Linux 5.13 or later, with Landlock on and libseccomp2 installed.
    WSL 2 will do, but WSL 1 and gVisor will not."""
_WAYS_TO_CONFINE = {
    "win32": """\
  - Use WSL 2. Run `wsl --install -d Ubuntu-24.04`, and then in Ubuntu:
      sudo apt update && sudo apt install -y python3-venv libseccomp2
      python3 -m venv ~/marginkit && ~/marginkit/bin/pip install /mnt/c/PATH/TO/marginkit
      ~/marginkit/bin/marginkit grade submissions.zip -o ~/grades""",
    "darwin": """\
  - Use a Linux container. Start Docker Desktop, and run this in the course's folder:
      docker run --rm -it -v "$PWD":/course -v /PATH/TO/marginkit:/source:ro \\
        -w /course python:3.12 bash
      pip install /source && marginkit grade submissions.zip -o grades""",
}


class OutOfTime(Exception):
    pass


class OutOfMemory(Exception):
    pass


class DiskFull(Exception):
    pass


@dataclass
class Stopwatch:
    limit: float
    cpu_start: float
    wall_start: float
    queued: float = 0.0
    in_callbacks: float = 0.0
    taken: float = 0.0  # at the last look


class WorkerConnection:
    def __init__(self, launcher: Launcher) -> None:
        self._process = launcher.start()
        self._meter = self._process.meter
        self._memory_bytes = launcher.policy.memory_mb * 2**20
        self._disk_bytes = launcher.policy.disk_mb * 2**20
        self._channel = Channel(self._process.connection, self.enforce_limits)
        self._watches: list[Stopwatch] = []
        self._queued = 0.0  # read only when a call is slow, which errs in the student's favour
        # The greeting is sent before any student code is loaded, so it can be believed.
        try:
            with self.limited(_START_SECONDS):
                greeting = self.receive({}, 2**16)
        except (EOFError, OutOfTime):
            code = self.close(wait=True)
            raise MachineFault(f"A worker could not start (exit code {code}).") from None
        except KeyboardInterrupt:
            self.close()
            raise
        assert isinstance(greeting, protocol.Greeting)
        self.protections, unavailable = greeting
        if launcher.policy.confinement == "required" and unavailable:
            self.close()
            raise UserError(
                f"This machine cannot confine student code ({'; '.join(unavailable)}).\n"
                f"Ways forward:\n{_WAYS_TO_CONFINE.get(sys.platform, _ON_LINUX)}\n"
                "  - Grade on Gradescope, with the autograder.zip from `marginkit release`.\n"
                "  - Pass --unconfined, which lets submissions read and change all that you can."
            )
        try:
            require_room(self._process.scratch, launcher.policy.disk_mb)
        except MachineFault:
            self.close()
            raise

    def close(self, wait: bool = False) -> int:
        """End the worker. If told to wait until it has gone, this gives its exit code."""
        code = self._process.end(wait)
        self._process.connection.close()
        return code

    def send(self, message: bytes) -> None:
        self._channel.send(message)

    def receive(self, records: Mapping[str, Any], max_bytes: int) -> protocol.Message:
        return protocol.decode(self._channel.receive(max_bytes), records)

    @contextmanager
    def limited(self, seconds: float) -> Iterator[Stopwatch]:
        watch = Stopwatch(seconds, self._meter.cpu_seconds(), time.perf_counter())
        self._watches.append(watch)
        try:
            yield watch
        finally:
            self._watches.pop()

    def cpu_used(self, watch: Stopwatch) -> float:
        used = self._meter.cpu_seconds() - watch.cpu_start
        if self._meter.tick:  # for a short call, the wall clock is the finer measure
            return min(used + self._meter.tick, _waited(watch))
        return used

    def _time_taken(self, watch: Stopwatch) -> float:
        """What counts against a budget: CPU time, or a share of the time spent asleep."""
        waited, cpu = _waited(watch), self.cpu_used(watch)
        if waited > WALL_FACTOR * cpu + 0.01:
            if (queued := self._meter.queued_seconds()) is None:
                watch.queued = cpu / BUSY_SHARE
            else:
                for running in self._watches:
                    running.queued += max(queued - self._queued, 0)  # less, once a thread has ended
                self._queued = queued
            cpu = max(cpu, (waited - watch.queued) / WALL_FACTOR)
        return max(cpu, watch.in_callbacks / CALLBACK_FACTOR)

    def enforce_limits(self, has_replied: bool = False) -> None:
        for watch in self._watches:
            watch.taken = self._time_taken(watch)
        watch = self._watches[-1]
        # A reply that is in was not late by its own fault: the grader may have been paused.
        if (self.cpu_used(watch) if has_replied else watch.taken) > watch.limit:
            raise OutOfTime
        if self._meter.added_memory_bytes() > self._memory_bytes:
            raise OutOfMemory
        room = self._disk_bytes
        if watch.taken > 0.01:  # too rare a trick, and too slow a look, for every quick call
            room -= self._meter.unlinked_bytes()
        if room <= 0 or meter.overfull(self._process.scratch, room):
            raise DiskFull

    def interrupt(self, records: Mapping[str, Any]) -> tuple[protocol.Raised | None, str]:
        """Ask a worker that is out of time for where it was, and for its prints."""
        if hasattr(signal, "SIGUSR1"):
            with suppress(Exception), self.limited(0.1):
                os.kill(self._process.pid, signal.SIGUSR1)
                match self.receive(records, 2**16):
                    case protocol.Replies([bytes(outcome)], prints):
                        if isinstance(raised := protocol.decode(outcome, {}), protocol.Raised):
                            return raised, prints
        return None, ""


def _waited(watch: Stopwatch) -> float:
    return time.perf_counter() - watch.wall_start - watch.in_callbacks


def require_room(folder: Path, disk_mb: int) -> None:
    """Code that cannot write its files would fail, and look as if it were at fault."""
    free_mb = shutil.disk_usage(folder).free // 2**20
    if free_mb < disk_mb:
        raise MachineFault(
            f"The temporary folder has {free_mb} MB free, and a submission may use {disk_mb}. "
            "Free some space, or set TMPDIR to another folder."
        )
