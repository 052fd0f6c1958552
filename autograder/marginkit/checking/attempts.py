"""Running one task's checks in the ways that could earn it points, and keeping the best run."""

import dataclasses
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from marginkit.checking.bench import Bench
from marginkit.checking.callers import Caller
from marginkit.checking.lookahead import Lookahead
from marginkit.checking.suite import Check
from marginkit.checking.verdicts import Miss, run_check, try_case
from marginkit.sandbox.session import Session

# Shares of the limit on a call: in the first, quick run, and after one time-out.
QUICK_SHARE = 0.25
IMPATIENCE = 0.1
# Reaching a stand-in over the pipe costs the student's process some time.
STAND_IN_ALLOWANCE = 3


@dataclass
class Attempt:
    """One run of a task's checks."""

    checks: list[Check]
    stand_ins: Collection[str] = ()
    misses: dict[str, Miss] = field(default_factory=dict)  # by check name
    stood_in: list[str] = field(default_factory=list)  # the stand-ins that were called

    def earned(self) -> list[bool]:
        """Public checks count only beside a hidden pass, as their answers could be copied in."""
        passed = [check for check in self.checks if check.name not in self.misses]
        is_shown = any(not c.public for c in passed) or all(c.public for c in self.checks)
        is_barred = any(check.required and check.name in self.misses for check in self.checks)
        return [is_shown and not is_barred and c.name not in self.misses for c in self.checks]


class Examiner:
    def __init__(self, bench: Bench, session: Session) -> None:
        self.bench, self.session = bench, session
        self.manifest = bench.assignment.manifest

    def best_attempt(self, id: str, broken_helpers: Callable[[str], list[str]]) -> Attempt:
        """`broken_helpers` may have to grade them, so it is asked only after a failure."""
        checks = self.bench.suite[id]
        if not (slip := self._quick_run(id)):
            attempt = self.run([check for check in checks if check.required])
            return dataclasses.replace(attempt, checks=checks)

        broken = broken_helpers(id)
        for_broken = self._helped(checks, broken)
        if for_broken and not for_broken.misses:
            return for_broken
        # A helper that passed can still trip its caller, by returning a list or a plain tuple where
        # the handout promises every function arrays and records.
        helpers = sorted(self.manifest.helpers(id))
        may_trip = slip[1].kind != "timeout" and self.used(id, set(helpers) - set(broken))
        for_all = (
            self._helped(checks, helpers) if may_trip and self._cures(helpers, *slip) else None
        )
        if for_all and not for_all.misses:
            return for_all

        # Another function may have damaged this worker, and that is not this one's fault.
        self.session.close()
        own = self.run(checks)
        # Among equals the first wins: the one in which only the task's own mistake is left.
        attempts = filter(None, [for_broken, own, for_all])
        return max(attempts, key=lambda attempt: sum(attempt.earned()))

    def run(self, checks: list[Check], stand_ins: Collection[str] = ()) -> Attempt:
        attempt, submission = Attempt(checks, stand_ins), self.caller(stand_ins)
        impatient = IMPATIENCE * submission.call_seconds
        for check in checks:
            if miss := run_check(check, submission, self.bench.reference):
                self.bench.vouch_for(check)
                attempt.misses[check.name] = miss
                if miss.kind == "timeout":
                    submission.call_seconds = impatient
        called = self.session.stand_ins_called
        attempt.stood_in = [h for h in stand_ins if self.manifest.tasks[h].function in called]
        return attempt

    def caller(self, stand_ins: Collection[str]) -> Caller:
        functions = {self.manifest.tasks[h].function: self.bench.stand_in(h) for h in stand_ins}
        self.session.use_stand_ins(functions)
        limits, scale = self.manifest.limits, STAND_IN_ALLOWANCE if stand_ins else 1
        return Caller(self.session, scale * limits.call_seconds, scale * limits.task_seconds)

    def used(self, id: str, helpers: Collection[str]) -> list[str]:
        """Those of the helpers that the task's code mentions, directly or not."""
        if not helpers:
            return []
        names = self.session.program.names_used_by(self.manifest.tasks[id].function)
        return [helper for helper in helpers if self.manifest.tasks[helper].function in names]

    def _quick_run(self, id: str) -> tuple[Check, Miss] | None:
        """The usual case. It can only confirm a pass: any failure is judged again, call by call."""
        self.session.use_stand_ins({})
        limits = self.manifest.limits
        runner = Lookahead(self.session, self.bench.scripts.get(id, []))
        submission = Caller(runner, QUICK_SHARE * limits.call_seconds, limits.task_seconds)
        for check in self.bench.suite[id]:
            if not check.required and (miss := run_check(check, submission, self.bench.reference)):
                return check, miss
        self.bench.scripts[id] = runner.made
        return None

    def _cures(self, stand_ins: list[str], check: Check, miss: Miss) -> bool:
        """Whether that one case passes, or at least fails in another way, with the stand-ins."""
        again = try_case(check, miss.case, self.caller(stand_ins), self.bench.reference)
        return again is None or again.kind != miss.kind

    def _helped(self, checks: list[Check], stand_ins: list[str]) -> Attempt | None:
        """None if no stand-in was called, or an idle one would buy the task more time."""
        attempt = self.run(checks, stand_ins) if stand_ins else None
        return attempt if attempt and attempt.stood_in else None
