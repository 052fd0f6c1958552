"""One process's grader: the checks and the solutions, ready for any number of submissions."""

import tempfile
import traceback
from contextlib import closing
from pathlib import Path

from marginkit.assignment.layout import Assignment
from marginkit.checking.reference import ReferenceFailed
from marginkit.checking.results import CodeResult, TaskResult
from marginkit.checking.suite import collect
from marginkit.errors import MachineFault, UserError
from marginkit.grading.copies import add_doubts
from marginkit.grading.explaining import Explainer
from marginkit.grading.mode import Feedback, Mode
from marginkit.grading.recording import RecordedSolutions
from marginkit.grading.retries import Retries
from marginkit.grading.reuse import Kept, Reuse
from marginkit.grading.set_up import OtherLibraries
from marginkit.grading.start import record_classes
from marginkit.grading.submission import SolutionsAndMistakes, SubmissionRun
from marginkit.intake.files import SubmissionFiles
from marginkit.program.reader import Program, Unreadable, read_program
from marginkit.sandbox.host.budget import TimeBudget
from marginkit.sandbox.host.connection import require_room
from marginkit.sandbox.host.launcher import Launcher
from marginkit.sandbox.host.session import Session

FEEDBACK_SECONDS = 30  # for one submission, apart from the time that its checks may take
_FEEDBACK_FIELDS = ("failure", "message", "hint", "diagnosis", "signature", "edit")


class Grader:
    def __init__(self, assignment: Assignment, launcher: Launcher, mode: Mode) -> None:
        self.assignment, self.launcher, self.mode = assignment, launcher, mode
        self.records = record_classes(assignment)
        self.suite = collect(assignment, with_hidden=mode is Mode.FULL)
        self._other_libraries = OtherLibraries(launcher)
        self._reuse: Reuse | None = None
        self.solutions: SolutionsAndMistakes
        if mode is Mode.HANDOUT:
            self.solutions = RecordedSolutions(assignment, self.records)
        else:
            from marginkit.grading.solutions import LiveSolutions  # the handout has no such module

            self.solutions = LiveSolutions(assignment, self.suite, self.records, self.open_session)
            if mode is Mode.FULL:
                self._reuse = Reuse(assignment.manifest, self.suite, self.solutions.libraries)

    def close(self) -> None:
        self.solutions.close()

    def in_mode(self, mode: Mode) -> "closing[Grader]":
        """Another grader, which shares this one's warm launcher."""
        return closing(Grader(self.assignment, self.launcher, mode))

    def open_session(self, program: Program, budget: TimeBudget | None = None) -> Session:
        seconds = self.assignment.manifest.limits.call_seconds
        return Session(self.launcher, program, self.records, seconds, budget)

    def grade(
        self,
        work: SubmissionFiles,
        tasks: list[str] | None = None,
        prefer: str | None = None,
        feedback: Feedback = Feedback.LINES,
        earlier: CodeResult | None = None,
    ) -> CodeResult:
        """Never raises for a fault of one submission, nor of the grader on one submission.

        `earlier` is its result from before an edit to the code of the checks, and to nothing else.
        """

        def grade_from(file: str, ids: list[str]) -> CodeResult:
            return self._grade(read_program(work, self.assignment, ids, file), ids, Feedback.NONE)

        try:
            if earlier and (regraded := self._regrade(work, earlier, feedback)):
                program, result = regraded
            else:
                program = read_program(work, self.assignment, tasks, prefer)
                result = self._grade(program, tasks, feedback)
            if self.mode is Mode.FULL:
                add_doubts(result, program, grade_from)
                result.doubts += self._other_libraries.doubts(result, program)
            return result
        except Unreadable as reason:
            return CodeResult(status="unreadable", message=str(reason), notes=list(work.notes))
        except UserError:
            raise
        except Exception as error:
            return _grader_error(error)

    def add_feedback(self, work: SubmissionFiles, scored: CodeResult) -> CodeResult:
        """Finish a result of Feedback.LATER. The tasks that await it are run again, to explain.

        Only the feedback is taken over, and only if the same checks fail, so no score can move.
        """
        tasks = {task.id: task for task in scored.tasks}
        due = [id for id, task in tasks.items() if task.awaits_feedback]
        kept = Kept(self.assignment.manifest, tasks, set(due), seconds=0)
        try:
            again = self._grade(read_program(work, self.assignment), due, Feedback.LINES, kept)
        except UserError:
            raise
        except Exception as error:
            return _grader_error(error)
        for explained in again.tasks:
            found: dict[str, object] = {"awaits_feedback": False}
            if _verdicts(explained) == _verdicts(tasks[explained.id]):
                found |= {name: getattr(explained, name) for name in _FEEDBACK_FIELDS}
            tasks[explained.id] = tasks[explained.id].model_copy(update=found)
        result = scored.model_copy(update={"tasks": list(tasks.values())})
        if again.warnings:
            result.warnings, result.basis = scored.warnings + again.warnings, None
        return result

    def _regrade(
        self, work: SubmissionFiles, earlier: CodeResult, feedback: Feedback
    ) -> tuple[Program, CodeResult] | None:
        """None if every task must be run again."""
        kept = self._reuse and self._reuse.kept(earlier)
        if not kept:
            return None
        program = read_program(work, self.assignment, kept.may_run())
        result = self._grade(program, None, feedback, kept)
        result.notes = list(dict.fromkeys(earlier.notes + result.notes))
        return (program, result) if result.basis else None

    def _grade(
        self,
        program: Program,
        tasks: list[str] | None,
        feedback: Feedback,
        kept: Kept | None = None,
    ) -> CodeResult:
        manifest = self.assignment.manifest
        limits = manifest.limits
        is_full = self.mode is Mode.FULL
        seconds = limits.submission_seconds if is_full else limits.seconds_for_public_checks
        budget = TimeBudget(seconds, FEEDBACK_SECONDS)
        session = self.open_session(program, budget)
        with closing(session), closing(Retries(session, self.open_session)) as retries:
            session.start()
            run = SubmissionRun(
                manifest,
                self.mode,
                self.suite,
                self.solutions,
                session,
                self.open_session,
                retries,
                kept,
            )
            results = [run.result(id) for id in tasks or manifest.scored_tasks]
            notes = retries.notes()  # now, since edited code would add notes of its own
            spent = budget.used + retries.seconds_spent + (kept.seconds if kept else 0)
            explainer = Explainer(self.mode, feedback, self.solutions, self.open_session, budget)
            for result in results:
                if failed := run.failed.get(result.id):
                    explainer.add_feedback(failed)
                    if failed.session is not session:
                        failed.session.close()
        if any(result.status != "passed" for result in results):
            require_room(Path(tempfile.gettempdir()), limits.disk_mb)  # it may have filled since
        # Tasks that needed more of their file shared the state that it sets up.
        is_plain = tasks is None and not retries.used and not explainer.warnings
        return CodeResult(
            status="graded",
            tasks=results,
            notes=notes,
            protections=session.protections,
            warnings=explainer.warnings,
            doubts=retries.doubts(),
            basis=self._reuse.basis(program, spent) if self._reuse and is_plain else None,
        )


def _verdicts(task: TaskResult) -> list[tuple[str, bool]]:
    return [(check.name, check.failure is None) for check in task.checks]


def _grader_error(error: Exception) -> CodeResult:
    is_explained = isinstance(error, ReferenceFailed | MachineFault)
    message = str(error) if is_explained else "".join(traceback.format_exception(error))
    return CodeResult(status="grader_error", message=message)
