"""Adding feedback to failed tasks. It starts once every score is settled, so it can change none."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Protocol

from marginkit.checking.api import Functions
from marginkit.checking.attempts import SHARE_AFTER_TIMEOUT, Attempt
from marginkit.checking.cases import FailedCase
from marginkit.checking.reference import ReferenceFailed
from marginkit.checking.results import TaskResult
from marginkit.errors import MachineFault, UserError
from marginkit.feedback import locating
from marginkit.feedback.diagnosis import KnownMistake, diagnose, observe, signature
from marginkit.feedback.differences import difference
from marginkit.feedback.failures import explain
from marginkit.feedback.shrinking import shrink
from marginkit.grading.mode import Feedback, Mode
from marginkit.grading.retries import OpenSession, RunnerOn, cause_outside
from marginkit.program.reader import Unreadable
from marginkit.sandbox.host.budget import TimeBudget
from marginkit.sandbox.host.session import Session
from marginkit.sandbox.protocol import FaultKind

# A search that finds nothing is the slowest. After this many, the other tasks are only traced.
MAX_SEARCHES = 6


class Mistakes(Protocol):
    @property
    def reference(self) -> Functions: ...

    def known_mistakes(self, task: str) -> list[KnownMistake]: ...


@dataclass
class FailedTask:
    result: TaskResult
    attempt: Attempt
    shown: FailedCase
    session: Session  # the one in which the attempt was made
    runner_on: RunnerOn


class Explainer:
    def __init__(
        self,
        mode: Mode,
        feedback: Feedback,
        solutions: Mistakes,
        open_session: OpenSession,
        budget: TimeBudget,
    ) -> None:
        self._mode, self._feedback, self._solutions = mode, feedback, solutions
        self._open_session, self._budget = open_session, budget
        self.warnings: list[str] = []  # for staff
        self._searches_left = MAX_SEARCHES

    def add_feedback(self, task: FailedTask) -> None:
        """A fault of our own in this costs the student some feedback, and never their score."""
        try:
            self._add_feedback(task)
        except (UserError, MachineFault):
            raise
        except Exception as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{error!r} in {where.name}"[:200]
            self.warnings.append(f"The feedback on task {task.result.id} was cut short by {fault}.")

    def _add_feedback(self, task: FailedTask) -> None:
        result = task.result
        is_explained = result.held_up_by or result.tripped_by or result.status == "missing"
        if self._feedback is Feedback.NONE or is_explained:
            return
        may_run = not _explains_itself(task.shown, task.attempt)
        if self._feedback is Feedback.LATER and may_run and not _is_slow_to_repeat(task.attempt):
            result.awaits_feedback = True
            return
        task.session.budget = self._budget
        if task.session.has_threads:
            task.session.close()
        with self._as_feedback():
            cause = None
            if may_run:
                cause = cause_outside(
                    result.function, task.attempt, task.session, self._open_session, task.runner_on
                )
            if cause:
                # A right function has no mistake to look for. A second definition of it may have.
                result.hint, may_run = cause.text, cause.name == result.function
            if may_run and not self._budget.is_used_up:
                self._shrink_and_diagnose(task)
            if cause and result.diagnosis and result.failure:
                result.message = result.failure.message = f"{result.message}\n{cause.text}"
        if self._feedback is not Feedback.HINTS:
            self._locate(task, may_run)

    @contextmanager
    def _as_feedback(self) -> Iterator[None]:
        """A faulty catalogue, or a reference that balks at a shrunk input, costs only a hint."""
        with self._budget.for_feedback(), suppress(ReferenceFailed, Unreadable):
            yield

    def _shrink_and_diagnose(self, task: FailedTask) -> None:
        result, attempt, session = task.result, task.attempt, task.session
        reference = self._solutions.reference
        submission = task.runner_on(session).caller(attempt.stand_ins)
        submission.call_seconds *= SHARE_AFTER_TIMEOUT
        session.reload()
        seen = observe(attempt.checks, session, reference)
        failures = list(attempt.failed.values())
        named = next((failed.mistake for failed in failures if failed.mistake), None)
        if mistake := diagnose(seen, self._solutions.known_mistakes(result.id), named):
            result.diagnosis, result.hint = mistake.id, mistake.hint
            # The hint rests on the public cases, so it is shown beside one of those.
            public = [failed for failed in failures if failed.check.public]
            if public and not task.shown.check.public and task.shown.kind is FaultKind.WRONG:
                task.shown = public[0]
        task.shown = shrink(task.shown.check, task.shown, submission, reference)

        failure = result.failure = explain(task.shown, session.program)
        result.status, result.message = failure.status, failure.message
        result.signature = signature(seen, failures)
        alike = [f for f in [*failures, *seen.failures] if f.slip == task.shown.slip]
        failure.difference = difference([task.shown, *alike], reference)

    def _locate(self, task: FailedTask, may_run: bool) -> None:
        session, function = task.session, task.result.function
        found = locating.without_running(function, task.shown, session.program)
        with self._as_feedback():
            if may_run and not self._budget.is_used_up:
                reference, may_search = self._solutions.reference, self._searches_left > 0
                found = locating.locate(
                    function, task.shown, task.attempt, session, reference, may_search
                )
                if found.edit is None:
                    self._searches_left -= 1
        failure = task.result.failure
        assert failure
        failure.code, failure.place, failure.evidence = found.code, found.place, found.evidence
        failure.steps = found.steps or failure.steps
        if self._mode is Mode.FULL:  # in the other modes, the whole result goes to the student
            task.result.edit = found.edit


def failure_to_show(attempt: Attempt) -> FailedCase:
    """The first on an ordinary input, unless another brings worse news, such as a hang."""
    checks = sorted(attempt.checks, key=lambda check: (check.special, check.is_for_slips))
    failures = [attempt.failed[check.name] for check in checks if check.name in attempt.failed]
    for failed in failures:
        if not failed.slip and failed.kind not in (FaultKind.WRONG, FaultKind.RAISED):
            return failed
    return failures[0]


def _is_slow_to_repeat(attempt: Attempt) -> bool:
    return any(failed.may_be_slowness for failed in attempt.failed.values())


def _explains_itself(failed: FailedCase, attempt: Attempt) -> bool:
    if failed.kind is FaultKind.TIMEOUT:
        ran = [check for check in attempt.checks if not check.is_for_slips]
        return all(check.name in attempt.failed for check in ran)  # it hangs on any input
    return failed.kind in (FaultKind.UNFINISHED, FaultKind.FORBIDDEN)
