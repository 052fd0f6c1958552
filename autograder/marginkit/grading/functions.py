"""A submission's functions for use outside the checks, as in the report."""

import dataclasses
from collections.abc import Iterator
from contextlib import closing, contextmanager

from marginkit.assignment.layout import Assignment
from marginkit.checking.callers import Caller
from marginkit.errors import UserError
from marginkit.grading.grader import record_classes
from marginkit.intake.files import SubmissionFiles
from marginkit.program.reader import Unreadable, read_program
from marginkit.sandbox.host.faults import CallFailed
from marginkit.sandbox.host.launcher import open_launcher
from marginkit.sandbox.host.policies import policy_for
from marginkit.sandbox.host.session import Session
from marginkit.sandbox.policy import Confinement

__all__ = ["CallFailed", "open_functions"]

# Experiments are far larger than checks.
CALL_SECONDS = 300
TOTAL_SECONDS = 1200
MEMORY_MB = 4096
REPLY_MB = 256


@contextmanager
def open_functions(
    assignment: Assignment, work: SubmissionFiles, *, confinement: Confinement = "required"
) -> Iterator[Caller]:
    try:
        program = read_program(work, assignment)
    except Unreadable as reason:
        raise UserError(str(reason)) from None
    manifest = assignment.manifest
    policy = dataclasses.replace(policy_for(assignment, confinement), memory_mb=MEMORY_MB)
    with closing(open_launcher(policy)) as launcher:
        records, seconds = record_classes(assignment), manifest.limits.call_seconds
        session = Session(launcher, program, records, seconds, max_reply_mb=REPLY_MB)
        with closing(session):
            session.start()
            yield Caller(session, CALL_SECONDS, TOTAL_SECONDS)
