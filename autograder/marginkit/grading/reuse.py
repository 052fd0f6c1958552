"""After an edit to the checks, keeping the results that a fresh run would only repeat.

A task is run again unless its checks are as they were, nothing that it rests on has changed, and
the submission's tasks cannot affect one another through state or through the time that they share.
"""

import math
from collections.abc import Collection

from marginkit.assignment.manifest import Manifest
from marginkit.checking.digests import task_digests
from marginkit.checking.results import Basis, CodeResult, TaskResult
from marginkit.checking.suite import Suite
from marginkit.grading.retries import TRIAL_SHARE
from marginkit.grading.state import may_keep_state
from marginkit.program.reader import Program

# Of a submission's time. Below it, no task can have lost anything for the time that others took.
SAFE_SHARE = 0.75 * TRIAL_SHARE


class Reuse:
    def __init__(self, manifest: Manifest, suite: Suite, libraries: Collection[str]) -> None:
        """`libraries` are those that the solutions import."""
        self._manifest = manifest
        self._libraries = {*libraries, *manifest.code.preload}
        self._digests = task_digests(suite)  # before any check has run, and filled its caches

    def kept(self, earlier: CodeResult) -> dict[str, TaskResult]:
        """`earlier` is of the same files, and only the code of the checks has changed since."""
        if not earlier.basis:
            return {}
        before = earlier.basis.digests
        changed = {
            task.id
            for task in earlier.tasks
            if task.id not in before or before[task.id] != self._digests.get(task.id)
        }
        return {
            task.id: task
            for task in earlier.tasks
            if task.id not in changed
            and (_stands_alone(task) or changed.isdisjoint(self._manifest.helpers(task.id)))
        }

    def basis(self, program: Program, seconds: float) -> Basis | None:
        """For a result whose tasks took this long in all. None if it should not be reused."""
        if seconds > SAFE_SHARE * self._manifest.limits.submission_seconds:
            return None
        if may_keep_state(program, self._libraries):
            return None
        return Basis(digests=self._digests, seconds=math.ceil(seconds))


def _stands_alone(task: TaskResult) -> bool:
    """Whether its result holds whichever of its helpers pass, and so whichever are replaced."""
    return task.status == "passed" and not task.stood_in
