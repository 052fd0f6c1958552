"""A submission's functions for use outside the checks, as in the report."""

import dataclasses
from collections.abc import Iterator
from contextlib import closing, contextmanager

from marginkit.assignment.layout import Assignment
from marginkit.checking.bench import record_classes
from marginkit.checking.callers import Caller
from marginkit.errors import UserError
from marginkit.intake.program import Unreadable, read_program
from marginkit.intake.work import Work
from marginkit.sandbox.faults import CallFailed
from marginkit.sandbox.launcher import open_launcher
from marginkit.sandbox.policy import Confinement, policy_for
from marginkit.sandbox.session import Session

__all__ = ["CallFailed", "open_functions"]

# Experiments are far larger than checks.
CALL_SECONDS = 300
TOTAL_SECONDS = 1200
MEMORY_MB = 4096
REPLY_MB = 256


@contextmanager
def open_functions(
    assignment: Assignment, work: Work, *, confinement: Confinement = "required"
) -> Iterator[Caller]:
    try:
        program = read_program(work, assignment)
    except Unreadable as reason:
        raise UserError(str(reason)) from None
    manifest = assignment.manifest
    policy = dataclasses.replace(policy_for(assignment, confinement), memory_mb=MEMORY_MB)
    with closing(open_launcher(policy)) as launcher:
        records, seconds = record_classes(assignment), manifest.limits.call_seconds
        session = Session(launcher, program, manifest.code.provided, records, seconds, REPLY_MB)
        with closing(session):
            session.start()
            yield Caller(session, CALL_SECONDS, TOTAL_SECONDS)
