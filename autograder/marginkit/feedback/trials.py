"""Trying edited code on a task's cases, as cheaply as can be."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from marginkit.checking.api import Case, Functions, OutOfContract
from marginkit.checking.callers import Caller
from marginkit.checking.cases import FailedCase, try_case
from marginkit.checking.reference import NotRecorded, ReferenceFailed
from marginkit.checking.suite import Check
from marginkit.feedback.patched import MadeCall, PatchedRunner
from marginkit.feedback.tracing import Trace
from marginkit.sandbox.host.faults import CallFailed
from marginkit.sandbox.host.session import Session
from marginkit.sandbox.protocol import Patch, has_returned

MAX_SCREENING_CALLS = 3
LEAST_CALL_SECONDS = 0.25


class OutOfTime(Exception):
    """The search has had its time."""


@dataclass
class Verdict:
    """How a case went. If it did not pass, `failed` says why, where that was worked out."""

    passed: bool
    failed: FailedCase | None = None


class Trials:
    def __init__(
        self,
        session: Session,
        reference: Functions,
        checks: list[Check],
        failures: list[FailedCase],
        seconds: float,
    ) -> None:
        self.session, self.reference = session, reference
        self.checks = [check for check in checks if not check.required]  # those time their calls
        self._deadline = self._clock() + seconds
        cases = [(check, case) for check in self.checks for case in check.family.inputs]
        has_failed = {id(failed.case) for failed in failures}
        self._cases = sorted(cases, key=lambda pair: id(pair[1]) not in has_failed)

    def _clock(self) -> float:
        return time.thread_time() + self.session.seconds_spent

    def _call_seconds(self) -> float:
        left = self._deadline - self._clock()
        if left < 0 or self.session.budget.is_used_up:
            raise OutOfTime
        return max(left, LEAST_CALL_SECONDS)

    def screen(
        self, tries: Sequence[list[Patch]], failed: FailedCase, trace: Trace, max_lines: int
    ) -> Iterator[Verdict]:
        """Each try's verdict on the failing case. One trip to the worker runs many of them.

        Most crash or change nothing, and those need no judging. Nor does a result seen before.
        """
        runners = [PatchedRunner(self.session, patches, max_lines) for patches in tries]
        if trace.passes_functions:  # each try needs functions of its own from the check
            yield from (self._judge(failed.check, failed.case, runner) for runner in runners)
            return
        calls = trace.calls[-MAX_SCREENING_CALLS:]
        unchanged = tuple(made.outcome for made in calls)
        judged: dict[tuple[bytes, ...], Verdict] = {}
        for runner, outcomes in zip(runners, self._outcomes(runners, calls), strict=True):
            key = tuple(outcomes)
            if key == unchanged or not all(map(has_returned, outcomes)):
                yield Verdict(False)
                continue
            if key not in judged or len(trace.calls) > len(calls):
                runner.outcomes = {m.call: o for m, o in zip(calls, outcomes, strict=True)}
                judged[key] = self._judge(failed.check, failed.case, runner)
            yield judged[key]

    def _outcomes(
        self, runners: list[PatchedRunner], calls: list[MadeCall]
    ) -> Iterator[list[bytes]]:
        requests = [runner.request(made.call) for runner in runners for made in calls]
        outcomes: list[bytes] = []
        for start in range(0, len(requests), len(calls)):
            while len(outcomes) < start + len(calls):
                unsent = requests[len(outcomes) :]
                try:
                    outcomes += self.session.call_many(calls[0].function, unsent, self._limit())
                except CallFailed:  # one of them hung or ended the worker
                    outcomes += [b""] * len(unsent)
            yield outcomes[start : start + len(calls)]

    def _limit(self) -> float:
        return min(self._call_seconds(), 2 * LEAST_CALL_SECONDS)

    def first_failure(self, patches: list[Patch]) -> Verdict:
        """A case that refutes one try is likely to refute the next, so it moves to the front."""
        for index, (check, case) in enumerate(self._cases):
            verdict = self._judge(check, case, PatchedRunner(self.session, patches))
            if not verdict.passed:
                self._cases.insert(0, self._cases.pop(index))
                return verdict
        return Verdict(True)

    def passes(self, patches: list[Patch], check: Check) -> bool:
        """Slips that are charged to another check are left aside."""
        for case in check.family.inputs:
            verdict = self._judge(check, case, PatchedRunner(self.session, patches))
            if not verdict.passed and not (verdict.failed and verdict.failed.slip):
                return False
        return True

    def _judge(self, check: Check, case: Case, runner: PatchedRunner) -> Verdict:
        try:
            failed = try_case(check, case, Caller(runner, self._call_seconds()), self.reference)
        except NotRecorded:
            # The handout has no answer for a shrunk input, so the listed cases must decide.
            return Verdict(not any(case is listed for listed in check.family.inputs))
        except ReferenceFailed:
            return Verdict(False)
        except OutOfContract:
            return Verdict(True)
        return Verdict(failed is None, failed)
