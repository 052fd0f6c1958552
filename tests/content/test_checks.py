"""The assignment's own checks: ordinary inputs are ordinary, and the points are tidy."""

import ast
import re

import numpy as np
import pytest

from marginkit.assignment.layout import open_assignment
from marginkit.checking.suite import collect
from support import ROOT

ASSIGNMENT = open_assignment(ROOT)
EXAMPLE = "the handout's worked example"


def module(name):
    return ASSIGNMENT.import_module(f"checks.{name}")


@pytest.fixture(scope="module")
def suite():
    return collect(ASSIGNMENT, with_hidden=True)


def ordinary_cases(suite, *tasks):
    checks = [check for task in tasks for check in suite[task] if not check.special]
    families = [check.family for check in checks if not check.required]
    return [case for family in families if family.title != EXAMPLE for case in family.inputs]


def test_every_task_has_whole_twentieths_and_most_of_them_are_public(suite):
    for id in ASSIGNMENT.manifest.scored_tasks:
        ordinary = [check for check in suite[id] if not check.special]
        assert all(check.weight % 1 == 0 for check in ordinary), id
        assert sum(check.weight for check in ordinary) == 14, id
        assert sum(check.weight for check in ordinary if check.public) == 8, id


def test_the_worked_example_is_the_first_check(suite):
    for id in [*module("public.worked_examples").EXAMPLES, "6.1"]:
        assert (suite[id][0].family.title, suite[id][0].public) == (EXAMPLE, True), id


def test_ordinary_rows_have_no_repeats_or_zeros_and_their_classes_differ_in_size(suite):
    fitted = ["1.2", "1.4", "2.2", "2.3", "2.5", "3.2", "3.3", "4.3", "5.1", "5.3", "5.4", "6.1"]
    for X, y, *_ in ordinary_cases(suite, *fitted, "7.1"):
        assert X.all() and len(X) > X.shape[1] > 1
        assert all(len(set(column)) == len(X) for column in X.T)
        assert y.sum() != 0 and min((y > 0).sum(), (y < 0).sum()) > 1


def test_ordinary_searches_have_one_best_stump_that_is_neither_perfect_nor_at_an_end(suite):
    oracles, boosting = module("hidden.oracles"), module("public.judge_boosting")
    problems = [case[:3] for case in ordinary_cases(suite, "3.2")]
    for X, y, rounds in ordinary_cases(suite, "4.3"):
        run = boosting.replay(ASSIGNMENT.import_functions().adaboost(X, y, rounds), X, y, rounds)
        assert not (run.margins > 0).all(axis=1).any()
        problems += [(X, y, w) for w in run.weights[:-1]]
    for X, y, w in problems:
        votes = oracles.rivals(X)
        errors = (votes != (y > 0)) @ w
        best, second = np.sort(errors)[:2]
        assert 0.01 < best < second - 1e-3
        assert 1 < votes[errors.argmin()].sum() < len(y) - 1


def test_public_svm_inputs_leave_no_room_for_the_solver_to_differ(suite):
    """They are compared with recorded counts, so no row may lie near a boundary."""
    reference, oracles = ASSIGNMENT.import_functions(), module("hidden.oracles")

    def public(task):
        checks = [c for c in suite[task] if c.public and c.family.title != EXAMPLE]
        return [case for check in checks for case in check.family.inputs]

    grids = [case[:5] for case in public("2.3")]
    grids += [(X, y, folds, [C], [gamma]) for X, y, folds, C, gamma, _ in public("2.2")]
    ranges = [oracles.accuracy_ranges(reference, *case) for case in public("1.4")]
    ranges += [oracles.cv_ranges(reference, *case) for case in grids]
    ranges += [oracles.rate_ranges(reference, *case) for case in public("7.1")]
    assert all((low == high).all() for low, high in ranges)
    best_cells = module("hidden.test_hidden_cross_validation").best_cells
    assert all(best_cells(reference, case).sum() == 1 for case in public("2.5"))


def test_a_mistyped_role_is_named():
    with pytest.raises(ValueError, match='there is no role "W"'):
        module("public.shrinking").simpler("X y W")


def test_the_content_imports_only_engine_names_that_the_manual_shows():
    rows = (ROOT / "docs/authoring.md").read_text(encoding="utf-8")
    folders = ["autograder/checks", "autograder/mistakes", "autograder/alternatives"]
    folders += ["solutions", "reports", "data"]
    imported = set()
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("marginkit"):
                imported |= {(node.module, alias.name) for alias in node.names}
            elif isinstance(node, ast.Import):
                assert not any(alias.name.startswith("marginkit") for alias in node.names), path
    shown = {
        (row[1], name)
        for row in re.finditer(r"(?m)^\| `(marginkit[\w.]*)` \|(.*)", rows)
        for name in re.findall(r"`(\w+)`", row[2])
    }
    assert imported <= shown, sorted(imported - shown)
