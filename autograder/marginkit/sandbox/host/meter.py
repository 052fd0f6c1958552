"""Measuring a worker from outside, where its code cannot tamper with the reading."""

import os
import sys
import time
from pathlib import Path

MAX_SCRATCH_ENTRIES = 1000


def cpu_seconds(pid: int) -> float:
    """The process's CPU time. Off Linux it is wall time, as only students' own machines are."""
    if sys.platform != "linux":
        return time.perf_counter()
    return time.clock_gettime((~pid << 3) | 2)  # the id that clock_getcpuclockid() gives


def queued_seconds(pid: int) -> float:
    """How long its threads have been ready to run while a busy machine had no core for them."""
    try:
        threads = Path(f"/proc/{pid}/task").iterdir()
        return sum(int((thread / "schedstat").read_bytes().split()[1]) for thread in threads) / 1e9
    except (OSError, IndexError):
        return 0.0


def unlinked_bytes(pid: int) -> int:
    """The size of the files that it has deleted and still holds open."""
    try:
        files = [path.stat() for path in Path(f"/proc/{pid}/fd").iterdir()]
    except OSError:
        return 0
    return sum({file.st_ino: file.st_size for file in files if not file.st_nlink}.values())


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
