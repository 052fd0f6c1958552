"""Measuring a worker from outside, where its code cannot tamper with the reading."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

MAX_SCRATCH_ENTRIES = 1000


class Meter(Protocol):
    tick: float  # by how many seconds the CPU time may lag behind

    def cpu_seconds(self) -> float: ...

    def queued_seconds(self) -> float | None:
        """How long its threads have been ready to run while a busy machine had no core for them.

        None if the system does not say.
        """

    def added_memory_bytes(self) -> int:
        """What it has taken since it started, unless the system itself enforces the limit."""

    def unlinked_bytes(self) -> int:
        """The size of the files that it has deleted and still holds open."""


class LinuxMeter:
    tick = 0.0

    def __init__(self, pid: int) -> None:
        self._pid = pid

    def cpu_seconds(self) -> float:
        return time.clock_gettime((~self._pid << 3) | 2)  # the id that clock_getcpuclockid() gives

    def queued_seconds(self) -> float | None:
        try:
            threads = Path(f"/proc/{self._pid}/task").iterdir()
            waits = [int((thread / "schedstat").read_bytes().split()[1]) for thread in threads]
        except (OSError, IndexError):
            return None
        return sum(waits) / 1e9

    def added_memory_bytes(self) -> int:
        return 0

    def unlinked_bytes(self) -> int:
        try:
            files = [path.stat() for path in Path(f"/proc/{self._pid}/fd").iterdir()]
        except OSError:
            return 0
        return sum({file.st_ino: file.st_size for file in files if not file.st_nlink}.values())


class PortableMeter:
    """For macOS and Windows. Once the worker has ended, the last readings stand."""

    tick = 0.0 if sys.platform == "darwin" else 1 / 64

    def __init__(self, pid: int) -> None:
        import psutil

        self._process, self._gone = psutil.Process(pid), psutil.Error
        self._cpu_seconds, self._memory = 0.0, 0
        self._memory_at_start = self._memory_bytes()

    def cpu_seconds(self) -> float:
        with suppress(self._gone):
            times = self._process.cpu_times()
            self._cpu_seconds = max(self._cpu_seconds, times.user + times.system)
        return self._cpu_seconds

    def queued_seconds(self) -> None:
        return None

    def added_memory_bytes(self) -> int:
        return self._memory_bytes() - self._memory_at_start

    def unlinked_bytes(self) -> int:
        return 0

    def _memory_bytes(self) -> int:
        with suppress(self._gone):
            self._memory = self._process.memory_info().rss
        return self._memory


def overfull(folder: Path, max_bytes: int) -> bool:
    size, entries, pending = 0, 0, [str(folder)]
    try:
        while pending:
            with os.scandir(pending.pop()) as listing:
                for entry in listing:
                    entries += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if entries > MAX_SCRATCH_ENTRIES or size >= max_bytes:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
    except FileNotFoundError:
        return False  # it is deleting as we count, and the next look will tell
    except OSError:
        return True  # it hides what it holds
    return False
