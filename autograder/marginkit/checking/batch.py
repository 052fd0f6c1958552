"""Grading many submissions: in this process, in a pool of processes, or on a cluster."""

import itertools
import os
import sys
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import closing
from pathlib import Path

from marginkit.assignment.layout import Assignment
from marginkit.checking import stations
from marginkit.checking.results import CodeResult
from marginkit.errors import UserError
from marginkit.intake.work import Work
from marginkit.sandbox.policy import Confinement, policy_for


def grade_all(
    assignment: Assignment,
    works: Iterable[tuple[str, Work]],
    *,
    jobs: int | None = None,
    confinement: Confinement = "required",
    private: Sequence[Path] = (),
    scheduler: str | None = None,
    tasks: Mapping[str, list[str]] | None = None,
) -> Generator[tuple[str, CodeResult], None, None]:
    """Yield results as they finish. Only a few submissions are in memory at a time.

    `tasks` can limit the grading of a named submission to some of the tasks.
    """
    tasks = tasks or {}
    works = iter(works)
    first = list(itertools.islice(works, jobs or _cores()))
    if not first:
        return
    works = itertools.chain(first, works)
    policy = policy_for(assignment, confinement, private)
    if scheduler:
        from marginkit.checking.cluster import open_cluster

        with open_cluster(scheduler, assignment, confinement) as (executor, job, slots):
            yield from _run(executor, job, works, tasks, 2 * slots)
    elif len(first) == 1:
        with closing(stations.Station(assignment, policy)) as station:
            yield from ((name, station.grade(work, tasks.get(name))) for name, work in works)
    else:
        with stations.open_pool(assignment, policy, len(first)) as (executor, job):
            yield from _run(executor, job, works, tasks, 2 * len(first))


def _run(
    executor: Executor,
    job: stations.Job,
    works: Iterator[tuple[str, Work]],
    tasks: Mapping[str, list[str]],
    ahead: int,
) -> Iterator[tuple[str, CodeResult]]:
    running: dict[Future[CodeResult], str] = {}
    while True:
        for name, work in itertools.islice(works, ahead - len(running)):
            running[executor.submit(job, work, tasks.get(name))] = name
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            try:
                result = future.result()
            except BrokenExecutor:
                raise UserError(
                    "A grading process was killed, perhaps for want of memory. Finished results "
                    "are kept: run the command again to go on, with a lower --jobs."
                ) from None
            except UserError:
                raise
            except Exception as error:
                result = CodeResult(status="grader_error", message=repr(error))
            yield running.pop(future), result


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
