"""Grading many submissions: in this process, in a pool of processes, or on a cluster."""

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from pathlib import Path

from marginkit.assignment.layout import Assignment
from marginkit.checking.results import CodeResult
from marginkit.course.pool import Job, Submit, cores, open_pool
from marginkit.errors import UserError
from marginkit.grading.mode import Feedback
from marginkit.grading.start import open_grader
from marginkit.intake.files import SubmissionFiles
from marginkit.sandbox.host.policies import policy_for
from marginkit.sandbox.policy import Confinement


def grade_all(
    assignment: Assignment,
    works: Iterable[tuple[str, SubmissionFiles]],
    *,
    jobs: int | None = None,
    confinement: Confinement = "required",
    private: Sequence[Path] = (),
    scheduler: str | None = None,
    tasks: Mapping[str, list[str]] | None = None,
    feedback: Feedback = Feedback.LINES,
    earlier: Callable[[str], CodeResult | None] = lambda name: None,
) -> Generator[tuple[str, CodeResult], None, None]:
    """Yield results as they finish. Only a few submissions are in memory at a time.

    `tasks` can limit the grading of a named submission to some of the tasks. `earlier` gives its
    result from before an edit to the checks.
    """
    tasks = tasks or {}
    queue = ((name, Job(work, tasks.get(name), feedback, earlier(name))) for name, work in works)
    first = list(itertools.islice(queue, jobs or cores()))
    if not first:
        return
    named = itertools.chain(first, queue)
    policy = policy_for(assignment, confinement, private)
    if scheduler:
        from marginkit.course.cluster import open_cluster

        with open_cluster(scheduler, assignment, confinement) as (submit, slots):
            yield from _run(submit, named, 2 * slots)
    elif len(first) == 1:
        with open_grader(assignment, policy) as grader:
            for name, job in named:
                yield name, job.run(grader)
    else:
        with open_pool(assignment, policy, len(first)) as submit:
            yield from _run(submit, named, 2 * len(first))


def _run(
    submit: Submit,
    named: Iterator[tuple[str, Job]],
    ahead: int,
) -> Iterator[tuple[str, CodeResult]]:
    running: dict[Future[CodeResult], str] = {}
    while True:
        for name, job in itertools.islice(named, ahead - len(running)):
            running[submit(job)] = name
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
