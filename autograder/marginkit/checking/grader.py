"""Grading one submission's code, task by task."""

import dataclasses
import traceback
from collections.abc import Collection, Iterable
from contextlib import closing
from dataclasses import dataclass, field

from marginkit.checking.bench import Bench
from marginkit.checking.callers import Caller, ReferenceFailed
from marginkit.checking.diagnosis import diagnose, fingerprint
from marginkit.checking.lookahead import Lookahead
from marginkit.checking.results import CheckResult, CodeResult, Failure, Status, TaskResult
from marginkit.checking.suite import Check
from marginkit.checking.verdicts import Miss, explain, run_check, shrink
from marginkit.errors import UserError
from marginkit.intake.program import Unreadable, read_program
from marginkit.intake.work import Work
from marginkit.sandbox.session import Session

# After one time-out, a task's other calls get this share of the limit.
IMPATIENCE = 0.1
# The share of the limit that the first, quick run of a task gets.
QUICK_SHARE = 0.25
# Reaching a stand-in over the pipe costs the student's process some time.
STAND_IN_ALLOWANCE = 3


def grade(
    bench: Bench, work: Work, tasks: list[str] | None = None, prefer: str | None = None
) -> CodeResult:
    """Never raises for a fault of one submission, nor of the grader on one submission."""
    try:
        program = read_program(work, bench.assignment, tasks, prefer)
        with closing(bench.session(program)) as session:
            session.start()
            results = Grading(bench, session).results(tasks)
        notes = [*program.notes, *session.notes]
        return CodeResult(
            status="graded", tasks=results, notes=notes, protections=session.protections
        )
    except Unreadable as reason:
        return CodeResult(status="unreadable", message=str(reason), notes=list(work.notes))
    except UserError:
        raise
    except ReferenceFailed as fault:
        return CodeResult(status="grader_error", message=str(fault))
    except Exception:
        return CodeResult(status="grader_error", message=traceback.format_exc())


@dataclass
class Attempt:
    """One run of a task's checks."""

    checks: list[Check]
    stand_ins: Collection[str]
    misses: dict[str, Miss] = field(default_factory=dict)  # by check name
    stood_in: list[str] = field(default_factory=list)

    def earned(self) -> list[bool]:
        """Public checks count only beside a hidden pass, as their answers could be copied in."""
        passed = [check for check in self.checks if check.name not in self.misses]
        is_shown = any(not c.public for c in passed) or all(c.public for c in self.checks)
        is_barred = any(check.required and check.name in self.misses for check in self.checks)
        return [is_shown and not is_barred and c.name not in self.misses for c in self.checks]

    def time_outs(self) -> int:
        return sum(miss.kind == "timeout" for miss in self.misses.values())


class Grading:
    def __init__(self, bench: Bench, session: Session) -> None:
        self.bench, self.session = bench, session
        self.manifest = bench.assignment.manifest
        # Gradescope fits a public and a full grading into its ten minutes.
        self._budget = self.manifest.limits.submission_seconds / (3 if bench.public_only else 1)
        self._results: dict[str, TaskResult] = {}

    def results(self, tasks: Iterable[str] | None) -> list[TaskResult]:
        wanted = list(self.manifest.scored_tasks if tasks is None else tasks)
        for id in self.manifest.helpers_first():
            if id in wanted:
                self._result(id)
        return [self._results[id] for id in wanted]

    def _result(self, id: str) -> TaskResult:
        if id not in self._results:
            self._results[id] = self._grade(id)
        return self._results[id]

    def _grade(self, id: str) -> TaskResult:
        task = self.manifest.tasks[id]
        if not self.session.program.is_written(task.function):
            return self._ungraded(id, "missing", f"{task.function} is not written yet.")
        if self._is_out_of_time():
            return self._ungraded(id, "timeout", f"Earlier tasks used up all {self._budget:g} s.")
        attempt = self._best_attempt(id)
        result = self._scored(id, attempt)
        if attempt.misses:
            self._teach(result, attempt)
        return result

    def _best_attempt(self, id: str) -> Attempt:
        checks = self.bench.suite[id]
        if self.bench.public_only:
            return self._run_checks(checks, ())
        if not (miss := self._quick_run(id)):
            attempt = self._run_checks([check for check in checks if check.required], ())
            return dataclasses.replace(attempt, checks=checks)

        # A helper that passed can still trip its caller, by returning a list or a plain tuple where
        # the handout promises every function arrays and records. So the last resort is all of them.
        helpers, broken = sorted(self.manifest.helpers(id)), self._broken_helpers(id)
        may_trip = miss.kind != "timeout" and self._used_helpers(id, set(helpers) - set(broken))
        choices = [broken] * bool(broken) + [helpers] * bool(may_trip)
        helped = []
        for stand_ins in choices:
            helped.append(self._run_checks(checks, stand_ins))
            if not helped[-1].misses and helped[-1].stood_in:
                return helped[-1]

        # Another function may have damaged this worker, and that is not this one's fault.
        self.session.close()
        own = self._run_checks(checks, ())
        # Among equals, show the run in which only the task's own mistake is left.
        ranked = [*helped[: bool(broken)], own, *helped[bool(broken) :]] if own.misses else [own]
        return max(ranked, key=lambda attempt: sum(attempt.earned()))

    def _quick_run(self, id: str) -> Miss | None:
        """The usual case. It can only confirm a pass: any failure is judged again, call by call."""
        self.session.use_stand_ins({})
        limits = self.manifest.limits
        seconds = QUICK_SHARE * limits.call_seconds
        runner = Lookahead(self.session, self.bench.scripts.get(id, []), seconds)
        submission = Caller(runner, seconds, limits.task_seconds)
        for check in self.bench.suite[id]:
            if not check.required and (miss := run_check(check, submission, self.bench.reference)):
                return miss
        self.bench.scripts[id] = runner.made
        return None

    def _broken_helpers(self, id: str) -> list[str]:
        """A helper that is not scored has no checks to vouch for the student's copy of it."""
        scored = self.manifest.scored_tasks
        helpers = sorted(self.manifest.helpers(id))
        return [h for h in helpers if h not in scored or self._result(h).status != "passed"]

    def _used_helpers(self, id: str, helpers: Iterable[str]) -> list[str]:
        used = self.session.program.names_used_by(self.manifest.tasks[id].function)
        return [helper for helper in helpers if self.manifest.tasks[helper].function in used]

    def _run_checks(self, checks: list[Check], stand_ins: Collection[str]) -> Attempt:
        attempt = Attempt(checks, stand_ins)
        submission = self._caller(stand_ins)
        for check in checks:
            if miss := run_check(check, submission, self.bench.reference):
                self.bench.vouch_for(check)
                attempt.misses[check.name] = miss
                if miss.kind == "timeout" and attempt.time_outs() == 1:
                    submission.call_seconds *= IMPATIENCE
        called = self.session.stand_ins_called
        attempt.stood_in = [h for h in stand_ins if self.manifest.tasks[h].function in called]
        return attempt

    def _caller(self, stand_ins: Collection[str]) -> Caller:
        functions = {self.manifest.tasks[h].function: self.bench.stand_in(h) for h in stand_ins}
        self.session.use_stand_ins(functions)
        limits, scale = self.manifest.limits, STAND_IN_ALLOWANCE if stand_ins else 1
        return Caller(self.session, scale * limits.call_seconds, scale * limits.task_seconds)

    def _is_out_of_time(self) -> bool:
        return self.session.seconds_spent > self._budget

    def _scored(self, id: str, attempt: Attempt) -> TaskResult:
        task, earned = self.manifest.tasks[id], attempt.earned()
        submission = Caller(self.session, 0)
        checks = [
            CheckResult(
                name=check.name,
                title=check.family.title,
                public=check.public,
                points=task.points / len(earned),
                earned=is_earned,
                failure=explain(miss, submission, self.manifest) if miss else None,
            )
            for check, is_earned in zip(attempt.checks, earned, strict=True)
            for miss in [attempt.misses.get(check.name)]
        ]
        return TaskResult(
            id=id,
            function=task.function,
            score=round(task.points * sum(earned) / len(earned), 2) if earned else 0,
            max_score=task.points,
            bonus=task.mode == "bonus",
            status="passed",
            stood_in=attempt.stood_in,
            checks=checks,
        )

    def _ungraded(self, id: str, status: Status, message: str) -> TaskResult:
        result = self._scored(id, Attempt(self.bench.suite[id], ()))
        result.score, result.status, result.message = 0, status, message
        for check in result.checks:
            check.earned, check.failure = False, Failure(status=status, message=message)
        return result

    def _teach(self, result: TaskResult, attempt: Attempt) -> None:
        """Add the smallest failing input and the likely cause. Neither can change the score."""
        failed = [check for check in attempt.checks if check.name in attempt.misses]
        # A hang or a crash is the worst news, so it is the one that is shown.
        check = min(failed, key=lambda c: attempt.misses[c.name].kind in ("wrong", "raised"))
        if self.bench.public_only:
            broken = [h for h in self._broken_helpers(result.id) if h in self.manifest.scored_tasks]
            used = self._used_helpers(result.id, broken)
            result.held_up_by = [h for h in used if not self._results[h].held_up_by] or used
        submission, reference = self._caller(attempt.stand_ins), self.bench.reference
        submission.call_seconds *= IMPATIENCE
        miss = shrink(check, attempt.misses[check.name], submission, reference)
        result.failure = explain(miss, submission, self.manifest)
        result.status, result.message = result.failure.status, result.failure.message
        if result.held_up_by or miss.kind in ("unfinished", "forbidden") or self._is_out_of_time():
            return
        self.session.reload()
        observed = fingerprint(self.bench.suite[result.id], self.session, reference)
        named = next(filter(None, (m.mistake for m in attempt.misses.values())), None)
        if mistake := diagnose(observed, self.bench.known(result.id), named):
            result.diagnosis, result.hint = mistake.id, mistake.hint
