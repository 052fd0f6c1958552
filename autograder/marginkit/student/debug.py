"""Running the public checks in this process, so that breakpoint() and debuggers work."""

import textwrap
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import chdir
from typing import Any

import click

from marginkit.assignment.layout import Assignment
from marginkit.checking.callers import Caller
from marginkit.checking.cases import CheckSkipped, run_check
from marginkit.errors import UserError
from marginkit.feedback.failures import explain
from marginkit.program.reader import Program, Unreadable, read_program
from marginkit.sandbox import protocol, wire
from marginkit.sandbox.host import faults
from marginkit.sandbox.host.session import plan_for
from marginkit.sandbox.worker.calls import perform
from marginkit.sandbox.worker.loader import Loader
from marginkit.student.folder import open_own_grader, read_folder, working_folder
from marginkit.student.terminal import failure_lines


class LocalRunner:
    """Takes the place of a worker, with no limits, and with prints going straight to the screen."""

    prints = ""
    seconds_spent = 0.0

    def __init__(self, program: Program, records: Mapping[str, Any]) -> None:
        self.program, self._records = program, records
        plan = plan_for(program)
        plan.data_files = {}  # they are already here
        self._loader = Loader(plan, stand_in=print)  # never called: there are no stand-ins
        self._loader.load()

    def call(
        self, function: str, args: Sequence[Any], kwargs: Mapping[str, Any], seconds: float
    ) -> Any:
        handles: list[Callable[..., Any]] = []
        copies = wire.decode(
            wire.encode(list(args), handles), self._loader.records, handles.__getitem__
        )
        outcome = perform(self._loader, protocol.Call(function, copies, dict(kwargs)))
        parameters = self.program.functions[function].parameters
        return faults.result_of(
            protocol.to_data(outcome), function, parameters, args, self._records
        )

    def timed(self, function: str, args: Sequence[Any], seconds: float) -> tuple[Any, float]:
        started = time.perf_counter()
        return self.call(function, args, {}, seconds), time.perf_counter() - started


def debug(assignment: Assignment, tasks: list[str] | None) -> bool:
    """Stop at the first failure, and return whether there was none."""
    manifest, work = assignment.manifest, read_folder(assignment)
    try:
        program = read_program(work, assignment, tasks)
    except Unreadable as reason:
        raise UserError(str(reason)) from None
    with open_own_grader(assignment, work, []) as grader, chdir(working_folder(assignment)):
        submission = Caller(LocalRunner(program, grader.records), 0)
        for id in tasks or manifest.scored_tasks:
            for check in grader.suite[id]:
                title = check.family.title
                if check.required:
                    click.echo(f"{id}: left out here, as it needs a time limit: {title}")
                    continue
                try:
                    failed = run_check(check, submission, grader.solutions.reference)
                except CheckSkipped:
                    continue
                click.echo(f"{id} {'failed' if failed else 'passed'}: {title}")
                if failed:
                    lines = failure_lines(explain(failed, program, manifest))
                    click.echo(textwrap.indent("\n".join(lines), "  "))
                    return False
    return True
