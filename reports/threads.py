"""The threads in which the report and the notebook run experiments side by side."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

THREADS = min(os.cpu_count() or 1, 4)  # each may hold a kernel matrix, so a few are enough


@contextmanager
def thread_pool(size: int = THREADS) -> Iterator[ThreadPoolExecutor]:
    """Leaving it waits for nothing, so Ctrl-C and the stop button do not wait for a slow call."""
    pool = ThreadPoolExecutor(size)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
