"""A process's own set-up for grading, and pools of such processes."""

import atexit
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from marginkit.assignment.layout import Assignment, open_assignment
from marginkit.checking.results import CodeResult
from marginkit.intake.work import Work
from marginkit.sandbox.launcher import open_launcher
from marginkit.sandbox.policy import Policy

Job = Callable[[Work, list[str] | None], CodeResult]  # grades those tasks, or all


class Station:
    def __init__(self, assignment: Assignment, policy: Policy, public_only: bool = False) -> None:
        self._launcher = open_launcher(policy)
        try:
            # Imported only now, so that it overlaps with the launcher's own imports.
            from marginkit.checking.bench import Bench

            self.bench = Bench(assignment, self._launcher, public_only)
        except BaseException:
            self._launcher.close()
            raise

    def grade(
        self, work: Work, tasks: list[str] | None = None, prefer: str | None = None
    ) -> CodeResult:
        from marginkit.checking.grader import grade

        return grade(self.bench, work, tasks, prefer)

    def open_hidden_checks(self) -> None:
        """Go on from the public checks to all of them, with the same warm launcher."""
        self.bench.close()
        self.bench = type(self.bench)(self.bench.assignment, self._launcher)

    def close(self) -> None:
        self.bench.close()
        self._launcher.close()


@contextmanager
def open_pool(assignment: Assignment, policy: Policy, jobs: int) -> Iterator[tuple[Executor, Job]]:
    # Spawned, since forking a process that has threads, as a progress bar does, can deadlock.
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _end_with_parent)
    try:
        yield pool, partial(_grade_in_pool, assignment.root, policy)
    except BaseException:
        for child in set(multiprocessing.active_children()) - others:
            child.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    def wait_and_exit() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threading.Thread(target=wait_and_exit, daemon=True).start()


@cache
def _station(root: Path, policy: Policy) -> Station:
    station = Station(open_assignment(root), policy)
    atexit.register(station.close)
    return station


def _grade_in_pool(root: Path, policy: Policy, work: Work, tasks: list[str] | None) -> CodeResult:
    return _station(root, policy).grade(work, tasks)
