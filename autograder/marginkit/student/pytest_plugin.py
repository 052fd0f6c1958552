"""Plain `pytest` on the checks. Each test reports what the engine's own grading found."""

from pathlib import Path

import pytest

from marginkit.assignment.layout import HANDOUT_MANIFEST, open_assignment, open_handout
from marginkit.checking.results import CodeResult
from marginkit.checking.suite import MARKER, check_from
from marginkit.grading.start import open_grader
from marginkit.intake.archives import read_work
from marginkit.sandbox.host.policies import policy_for
from marginkit.student.folder import open_own_grader, read_folder
from marginkit.student.terminal import explanation, failure_lines


class Plugin:
    def __init__(self, checks: Path) -> None:
        if (checks.parent / HANDOUT_MANIFEST).is_file():
            self.assignment = open_handout(checks.parent)
        else:
            self.assignment = open_assignment(checks.parents[1])
        self.assignment.import_module("checks")
        self._result: CodeResult | None = None

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", MARKER)

    @pytest.fixture
    def submission(self) -> None:
        """The student's functions. The engine supplies them when it runs the check."""

    @pytest.fixture
    def reference(self) -> None:
        """The right answers, supplied likewise."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        id, manifest = _task_of(pyfuncitem), self.assignment.manifest
        if id is None:
            return None
        if id not in manifest.scored_tasks:
            pytest.skip(f"task {id} is not set")
        if self._result is None:
            wanted = set(map(_task_of, pyfuncitem.session.items))
            tasks = [task for task in manifest.scored_tasks if task in wanted]
            self._result = self._grade(pyfuncitem.config.getoption("submission", None), tasks)
        if self._result.status != "graded":
            pytest.fail(self._result.message, pytrace=False)
        task = next(task for task in self._result.tasks if task.id == id)
        name = check_from(pyfuncitem).name
        if name not in (check.name for check in task.checks):
            pytest.skip("the check skipped itself")
        failed = {check.name: check.failure for check in task.checks if check.failure}
        if name in failed:
            is_first = name == next(iter(failed))
            text = (
                explanation(task, manifest) if is_first else "\n".join(failure_lines(failed[name]))
            )
            pytest.fail(text, pytrace=False)
        return True

    def _grade(self, path: Path | None, tasks: list[str]) -> CodeResult:
        assignment = self.assignment
        if assignment.is_handout:
            work = read_folder(assignment)
            opening = open_own_grader(assignment, work, tasks)
        else:
            work = read_work(path or assignment.solutions)
            opening = open_grader(assignment, policy_for(assignment, "required" if path else "off"))
        with opening as grader:
            return grader.grade(work, tasks)


def _task_of(item: pytest.Item) -> str | None:
    marker = item.get_closest_marker("task")
    return str(marker.args[0]) if marker else None
