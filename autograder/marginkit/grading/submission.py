"""Grading one submission's code, task by task."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any, Protocol

from marginkit.assignment.manifest import Manifest
from marginkit.checking import scoring
from marginkit.checking.attempts import Attempt, Passed, Solutions, TaskRunner
from marginkit.checking.cases import FailedCase
from marginkit.checking.reference import ReferenceFailed
from marginkit.checking.results import CheckResult, Failure, Status, TaskResult
from marginkit.checking.suite import Suite
from marginkit.feedback import forms
from marginkit.feedback.diagnosis import KnownMistake
from marginkit.feedback.failures import explain
from marginkit.grading.explaining import FailedTask, failure_to_show
from marginkit.grading.mode import Mode
from marginkit.grading.retries import Retries
from marginkit.grading.reuse import Kept
from marginkit.program.reader import Program
from marginkit.sandbox.host.budget import TimeBudget
from marginkit.sandbox.host.session import Session
from marginkit.sandbox.protocol import FaultKind


class SolutionsAndMistakes(Solutions, Protocol):
    """Live for staff, and recorded in the handout."""

    def known_mistakes(self, task: str) -> list[KnownMistake]: ...

    def example(self, task: str) -> Any:
        """One of the reference's results, which shows the form that they have."""

    def close(self) -> None: ...


class SubmissionRun:
    def __init__(
        self,
        manifest: Manifest,
        mode: Mode,
        suite: Suite,
        solutions: SolutionsAndMistakes,
        session: Session,
        open_session: Callable[[Program, TimeBudget], Session],
        retries: Retries,
        kept: Kept | None,
    ) -> None:
        self._manifest, self._mode, self._suite = manifest, mode, suite
        self._solutions, self._session = solutions, session
        self._open_session, self._retries = open_session, retries
        self._kept = kept
        self._results: dict[str, TaskResult] = {}
        self.failed: dict[str, FailedTask] = {}
        self._last_results: dict[str, object] = {}  # what each task's function last returned

    def result(self, id: str) -> TaskResult:
        if id not in self._results:
            kept = self._kept.result(id, self.result) if self._kept else None
            self._results[id] = kept or self._grade(id)
        return self._results[id]

    def _grade(self, id: str) -> TaskResult:
        session, function = self._session, self._manifest.tasks[id].function
        if not session.program.is_written(function):
            return self._not_run(id, "missing", f"{function} is not written yet.")
        if session.budget.is_used_up:
            message = f"Earlier tasks used up all {session.budget.seconds:g} s."
            return self._not_run(id, "timeout", message)
        if session.has_threads:  # another task's would run on, and be charged to this one
            session.close()

        attempt = self._attempt(id, session)
        if not attempt.failed:
            return self._result_of(id, attempt)
        self._broken_helpers(id)  # they are graded now, since each starts in the first session
        runner_on, attempt_on = partial(self._runner, id), partial(self._attempt, id)
        self._session, attempt = self._retries.best(function, attempt, runner_on, attempt_on)
        try:
            return self._result_of(id, attempt)
        finally:
            self._session = session

    def _runner(self, id: str, session: Session) -> TaskRunner:
        return TaskRunner(id, self._suite[id], self._manifest, self._solutions, session)

    def _attempt(self, id: str, session: Session) -> Attempt:
        if self._mode is not Mode.FULL:
            return self._runner(id, session).plain_attempt()
        passed = Passed()
        if self._kept and session is self._session:  # and not one that runs more of the file
            passed = self._kept.still_passed(id)
        attempt = self._runner(id, session).best_attempt(lambda: self._broken_helpers(id), passed)
        if not attempt.checks:
            raise ReferenceFailed(f"Every check of task {id} was skipped.")
        return attempt

    def _result_of(self, id: str, attempt: Attempt) -> TaskResult:
        runner = self._runner(id, self._session)
        result = self._scored(id, "passed", attempt.results(self._explain))
        self._last_results[id] = attempt.last_result
        # A helper that is right once its set-up has run is not reported as replaced.
        right = [h for h, done in self._results.items() if done.status == "passed"]
        set_up = [h for h in right if self._results[h].function in self._retries.used]
        result.stood_in = [helper for helper in attempt.stood_in if helper not in set_up]
        if attempt.failed:
            shown = failure_to_show(attempt)
            result.failure = self._explain(shown)
            result.status, result.message = result.failure.status, result.failure.message
            runner_on = partial(self._runner, id)
            self.failed[id] = FailedTask(result, attempt, shown, self._session, runner_on)
            if self._mode is not Mode.FULL:
                result.held_up_by = self._held_up_by(id, runner)
                if not result.held_up_by:
                    result.tripped_by = self._tripped_by(id, shown, runner)
        return result

    def _scored(self, id: str, status: Status, checks: list[CheckResult]) -> TaskResult:
        task = self._manifest.tasks[id]
        result = TaskResult(id=id, function=task.function, status=status, checks=checks)
        scoring.give_points(result, task)
        return result

    def _not_run(self, id: str, status: Status, message: str) -> TaskResult:
        failure = Failure(status=status, message=message)
        result = self._scored(id, status, [check.result(failure) for check in self._suite[id]])
        result.message = message
        return result

    def _broken_helpers(self, id: str) -> list[str]:
        """A helper that is not scored has no checks to vouch for the student's copy of it."""
        scored = self._manifest.scored_tasks
        helpers = sorted(self._manifest.helpers(id))
        return [h for h in helpers if h not in scored or self.result(h).status != "passed"]

    def _held_up_by(self, id: str, runner: TaskRunner) -> list[str]:
        """The broken helpers that it uses, leaving out those that are only held up themselves."""
        broken = [h for h in self._broken_helpers(id) if h in self._manifest.scored_tasks]
        used = runner.helpers_used(broken)
        return [helper for helper in used if not self._results[helper].held_up_by] or used

    def _tripped_by(self, id: str, failed: FailedCase, runner: TaskRunner) -> dict[str, str]:
        """The helpers that passed, but whose lists or plain tuples make this case fail."""
        if failed.kind not in (FaultKind.WRONG, FaultKind.RAISED):
            return {}
        tasks, session, solutions = self._manifest.tasks, self._session, self._solutions
        used = runner.helpers_used(sorted(self._manifest.helpers(id) & self._last_results.keys()))
        loose = [h for h in used if forms.is_loose(self._last_results[h], solutions.example(h))]
        if not loose:
            return {}
        examples = {tasks[h].function: solutions.example(h) for h in loose}
        seconds = self._manifest.limits.call_seconds
        spare = self._open_session(session.program, session.budget)
        with closing(spare), session.budget.for_feedback():
            found = forms.tripped_by(failed, examples, session, spare, solutions.reference, seconds)
        return {h: found[tasks[h].function] for h in loose if tasks[h].function in found}

    def _explain(self, failed: FailedCase) -> Failure:
        return explain(failed, self._session.program)
