"""Running the public checks in this process, so that breakpoint() and debuggers work."""

import textwrap
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import chdir, closing
from typing import Any

import click

from marginkit.assignment.layout import Assignment
from marginkit.checking.callers import Caller
from marginkit.checking.verdicts import explain, run_check
from marginkit.errors import UserError
from marginkit.intake.program import Program, Unreadable, read_program
from marginkit.sandbox import faults, wire
from marginkit.sandbox.calls import perform
from marginkit.sandbox.loader import Loader, Plan
from marginkit.sandbox.session import plan_for
from marginkit.student.folder import open_station, read_folder, working_folder
from marginkit.student.terminal import failure_lines


class LocalRunner:
    """Takes the place of a worker, with no limits, and with prints going straight to the screen."""

    prints = ""
    seconds_spent = 0.0

    def __init__(
        self, program: Program, provided: Sequence[str], records: Mapping[str, Any]
    ) -> None:
        self.program, self._records = program, records
        plan = Plan(**plan_for(program, provided))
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
        reply = perform(self._loader, function, copies, dict(kwargs), lenient=False)
        parameters = self.program.functions[function].parameters
        return faults.result_of(reply, function, parameters, args, self._records)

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
    with closing(open_station(assignment, work, [])) as station, chdir(working_folder(assignment)):
        bench = station.bench
        submission = Caller(LocalRunner(program, manifest.code.provided, bench.records), 0)
        for id in tasks or manifest.scored_tasks:
            for check in bench.suite[id]:
                if check.required:
                    click.echo(
                        f"{id}: left out here, as it needs a time limit: {check.family.title}"
                    )
                elif miss := run_check(check, submission, bench.reference):
                    lines = failure_lines(explain(miss, program, manifest))
                    click.echo(f"{id} failed: {check.family.title}")
                    click.echo(textwrap.indent("\n".join(lines), "  "))
                    return False
                else:
                    click.echo(f"{id} passed: {check.family.title}")
    return True
