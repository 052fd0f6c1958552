"""After an edit to the checks, keeping the results that a fresh run would only repeat.

A task is run again unless its checks are as they were, nothing that it rests on has changed, and
the submission's tasks cannot affect one another through state or through the time that they share.
Of a task that had passed, only the new and the changed checks are run, as long as those pass too.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from marginkit.assignment.manifest import Manifest
from marginkit.checking.attempts import Passed
from marginkit.checking.digests import UNKNOWN, check_digests
from marginkit.checking.results import Basis, CodeResult, TaskResult
from marginkit.checking.suite import Suite
from marginkit.grading.retries import TRIAL_SHARE
from marginkit.grading.state import may_keep_state
from marginkit.program.reader import Program

# Of a submission's time. Below it, no task can have lost anything for the time that others took.
SAFE_SHARE = 0.75 * TRIAL_SHARE


@dataclass(frozen=True)
class Kept:
    """The results from before the edit."""

    manifest: Manifest
    tasks: dict[str, TaskResult]
    changed: set[str]  # the tasks whose checks are not as they were
    seconds: float  # that all the tasks took
    unchanged: set[str] = field(default_factory=set)  # the checks that are as they were, by name

    def may_run(self) -> list[str]:
        return [id for id in self.tasks if self.changed & {id, *self._rests_on(id)}]

    def result(self, id: str, result_now: Callable[[str], TaskResult]) -> TaskResult | None:
        """None if the task must be run again."""
        if id in self.changed:
            return None
        for helper in sorted(self._rests_on(id)):
            if _has_passed(result_now(helper)) != _has_passed(self.tasks[helper]):
                return None
        return self.tasks[id]

    def still_passed(self, id: str) -> Passed:
        """The checks that need not be run again, of a task that must."""
        if self.tasks[id].stood_in or not _has_passed(self.tasks[id]):
            return Passed()
        return Passed(self.unchanged & {c.name for c in self.tasks[id].checks}, self.seconds)

    def _rests_on(self, id: str) -> set[str]:
        """The reference stands in for a helper that fails, unless the task passes without it."""
        if _has_passed(self.tasks[id]) and not self.tasks[id].stood_in:
            return set()
        return self.tasks.keys() & self.manifest.helpers(id)


class Reuse:
    def __init__(self, manifest: Manifest, suite: Suite, libraries: Collection[str]) -> None:
        """`libraries` are those that the solutions import."""
        self._manifest = manifest
        self._libraries = {*libraries, *manifest.code.preload}
        self._suite = suite
        self._digests = check_digests(suite)  # before any check has run, and filled its caches

    def kept(self, earlier: CodeResult) -> Kept | None:
        """`earlier` is of the same files, and only the code of the checks has changed since."""
        if not earlier.basis:
            return None
        tasks = {task.id: task for task in earlier.tasks}
        changed, unchanged = set(), set()
        for id in tasks:
            before, now = earlier.basis.digests.get(id, "").split(), self._digests[id]
            if before != now or UNKNOWN in now:
                changed.add(id)
                known = set(before) - {UNKNOWN}
                pairs = zip(self._suite[id], now, strict=True)
                unchanged |= {check.name for check, digest in pairs if digest in known}
        if changed == tasks.keys() and not unchanged:
            return None
        return Kept(self._manifest, tasks, changed, earlier.basis.seconds, unchanged)

    def basis(self, program: Program, seconds: float) -> Basis | None:
        """For a result whose tasks took this long in all. None if it should not be reused."""
        if seconds > SAFE_SHARE * self._manifest.limits.submission_seconds:
            return None
        if may_keep_state(program, self._libraries):
            return None
        digests = {task: " ".join(listed) for task, listed in self._digests.items()}
        return Basis(digests=digests, seconds=math.ceil(seconds))


def _has_passed(task: TaskResult) -> bool:
    return task.status == "passed"
