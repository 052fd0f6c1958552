"""The reference solution and the known mistakes, each running in a worker. For staff only."""

from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from functools import cached_property
from typing import Any

from marginkit.assignment.inputs import solution_files
from marginkit.assignment.layout import Assignment
from marginkit.checking.callers import Caller, Runner
from marginkit.checking.cases import CheckSkipped, run_check
from marginkit.checking.lookahead import Lookahead, Script
from marginkit.checking.reference import REFERENCE_SECONDS, Reference, ReferenceFailed
from marginkit.checking.suite import Check, Suite
from marginkit.errors import UserError
from marginkit.feedback import catalogue
from marginkit.feedback.diagnosis import KnownMistake, observe
from marginkit.grading.recording import encode_recording
from marginkit.intake.files import SubmissionFiles
from marginkit.program.reader import Program, Unreadable, read_program
from marginkit.sandbox.host.session import Session, StandIn


class LiveSolutions:
    """Whatever is worked out here is kept for the next submission."""

    def __init__(
        self,
        assignment: Assignment,
        suite: Suite,
        records: Mapping[str, Any],
        open_session: Callable[[Program], Session],
    ) -> None:
        self._assignment, self._suite, self._open_session = assignment, suite, open_session
        self._session = open_session(_read_solutions(assignment))
        self.libraries = self._session.program.libraries
        self.reference = Reference(self._session, records, {})
        self._vouched: set[str] = set()
        self._scripts: dict[str, Script] = {}
        self._mistakes: dict[str, list[KnownMistake]] = {}

    def close(self) -> None:
        self._session.close()

    def stand_in(self, task: str) -> StandIn:
        """The reference function. It is in a worker too, since students choose its arguments."""
        manifest, session = self._assignment.manifest, self._session
        function, seconds = manifest.tasks[task].function, manifest.limits.call_seconds
        return lambda args, kwargs: session.call(function, args, kwargs, seconds, lenient=True)

    def script(self, task: str) -> Script:
        if task not in self._scripts:
            recorder = Lookahead(self._session)
            for check in self._suite[task]:
                if not check.required:
                    self._prove(check, recorder)
            self._scripts[task] = recorder.calls_made
        return self._scripts[task]

    def vouch_for(self, check: Check) -> None:
        """Before a check costs anyone a point, make sure that the reference passes it."""
        if check.name not in self._vouched:
            self._prove(check, self._session)

    def example(self, task: str) -> Any:
        """The reference's result on the task's first public check. None if it has none."""
        caller = Caller(self._session, REFERENCE_SECONDS)
        for check in self._suite[task]:
            if check.public and not check.required and caller.last_result is None:
                with suppress(CheckSkipped):
                    run_check(check, caller, self.reference)
        return caller.last_result

    def known_mistakes(self, task: str) -> list[KnownMistake]:
        """How the task's mistakes behave. Worked out the first time that someone fails it."""
        if task not in self._mistakes:
            checks = self._suite[task]
            known = []
            with closing(self._open_session(self._session.program)) as session:
                for mistake in self._catalogue:
                    if mistake.task == task:
                        work = catalogue.as_work([mistake], self._assignment)
                        session.program = read_program(work, self._assignment)
                        session.reload()
                        behaviour = observe(checks, session, self.reference).behaviour
                        known.append(KnownMistake(mistake.id, mistake.hint, behaviour))
            self._mistakes[task] = known
        return self._mistakes[task]

    def recording(self) -> bytes:
        """For the handout. It holds every answer given so far, so no hidden check may have run."""
        tasks = self._assignment.manifest.scored_tasks
        try:
            for task in tasks:
                for check in self._suite[task]:
                    assert check.public
                    self.vouch_for(check)
        except ReferenceFailed as fault:
            raise UserError(str(fault)) from None
        mistakes = {task: self.known_mistakes(task) for task in tasks}
        examples = {task: self.example(task) for task in tasks}
        return encode_recording(self.reference, mistakes, examples)

    @cached_property
    def _catalogue(self) -> list[catalogue.Variant]:
        return catalogue.read_catalogue(self._assignment, "mistake")

    def _prove(self, check: Check, runner: Runner) -> None:
        with suppress(CheckSkipped):
            if failed := run_check(check, Caller(runner, REFERENCE_SECONDS), self.reference):
                error = failed.error
                why = f"{type(error).__name__}: {getattr(error, 'message', error)}"
                raise ReferenceFailed(f"The reference solution fails {check.name}. {why}")
        self._vouched.add(check.name)


def _read_solutions(assignment: Assignment) -> Program:
    try:
        program = read_program(SubmissionFiles(solution_files(assignment)), assignment)
    except Unreadable as reason:
        raise UserError(f"{assignment.solutions}: {reason}") from None
    for id, task in assignment.manifest.tasks.items():
        if not program.is_written(task.function):
            raise UserError(f'tasks."{id}".function: no solution defines {task.function}.')
    return program
