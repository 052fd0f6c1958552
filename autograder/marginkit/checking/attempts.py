"""Running one task's checks in the ways that could earn it points, and keeping the best run."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from marginkit.assignment.manifest import Manifest
from marginkit.checking import scoring
from marginkit.checking.api import Functions, OutOfContract
from marginkit.checking.callers import Caller
from marginkit.checking.cases import CheckSkipped, FailedCase, run_check, try_case
from marginkit.checking.lookahead import Lookahead, Script
from marginkit.checking.results import CheckResult, Failure
from marginkit.checking.suite import Check
from marginkit.sandbox.host.session import Session, StandIn
from marginkit.sandbox.protocol import FaultKind

# Shares of the limit on a call: in the first, quick run, and after one time-out.
QUICK_SHARE = 0.25
SHARE_AFTER_TIMEOUT = 0.1
# Reaching a stand-in over the pipe costs the student's process some time.
STAND_IN_ALLOWANCE = 3


class Solutions(Protocol):
    """What the checks need of the reference solution."""

    @property
    def reference(self) -> Functions: ...

    def stand_in(self, task: str) -> StandIn: ...

    def script(self, task: str) -> Script:
        """The calls that the task's checks make to the reference."""

    def vouch_for(self, check: Check) -> None:
        """Raises ReferenceFailed if the reference fails this check too."""


class Passed(NamedTuple):
    """Checks of one task that this very code is known to pass."""

    checks: Collection[str] = ()
    seconds: float = 0  # that they took, at most


@dataclass
class Attempt:
    """One run of a task's checks."""

    stand_ins: Collection[str] = ()
    checks: list[Check] = field(default_factory=list)  # without those that were skipped
    failed: dict[str, FailedCase] = field(default_factory=dict)  # by the check's name
    stood_in: list[str] = field(default_factory=list)  # the stand-ins that were called
    last_result: object = None  # of the task's function

    def results(self, explain: Callable[[FailedCase], Failure]) -> list[CheckResult]:
        results = [
            check.result(explain(self.failed[check.name]) if check.name in self.failed else None)
            for check in self.checks
        ]
        results.sort(key=lambda result: result.special)
        scoring.mark_earned(results)
        return results

    def share_earned(self) -> float:
        return scoring.share_earned(self.results(lambda _: Failure(message="")))


class TaskRunner:
    """Runs one task's checks on the submission in `session`."""

    def __init__(
        self,
        task: str,
        checks: list[Check],
        manifest: Manifest,
        solutions: Solutions,
        session: Session,
    ) -> None:
        self._task, self._checks = task, checks
        self._manifest, self._solutions, self._session = manifest, solutions, session

    def plain_attempt(self) -> Attempt:
        """On the student's own helpers, call by call."""
        return self._run(Attempt(), self._checks)

    def best_attempt(self, find_broken_helpers: Callable[[], list[str]], passed: Passed) -> Attempt:
        """Finding the broken helpers may mean grading them, so that waits for a failure."""
        quick = self._quick_attempt(passed)
        if not quick.failed:
            return self._with_required_checks(quick, passed)

        broken = find_broken_helpers()
        for_broken = self._with_stand_ins(broken)
        if for_broken and not for_broken.failed:
            return for_broken
        for_all = self._with_every_stand_in(quick, broken)
        if for_all and not for_all.failed:
            return for_all
        self._session.close()  # another function may have damaged this worker
        plain = self.plain_attempt()
        # Among equals the first wins: the one in which only the task's own mistake is left.
        attempts = [attempt for attempt in (for_broken, plain, for_all) if attempt]
        return max(attempts, key=Attempt.share_earned)

    def caller(self, stand_ins: Collection[str]) -> Caller:
        """The submission, with the reference in place of these tasks' functions."""
        tasks, limits = self._manifest.tasks, self._manifest.limits
        self._session.use_stand_ins(
            {tasks[id].function: self._solutions.stand_in(id) for id in stand_ins}
        )
        scale = STAND_IN_ALLOWANCE if stand_ins else 1
        return Caller(self._session, scale * limits.call_seconds, scale * limits.task_seconds)

    def try_again(self, failed: FailedCase, stand_ins: Collection[str]) -> FailedCase | None:
        """The same case on this session. It shows a slip only if it had failed by one."""
        submission = self.caller(stand_ins)
        slips: dict[str, FailedCase] | None = None if failed.slip else {}
        try:
            return try_case(failed.check, failed.case, submission, self._solutions.reference, slips)
        except OutOfContract:
            return failed

    def helpers_used(self, helpers: Collection[str]) -> list[str]:
        """Those of the helpers that the task's code mentions, directly or not."""
        if not helpers:
            return []
        tasks = self._manifest.tasks
        names = self._session.program.names_used_by(tasks[self._task].function)
        return [helper for helper in helpers if tasks[helper].function in names]

    def _run(self, attempt: Attempt, checks: list[Check]) -> Attempt:
        submission = self.caller(attempt.stand_ins)
        seconds_after_timeout = SHARE_AFTER_TIMEOUT * submission.call_seconds
        waiting = list(checks)
        while waiting:
            check = waiting.pop(0)
            if _is_extra(check) and attempt.failed and _hangs_on_every_hidden(attempt, checks):
                submission.refusal = "was not run here, as it timed out on the ordinary inputs."
            try:
                failed = run_check(check, submission, self._solutions.reference, attempt.failed)
            except CheckSkipped:
                continue
            attempt.checks.append(check)
            if failed:
                attempt.failed[check.name] = failed
                if failed.kind is FaultKind.TIMEOUT:
                    submission.call_seconds = seconds_after_timeout
                    waiting.sort(key=_is_extra)
        order = [check.name for check in self._checks]
        attempt.checks.sort(key=lambda check: order.index(check.name))
        for failed in attempt.failed.values():
            self._solutions.vouch_for(failed.check)
        attempt.last_result = submission.last_result
        tasks, called = self._manifest.tasks, self._session.stand_ins_called
        attempt.stood_in = [id for id in attempt.stand_ins if tasks[id].function in called]
        return attempt

    def _quick_attempt(self, passed: Passed) -> Attempt:
        """The usual case. It can only confirm a pass, so it stops at the first failure."""
        self._session.use_stand_ins({})
        limits, attempt = self._manifest.limits, Attempt()
        if passed.checks:  # the script would send their calls too
            runner, seconds = Lookahead(self._session), limits.task_seconds - passed.seconds
        else:
            runner = Lookahead(self._session, self._solutions.script(self._task))
            seconds = limits.task_seconds
        submission = Caller(runner, QUICK_SHARE * limits.call_seconds, seconds)
        for check in self._checks:
            if check.name in passed.checks:
                attempt.checks.append(check)
                continue
            if check.required:  # these time their calls, so they run once, under the full limit
                continue
            if runner.has_passed(check.name) and not submission.is_out_of_time:
                attempt.checks.append(check)
                continue
            try:
                failed = run_check(check, submission, self._solutions.reference)
            except CheckSkipped:
                continue
            attempt.checks.append(check)
            if failed:
                attempt.failed[check.name] = failed
                break
            runner.note_pass(check.name)
        return attempt

    def _with_required_checks(self, quick: Attempt, passed: Passed) -> Attempt:
        return self._run(
            quick, [c for c in self._checks if c.required and c.name not in passed.checks]
        )

    def _with_stand_ins(self, stand_ins: list[str]) -> Attempt | None:
        """None if no stand-in was called, or an idle one would buy the task more time."""
        if not stand_ins:
            return None
        attempt = self._run(Attempt(stand_ins), self._checks)
        return attempt if attempt.stood_in else None

    def _with_every_stand_in(self, quick: Attempt, broken: list[str]) -> Attempt | None:
        """A helper that passed can still trip its caller, by returning a list or a plain tuple.

        The one case that failed is tried first, to see whether the whole run is worth making.
        """
        check = quick.checks[-1]
        failed = quick.failed[check.name]
        helpers = sorted(self._manifest.helpers(self._task))
        if failed.kind is FaultKind.TIMEOUT or not self.helpers_used(set(helpers) - set(broken)):
            return None
        try:
            again = try_case(check, failed.case, self.caller(helpers), self._solutions.reference)
        except CheckSkipped:
            again = None
        if again and again.kind is failed.kind and again.slip == failed.slip:
            return None
        return self._with_stand_ins(helpers)


def _is_extra(check: Check) -> bool:
    return check.special or check.required


def _hangs_on_every_hidden(attempt: Attempt, checks: list[Check]) -> bool:
    """Then the task earns nothing, whatever the other checks find, so they are not waited for."""
    failures = [attempt.failed.get(c.name) for c in checks if not c.public and not c.special]
    return bool(failures) and all(f and f.kind is FaultKind.TIMEOUT for f in failures)
