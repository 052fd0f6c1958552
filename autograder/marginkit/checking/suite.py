"""The assignment's checks, collected by pytest once and then run on every submission."""

import contextlib
import inspect
import io
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import pytest
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

from marginkit.assignment.layout import Assignment
from marginkit.checking.api import Case, Family, Functions
from marginkit.checking.results import CheckResult, Failure
from marginkit.errors import UserError

MARKER = "task(id): the task that a check belongs to"


@dataclass(frozen=True)
class Check:
    name: str
    public: bool
    required: bool
    weight: float
    family: Family
    function: Callable[..., Any]
    parameters: dict[str, Any]  # from pytest.mark.parametrize
    fixtures: frozenset[str]
    slip_checks: dict[str, str] = field(default_factory=dict)  # its task's: their names, by title

    @property
    def special(self) -> bool:
        return self.family.special

    @property
    def is_for_slips(self) -> bool:
        return self.special and not self.family.inputs

    def run(self, submission: Functions, reference: Functions, case: Case) -> Any:
        offered = {"submission": submission, "reference": reference, "case": case}
        return self.function(**self.parameters, **{name: offered[name] for name in self.fixtures})

    def result(self, failure: Failure | None) -> CheckResult:
        return CheckResult(
            name=self.name,
            title=self.family.title,
            public=self.public,
            required=self.required,
            special=self.special,
            weight=self.weight,
            failure=failure,
        )


Suite = dict[str, list[Check]]  # by task


def check_from(item: pytest.Function) -> Check:
    parameters: dict[str, Any] = dict(item.callspec.params) if hasattr(item, "callspec") else {}
    family = parameters.pop("case") if isinstance(parameters.get("case"), Family) else None
    fixtures = frozenset(inspect.signature(item.obj).parameters) - set(parameters)
    offered = {"submission", "reference", "case"} if family else {"submission", "reference"}
    if unknown := fixtures - offered:
        raise UserError(
            f"{item.nodeid} asks for the fixture `{min(unknown)}`. A check can take `submission`, "
            "`reference`, and arguments from @cases or @pytest.mark.parametrize."
        )
    title = (inspect.getdoc(item.obj) or item.name).partition("\n")[0]
    marker = item.get_closest_marker("task")
    options = marker.kwargs if marker else {}
    return Check(
        name=f"{item.path.name}::{item.name}",
        public="public" in item.nodeid.partition("::")[0].split("/")[:-1],
        required=bool(options.get("required")),
        weight=options.get("weight", 1),
        family=family or Family(title, [()]),
        function=item.obj,
        parameters=parameters,
        fixtures=fixtures,
    )


def collect(assignment: Assignment, with_hidden: bool) -> Suite:
    folder = assignment.autograder / "checks"
    assignment.import_module("checks")
    collector = _Collector()
    # Relative, since pytest reads a [ in a path as the start of a test's parameters.
    subfolders = ["public", "hidden"] if with_hidden else ["public"]
    arguments = [
        *subfolders,
        *("--confcutdir", str(folder)),  # or it lists each folder above, and fails on a closed one
        *("--collect-only", "-q", "--noconftest", "-c", os.devnull, "--rootdir", str(folder)),
        *("-p", "no:cacheprovider", "-p", "no:faulthandler", "--disable-plugin-autoload"),
        *("--capture=no", "--assert=plain", "-o", f"markers={MARKER}"),
    ]
    # The user's own pytest settings must not choose which checks grade the class.
    settings = {key: os.environ.pop(key) for key in list(os.environ) if key.startswith("PYTEST_")}
    try:
        with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()) as output:
            status = pytest.main(arguments, plugins=[collector])
    finally:
        os.environ.update(settings)
    if status != pytest.ExitCode.OK:
        raise UserError(f"The checks in {folder} could not be loaded:\n{output.getvalue()[-3000:]}")
    return _sort_by_task(collector.items, assignment, with_hidden)


class _Collector:
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self.items = [item for item in items if isinstance(item, pytest.Function)]


def _sort_by_task(items: list[pytest.Function], assignment: Assignment, with_hidden: bool) -> Suite:
    suite: Suite = defaultdict(list)
    for item in items:
        marker = item.get_closest_marker("task")
        if marker is None or len(marker.args) != 1:
            raise UserError(f'{item.nodeid} must name one task. Mark it with @task("ID").')
        if not (evaluate_skip_marks(item) or evaluate_xfail_marks(item)):
            suite[str(marker.args[0])].append(check_from(item))
    for id in assignment.manifest.scored_tasks:
        if with_hidden and not any(check.weight and not check.special for check in suite[id]):
            lacks = "only special checks" if any(c.special for c in suite[id]) else "no check"
            raise UserError(f'Task {id} has points but {lacks}. Mark one with @task("{id}").')
    for id, checks in suite.items():
        for_slips = {check.family.title: check.name for check in checks if check.is_for_slips}
        suite[id] = [replace(check, slip_checks=for_slips) for check in checks]
    return suite
