"""Grading many submissions: in this process, in a pool of processes, or on a cluster."""

import hashlib
import importlib.metadata
import itertools
import os
import sys
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import closing
from pathlib import Path

from marginkit.assignment.layout import ENGINE, Assignment
from marginkit.checking import stations
from marginkit.checking.results import CodeResult
from marginkit.errors import UserError
from marginkit.intake.work import Work
from marginkit.sandbox.policy import Confinement, policy_for

GRADING_LIBRARIES = ("numpy", "scipy", "scikit-learn", "pytest")


def grade_all(
    assignment: Assignment,
    works: Iterable[tuple[str, Work]],
    *,
    jobs: int | None = None,
    confinement: Confinement = "required",
    private: Sequence[Path] = (),
    scheduler: str | None = None,
) -> Generator[tuple[str, CodeResult], None, None]:
    """Yield results as they finish. Only a few submissions are in memory at a time."""
    works = iter(works)
    first = list(itertools.islice(works, jobs or _cores()))
    if not first:
        return
    works = itertools.chain(first, works)
    policy = policy_for(assignment, confinement, private)
    if scheduler:
        from marginkit.checking.cluster import open_cluster

        with open_cluster(scheduler, assignment, confinement) as (executor, job, slots):
            yield from _run(executor, job, works, 2 * slots)
    elif len(first) == 1:
        with closing(stations.Station(assignment, policy)) as station:
            yield from ((name, station.grade(work)) for name, work in works)
    else:
        with stations.open_pool(assignment, policy, len(first)) as (executor, job):
            yield from _run(executor, job, works, 2 * len(first))


def _run(
    executor: Executor, job: stations.Job, works: Iterator[tuple[str, Work]], ahead: int
) -> Iterator[tuple[str, CodeResult]]:
    running: dict[Future[CodeResult], str] = {}
    while True:
        for name, work in itertools.islice(works, ahead - len(running)):
            running[executor.submit(job, work)] = name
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


def grading_files(assignment: Assignment) -> dict[str, bytes]:
    """The assignment's files that a code result can depend on, by their path within it."""
    folders = [assignment.autograder / name for name in ("checks", "mistakes")]
    paths = [path for folder in folders for path in folder.rglob("*")]
    return {
        path.relative_to(assignment.root).as_posix(): path.read_bytes()
        for path in sorted([*paths, *assignment.solutions.rglob("*.py")])
        if path.is_file() and "__pycache__" not in path.parts
    }


def fingerprint(assignment: Assignment) -> str:
    """Changes whenever the same submission could get a different code result."""
    steps = [ENGINE / step for step in ("intake", "sandbox", "checking")]
    parts = [
        assignment.manifest.model_dump_json(include={"code", "limits", "tasks"}),
        sys.version_info[:2],
        [importlib.metadata.version(name) for name in GRADING_LIBRARIES],
        grading_files(assignment),
        [path.read_bytes() for step in steps for path in sorted(step.glob("*.py"))],
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()
