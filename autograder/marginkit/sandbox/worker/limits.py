"""Limits on a worker's memory and files, which every worker on Linux has, confined or not."""

import resource
from contextlib import suppress
from pathlib import Path

from marginkit.sandbox.policy import Policy

MAX_OPEN_FILES = 64


def limit_resources(policy: Policy) -> None:
    pages = int(Path("/proc/self/statm").read_bytes().split()[0])
    with suppress(OSError):  # if the machine runs out of memory, the worker goes first
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")
    limits = {
        resource.RLIMIT_AS: pages * resource.getpagesize() + policy.memory_mb * 2**20,
        resource.RLIMIT_FSIZE: policy.disk_mb * 2**20,
        resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, limit in limits.items():
        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(kind, (limit, limit))
