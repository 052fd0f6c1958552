"""Grading many submissions: in this process, in a pool of processes, or on a cluster."""

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from marginkit.assignment.layout import Assignment
from marginkit.checking.results import CodeResult
from marginkit.course.pool import GradingJob, Job, Pool, cores, open_pool
from marginkit.errors import UserError
from marginkit.grading.mode import Feedback
from marginkit.grading.start import open_grader
from marginkit.intake.files import SubmissionFiles
from marginkit.sandbox.host.policies import policy_for
from marginkit.sandbox.policy import Confinement

if TYPE_CHECKING:
    from marginkit.grading.grader import Grader

PATIENCE_SECONDS = 5
Results = Generator[tuple[str, CodeResult], None, None]


class Graders(ExitStack):
    """They start with the first job, and stay warm until the end of the `with` block."""

    def __init__(
        self,
        assignment: Assignment,
        jobs: int | None = None,
        confinement: Confinement = "required",
        private: Sequence[Path] = (),
        scheduler: str | None = None,
    ) -> None:
        super().__init__()
        self.assignment = assignment
        self._jobs, self._scheduler = jobs or cores(), scheduler
        self._confinement, self._private = confinement, private
        self._own: Grader | None = None
        self._pool: Pool | None = None

    def run(self, named: Iterable[tuple[str, Job]]) -> Results:
        """Yield results as they finish. Only a few submissions are in memory at a time."""
        queue = iter(named)
        first = list(itertools.islice(queue, self._jobs))
        if not first:
            return
        named = itertools.chain(first, queue)
        policy = policy_for(self.assignment, self._confinement, self._private)
        if self._scheduler and not self._pool:
            from marginkit.course.cluster import open_cluster

            cluster = open_cluster(self._scheduler, self.assignment, self._confinement)
            self._pool = self.enter_context(cluster)
        if len(first) > 1 and not self._pool:
            self._pool = self.enter_context(open_pool(self.assignment, policy, self._jobs))
        if self._pool:
            yield from _side_by_side(self._pool, named)
            return
        self._own = self._own or self.enter_context(open_grader(self.assignment, policy))
        for name, job in named:
            yield name, job.run(self._own)


def grade_all(
    graders: Graders,
    works: Iterable[tuple[str, SubmissionFiles]],
    *,
    feedback: Feedback,
    tasks: Mapping[str, list[str]] | None = None,
    earlier: Callable[[str], CodeResult | None] = lambda name: None,
) -> Results:
    """`tasks` can limit the grading of a named submission to some of the tasks.

    `earlier` gives its result from before an edit to the checks.
    """
    tasks = tasks or {}
    return graders.run(
        (name, GradingJob(work, tasks.get(name), feedback, earlier(name))) for name, work in works
    )


def _side_by_side(pool: Pool, named: Iterator[tuple[str, Job]]) -> Results:
    running: dict[Future[CodeResult], str] = {}
    while True:
        for name, job in itertools.islice(named, 2 * pool.size - len(running)):
            running[pool.submit(job)] = name
        if not running:
            return
        while not (done := wait(running, PATIENCE_SECONDS, FIRST_COMPLETED).done):
            pool.require_life()
        for future in done:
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
