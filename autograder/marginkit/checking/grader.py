"""Grading one submission's code, task by task."""

import traceback
from contextlib import closing, suppress

from marginkit.checking.attempts import IMPATIENCE, Attempt, Examiner
from marginkit.checking.bench import Bench
from marginkit.checking.callers import ReferenceFailed
from marginkit.checking.diagnosis import diagnose, observe
from marginkit.checking.results import CheckResult, CodeResult, Failure, Status, TaskResult
from marginkit.checking.verdicts import explain, shrink
from marginkit.errors import UserError
from marginkit.intake.program import Unreadable, read_program
from marginkit.intake.work import Work
from marginkit.sandbox.session import Session

# Shrinking and diagnosis have this long for a submission, apart from its own budget.
TEACHING_SECONDS = 30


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


class Grading:
    def __init__(self, bench: Bench, session: Session) -> None:
        self.bench, self.session = bench, session
        self.manifest = bench.assignment.manifest
        self._examiner = Examiner(bench, session)
        self._results: dict[str, TaskResult] = {}
        self._teaching_seconds = 0.0
        # Gradescope fits a public and a full grading into its ten minutes.
        self._budget = self.manifest.limits.submission_seconds / (3 if bench.public_only else 1)
        session.max_seconds = self._budget

    def results(self, tasks: list[str] | None) -> list[TaskResult]:
        return [self._result(id) for id in tasks or self.manifest.scored_tasks]

    def _result(self, id: str) -> TaskResult:
        if id not in self._results:
            self._results[id] = self._grade(id)
        return self._results[id]

    def _grade(self, id: str) -> TaskResult:
        function = self.manifest.tasks[id].function
        if not self.session.program.is_written(function):
            return self._ungraded(id, "missing", f"{function} is not written yet.")
        if self._seconds_used() > self.session.max_seconds:
            return self._ungraded(id, "timeout", f"Earlier tasks used up all {self._budget:g} s.")
        if self.session.has_threads:  # another task's would run on, and be charged to this one
            self.session.close()
        if self.bench.public_only:
            attempt = self._examiner.run(self.bench.suite[id])
        else:
            attempt = self._examiner.best_attempt(id, self._broken_helpers)
        result = self._scored(id, attempt)
        if attempt.misses:
            self._teach(result, attempt)
        return result

    def _broken_helpers(self, id: str) -> list[str]:
        """A helper that is not scored has no checks to vouch for the student's copy of it."""
        scored = self.manifest.scored_tasks
        helpers = sorted(self.manifest.helpers(id))
        return [h for h in helpers if h not in scored or self._result(h).status != "passed"]

    def _seconds_used(self) -> float:
        return self.session.seconds_spent + self.session.seconds_loading

    def _scored(self, id: str, attempt: Attempt) -> TaskResult:
        task, earned = self.manifest.tasks[id], attempt.earned()
        failures = {
            name: explain(miss, self.session.program, self.manifest)
            for name, miss in attempt.misses.items()
        }
        checks = [
            CheckResult(
                name=check.name,
                title=check.family.title,
                public=check.public,
                points=task.points / len(earned),
                earned=is_earned,
                failure=failures.get(check.name),
            )
            for check, is_earned in zip(attempt.checks, earned, strict=True)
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
        result = self._scored(id, Attempt(self.bench.suite[id]))
        result.score, result.status, result.message = 0, status, message
        for check in result.checks:
            check.earned, check.failure = False, Failure(status=status, message=message)
        return result

    def _teach(self, result: TaskResult, attempt: Attempt) -> None:
        """Add the smallest failing input and the likely cause. Neither can change the score."""
        failed = [check for check in attempt.checks if check.name in attempt.misses]
        # A hang or a crash is the worst news, so it is the one that is shown.
        check = min(failed, key=lambda c: attempt.misses[c.name].kind in ("wrong", "raised"))
        miss = attempt.misses[check.name]
        if self.bench.public_only:
            result.held_up_by = self._held_up_by(result.id)
        always_hangs = len(failed) == len(attempt.checks) and miss.kind == "timeout"
        has_cause = result.held_up_by or always_hangs or miss.kind in ("unfinished", "forbidden")
        if not has_cause and self._teaching_seconds < TEACHING_SECONDS:
            before, reference = self._seconds_used(), self.bench.reference
            self.session.max_seconds = before + TEACHING_SECONDS - self._teaching_seconds
            submission = self._examiner.caller(attempt.stand_ins)
            submission.call_seconds *= IMPATIENCE
            with suppress(ReferenceFailed, Unreadable):  # a faulty catalogue costs only the hint
                miss = shrink(check, miss, submission, reference)
                self.session.reload()
                seen = observe(attempt.checks, self.session, reference)
                named = next(filter(None, (m.mistake for m in attempt.misses.values())), None)
                if mistake := diagnose(seen, self.bench.known(result.id), named):
                    result.diagnosis, result.hint = mistake.id, mistake.hint
            self._teaching_seconds += self._seconds_used() - before
            self.session.max_seconds = self._budget + self._teaching_seconds
        result.failure = explain(miss, self.session.program, self.manifest)
        result.status, result.message = result.failure.status, result.failure.message

    def _held_up_by(self, id: str) -> list[str]:
        """The broken helpers that it uses, leaving out those that are only held up themselves."""
        broken = [h for h in self._broken_helpers(id) if h in self.manifest.scored_tasks]
        used = self._examiner.used(id, broken)
        return [helper for helper in used if not self._results[helper].held_up_by] or used
