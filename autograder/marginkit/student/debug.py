"""Making the reported call in this process, so that breakpoint() and debuggers work."""

import bdb
import pdb
import re
import sys
import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import chdir, closing, suppress
from typing import Any, NoReturn

import click

from marginkit.assignment.layout import Assignment
from marginkit.checking.api import Case, OutOfContract
from marginkit.checking.attempts import SHARE_AFTER_TIMEOUT, TaskRunner
from marginkit.checking.callers import Caller
from marginkit.checking.cases import FailedCase, try_case
from marginkit.checking.suite import Check
from marginkit.errors import UserError
from marginkit.feedback import display
from marginkit.feedback.clues import syntax_error
from marginkit.feedback.failures import explain
from marginkit.feedback.shrinking import shrink
from marginkit.grading.explaining import failure_to_show
from marginkit.grading.grader import Grader
from marginkit.program.reader import Program, Unreadable, read_program
from marginkit.program.statements import Extent
from marginkit.sandbox import lent, wire
from marginkit.sandbox.host.session import plan_for
from marginkit.sandbox.protocol import FaultKind
from marginkit.sandbox.worker.loader import Loader, describe
from marginkit.student.folder import open_own_grader, read_folder, working_folder
from marginkit.student.terminal import failure_lines

KEYS = "Type n for the next line, p NAME to print a value, c to carry on, or q to quit."
_BREAKPOINT = re.compile(r"^[^#\n]*\b(breakpoint|set_trace)\(", re.MULTILINE)


class Finished(BaseException):
    """The reported call is over. Not an Exception, which would count as a failed check."""


class LocalRunner:
    """Takes the place of a worker, with no limits, and with prints going straight to the screen."""

    prints = ""
    seconds_spent = 0.0

    def __init__(self, program: Program, failed: FailedCase | None) -> None:
        self.program, self._failed = program, failed
        plan = plan_for(program)
        plan.data_files = {}  # they are already here
        self._loader = Loader(plan, stand_in=print)  # never called: there are no stand-ins
        self._loader.load()

    def call(
        self, function: str, args: Sequence[Any], kwargs: Mapping[str, Any], seconds: float
    ) -> Any:
        handles: list[Callable[..., Any]] = []
        content = wire.encode(list(args), handles)
        copies = wire.decode(content, self._loader.records, handles.__getitem__)
        run = self._loader.function(function)
        reported = self._failed and self._failed.call
        if not reported or display.show(list(args)) == display.show(reported[1]):
            self._debug(run, copies, kwargs)
        hook = sys.breakpointhook
        sys.breakpointhook = lambda *args, **kwargs: None  # this call is not the reported one
        try:
            return run(*copies, **kwargs)
        finally:
            sys.breakpointhook = hook
            lent.advance(args, lent.states(copies))

    def timed(self, function: str, args: Sequence[Any], seconds: float) -> tuple[Any, float]:
        return self.call(function, args, {}, seconds), 0.0

    def _debug(self, run: Callable[..., Any], args: list[Any], kwargs: Any) -> NoReturn:
        will_crash = self._failed and self._failed.kind is FaultKind.RAISED
        is_in_an_editor = sys.gettrace() is not None or "debugpy" in sys.modules
        try:
            if will_crash or is_in_an_editor or _has_breakpoint(self.program):
                run(*args, **kwargs)
            else:
                click.echo(f"Stopped at the first line. {KEYS}")
                pdb.runcall(run, *args, **kwargs)
        except (bdb.BdbQuit, SystemExit):
            pass
        except (Exception, KeyboardInterrupt) as error:
            self._stop_at(error)
        raise Finished

    def _stop_at(self, error: BaseException) -> None:
        """Open the debugger in the student's last frame, and not deep within a library."""
        entries, entry = [], error.__traceback__
        while entry:
            if entry.tb_frame.f_code.co_filename in self.program.modules:
                entries.append(entry)
            entry = entry.tb_next
        click.echo(f"Stopped at {describe(error)}\nType p NAME to print a value, or q to quit.")
        if entries:
            entries[-1].tb_next = None
            with suppress(bdb.BdbQuit, SystemExit):
                pdb.post_mortem(entries[0])


def debug(assignment: Assignment, tasks: list[str] | None) -> bool:
    """Debug the case that `check` reports for the first task that fails. True if none does."""
    work = read_folder(assignment)
    try:
        program = read_program(work, assignment, tasks, extent=Extent.SET_UP)
    except Unreadable as reason:
        raise UserError(str(reason)) from None
    written = [
        id
        for id in tasks or assignment.manifest.scored_tasks
        if program.is_written(assignment.manifest.tasks[id].function)
    ]
    if not written:
        raise UserError("There is nothing to debug: none of those tasks is written yet.")
    with open_own_grader(assignment, work, tasks) as grader, chdir(working_folder(assignment)):
        for id in written:
            if failed := _reported_case(grader, program, id):
                click.echo(f"{id} failed: {failed.check.family.title}")
                click.echo(
                    textwrap.indent("\n".join(failure_lines(explain(failed, program))), "  ")
                )
                if not syntax_error(failed, program) and not failed.check.required:
                    _run_here(grader, program, failed.check, failed.case, failed)
                return False
            click.echo(f"{id} passed.")
        checks = [check for id in written for check in grader.suite[id] if check.family.inputs]
        if _has_breakpoint(program):
            click.echo(f"Nothing fails, so this is the first case: {checks[0].family.title}")
            _run_here(grader, program, checks[0], checks[0].family.inputs[0], None)
    return True


def _reported_case(grader: Grader, program: Program, id: str) -> FailedCase | None:
    """Found in a worker, as `check` finds it, so that no breakpoint stops on the way."""
    manifest, solutions = grader.assignment.manifest, grader.solutions
    with closing(grader.open_session(program)) as session:
        runner = TaskRunner(id, grader.suite[id], manifest, solutions, session)
        attempt = runner.plain_attempt()
        if not attempt.failed:
            return None
        submission, failed = runner.caller(()), failure_to_show(attempt)
        submission.call_seconds *= SHARE_AFTER_TIMEOUT
        return shrink(failed.check, failed, submission, solutions.reference)


def _run_here(
    grader: Grader, program: Program, check: Check, case: Case, failed: FailedCase | None
) -> None:
    with suppress(Finished, OutOfContract):
        try_case(check, case, Caller(LocalRunner(program, failed), 0), grader.solutions.reference)


def _has_breakpoint(program: Program) -> bool:
    return any(_BREAKPOINT.search(module.text) for module in program.modules.values())
