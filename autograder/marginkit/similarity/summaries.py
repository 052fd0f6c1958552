"""Reading every piece of work down to its traits. A large class is read on every core."""

import gc
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from itertools import islice

from marginkit.assignment.manifest import Manifest
from marginkit.course.pool import cores, open_processes
from marginkit.similarity.handout import Handout
from marginkit.similarity.parts import Summary
from marginkit.similarity.works import Contents, parts_of

WORKS_FOR_A_PROCESS = 150  # fewer are read sooner than a process starts
BATCH = 20


def summarise(
    works: Iterable[Contents], count: int, manifest: Manifest, handout: Handout
) -> Iterator[list[Summary]]:
    """In the order given, with only a few of the `count` works in memory at a time."""
    remaining = iter(works)
    batches = iter(lambda: list(islice(remaining, BATCH)), [])
    jobs = min(cores(), count // WORKS_FOR_A_PROCESS)
    if jobs < 2:
        for batch in batches:
            yield from _summaries(batch, manifest, handout)
        return
    with open_processes(jobs) as pool:
        running: deque[Future[list[list[Summary]]]] = deque()
        for batch in batches:
            running.append(pool.submit(_summaries, batch, manifest, handout))
            if len(running) > 2 * jobs:
                yield from running.popleft().result()
        for future in running:
            yield from future.result()


def _summaries(batch: list[Contents], manifest: Manifest, handout: Handout) -> list[list[Summary]]:
    with _without_collector():
        return [[part.summary() for part in parts_of(work, manifest, handout)] for work in batch]


@contextmanager
def _without_collector() -> Iterator[None]:
    """Parsing makes so many objects that looking for cycles would take a third of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
