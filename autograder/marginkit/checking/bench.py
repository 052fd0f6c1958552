"""What stays the same from one submission to the next: checks, workers and right answers."""

from contextlib import closing
from typing import Any

from marginkit.assignment.layout import Assignment
from marginkit.checking import catalogue
from marginkit.checking.callers import REFERENCE_SECONDS, Caller, Reference, ReferenceFailed
from marginkit.checking.diagnosis import Known, observe
from marginkit.checking.lookahead import Script
from marginkit.checking.suite import Check, collect
from marginkit.checking.verdicts import run_check
from marginkit.errors import UserError
from marginkit.intake.program import Program, Unreadable, read_program
from marginkit.intake.work import Work
from marginkit.sandbox import wire
from marginkit.sandbox.launcher import Launcher
from marginkit.sandbox.loader import records_in
from marginkit.sandbox.session import Session, StandIn

RECORDING = "checks/recorded.bin"


def record_classes(assignment: Assignment) -> dict[str, Any]:
    modules = [name.removesuffix(".py") for name in assignment.manifest.code.provided]
    found = [records_in(assignment.import_module(module)) for module in modules]
    return {name: record for records in found for name, record in records.items()}


class Bench:
    """With `public_only`, it judges as the handout does: no hidden check, and no stand-in."""

    def __init__(
        self, assignment: Assignment, launcher: Launcher, public_only: bool = False
    ) -> None:
        self.assignment, self.launcher = assignment, launcher
        self.public_only = public_only or assignment.is_handout
        self.records = record_classes(assignment)
        self.suite = collect(assignment, self.public_only)
        self.scripts: dict[str, Script] = {}  # by task
        self._vouched: set[str] = set()
        self._known: dict[str, list[Known]] = {}
        self._mistakes: list[catalogue.Variant] | None = None
        self._solutions: Session | None = None
        answers = {}
        if assignment.is_handout:
            answers, known = wire.decode((assignment.root / RECORDING).read_bytes(), {})
            self._known = {task: [Known(*row) for row in rows] for task, rows in known.items()}
        else:
            self._solutions = self.session(self._read_solutions())
        self.reference = Reference(self._solutions, self.records, answers)

    def session(self, program: Program) -> Session:
        manifest = self.assignment.manifest
        seconds = manifest.limits.call_seconds
        return Session(self.launcher, program, manifest.code.provided, self.records, seconds)

    def close(self) -> None:
        if self._solutions:
            self._solutions.close()

    def stand_in(self, task: str) -> StandIn:
        """The reference function. It has a worker too, since students choose its arguments."""
        manifest, solutions = self.assignment.manifest, self._solutions
        assert solutions
        function, seconds = manifest.tasks[task].function, manifest.limits.call_seconds
        return lambda args, kwargs: solutions.call(function, args, kwargs, seconds, lenient=True)

    def vouch_for(self, check: Check) -> None:
        """Before a check costs anyone a point, make sure that the reference passes it."""
        if self._solutions and check.name not in self._vouched:
            solutions = Caller(self._solutions, REFERENCE_SECONDS)
            if miss := run_check(check, solutions, self.reference):
                why = f"{type(miss.error).__name__}: {getattr(miss.error, 'message', miss.error)}"
                raise ReferenceFailed(f"The reference solution fails {check.name}. {why}")
            self._vouched.add(check.name)

    def known(self, task: str) -> list[Known]:
        """How the task's mistakes behave. Worked out the first time that someone fails it."""
        if task not in self._known and self._solutions:
            if self._mistakes is None:
                self._mistakes = catalogue.read_catalogue(self.assignment, "mistake")
            right = observe(self.suite[task], self._solutions, self.reference)
            known = [Known("", "", right)]
            with closing(self.session(self._solutions.program)) as session:
                for mistake in (m for m in self._mistakes if m.task == task):
                    work = catalogue.as_work([mistake], self.assignment)
                    session.program = read_program(work, self.assignment)
                    session.reload()
                    seen = observe(self.suite[task], session, self.reference)
                    known.append(Known(mistake.id, mistake.hint, seen))
            self._known[task] = known
        return self._known.get(task, [])

    def recording(self) -> bytes:
        """What the handout needs in place of the solutions and the mistakes: their outputs."""
        assert self.public_only
        tasks = self.assignment.manifest.scored_tasks
        try:
            for check in (check for task in tasks for check in self.suite[task]):
                self.vouch_for(check)
        except ReferenceFailed as fault:
            raise UserError(str(fault)) from None
        known = {task: self.known(task) for task in tasks}
        return wire.encode([self.reference.answers, known])

    def _read_solutions(self) -> Program:
        try:
            program = read_program(Work(catalogue.solution_files(self.assignment)), self.assignment)
        except Unreadable as reason:
            raise UserError(f"{self.assignment.solutions}: {reason}") from None
        for id, task in self.assignment.manifest.tasks.items():
            if not program.is_written(task.function):
                raise UserError(f'tasks."{id}".function: no solution defines {task.function}.')
        return program
