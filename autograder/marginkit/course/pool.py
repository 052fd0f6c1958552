"""A pool of processes on this machine, each with a Grader of its own."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from marginkit.assignment.layout import Assignment
from marginkit.checking.results import CodeResult
from marginkit.garbage import collect_seldom
from marginkit.grading.mode import Feedback
from marginkit.grading.start import open_grader
from marginkit.intake.files import SubmissionFiles
from marginkit.sandbox.policy import Policy

if TYPE_CHECKING:
    from marginkit.grading.grader import Grader


class GradingJob(NamedTuple):
    work: SubmissionFiles
    tasks: list[str] | None  # None for all of them
    feedback: Feedback
    earlier: CodeResult | None

    def run(self, grader: "Grader") -> CodeResult:
        return grader.grade(self.work, self.tasks, feedback=self.feedback, earlier=self.earlier)


class FeedbackJob(NamedTuple):
    work: SubmissionFiles
    scored: CodeResult

    def run(self, grader: "Grader") -> CodeResult:
        return grader.add_feedback(self.work, self.scored)


Job = GradingJob | FeedbackJob


class Pool(NamedTuple):
    submit: Callable[[Job], Future[CodeResult]]
    size: int  # how many jobs it can run at once
    require_life: Callable[[], None] = lambda: None  # raises if no job could ever finish


_grader: "Grader | None" = None  # in a process of the pool


@contextmanager
def open_pool(assignment: Assignment, policy: Policy, jobs: int) -> Iterator[Pool]:
    with open_processes(jobs) as processes:
        yield Pool(lambda job: processes.submit(_grade, assignment, policy, job), jobs)


@contextmanager
def open_processes(jobs: int) -> Iterator[ProcessPoolExecutor]:
    """They start when they are first needed, and end with this one."""
    # Or each process would start with the working folder, which may be a student's, on its path.
    os.environ["PYTHONSAFEPATH"] = "1"
    others = set(multiprocessing.active_children())
    # Spawned, since forking a process that has threads, as a progress bar does, can deadlock.
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _set_up_process)
    try:
        yield pool
    except BaseException:
        for child in set(multiprocessing.active_children()) - others:
            child.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        del os.environ["PYTHONSAFEPATH"]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _set_up_process() -> None:
    def wait_and_exit() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threading.Thread(target=wait_and_exit, daemon=True).start()


def _grade(assignment: Assignment, policy: Policy, job: Job) -> CodeResult:
    global _grader
    if _grader is None:
        stack = ExitStack()
        atexit.register(stack.close)
        _grader = stack.enter_context(open_grader(assignment, policy))
    return job.run(_grader)
