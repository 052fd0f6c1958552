"""Starting a Grader. Importing this module is quick, as it brings neither NumPy nor pytest."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from marginkit.assignment.layout import Assignment
from marginkit.grading.mode import Mode
from marginkit.sandbox.host.launcher import open_launcher
from marginkit.sandbox.plan import records_in
from marginkit.sandbox.policy import Policy

if TYPE_CHECKING:
    from marginkit.grading.grader import Grader


def record_classes(assignment: Assignment) -> dict[str, Any]:
    records: dict[str, Any] = {}
    for file in assignment.manifest.code.provided:
        records |= records_in(assignment.import_module(file.removesuffix(".py")))
    return records


@contextmanager
def open_grader(
    assignment: Assignment, policy: Policy, mode: Mode = Mode.FULL
) -> Iterator["Grader"]:
    with closing(open_launcher(policy)) as launcher:
        # Imported only now, so that it overlaps with the launcher's own imports.
        from marginkit.grading.grader import Grader
        from marginkit.grading.set_up import prove_set_up

        with closing(Grader(assignment, launcher, mode)) as grader:
            if mode is Mode.FULL:
                prove_set_up(assignment, launcher)
            yield grader
