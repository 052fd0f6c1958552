"""Points follow the size of the mistake."""

import random

import pytest

from marginkit.assignment.manifest import Task
from marginkit.checking import scoring
from marginkit.checking.results import CheckResult, Failure, TaskResult
from support import marginkit
from tiny import QUADRUPLE, RIGHT, grading, write_course

SPECIAL = """
from marginkit.checking.api import CHANGED_ARGUMENT, Wrong, slip, slip_check

@task("1.1")
@cases({}, special={"zero": [(0,)], "negative": [(-1,)], "huge": [(10**6,)], "a list": [([1],)]})
def test_special(submission, reference, case):
    result = submission.double(*case)
    if isinstance(result, float):
        slip("a whole number", Wrong("It should be an int."))
    assert result == reference.double(*case), "Not twice as much."

test_whole = slip_check("a whole number", ["1.1"])
test_arguments = slip_check(CHANGED_ARGUMENT, ["1.1"])
"""
IN_PLACE = "def double(x):\n    x *= 2\n    return x\n"


def double(body):
    return f"def double(x):\n    return {body}\n\n{QUADRUPLE}"


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with grading(write_course(tmp_path_factory.mktemp("course"), SPECIAL)) as grade:
        yield grade


@pytest.mark.parametrize(
    "script, score, failed",
    [
        (RIGHT, 2, []),
        (double("2 * x if x else 1"), 1.7, ["zero"]),
        (double("2 * x if x not in (0, -1, 10**6) else 1"), 1.4, ["zero", "negative", "huge"]),
        (double("2 * x if x == [1] else 2.0 * x"), 1.7, ["a whole number"]),
        (IN_PLACE + QUADRUPLE, 1.7, ["the arguments are left as they were"]),
        (double("0"), 0, ["small", "large", "negative", "huge", "a list"]),
        (double("x if x in (7, 8) else 2 * x"), 0, ["large"]),
    ],
)
def test_each_special_case_costs_a_little_and_opens_nothing(grade, script, score, failed):
    tasks = grade(script)
    assert [check.title for check in tasks["1.1"].checks if check.failure] == failed
    assert (tasks["1.1"].score, tasks["1.2"].score) == (score, 4)


def test_without_a_slip_check_a_changed_argument_fails_the_check_that_meets_it(tmp_path):
    check = """
    @task("1.1")
    def test_list(submission):
        assert submission.double([1]) == [1, 1]
    """
    with grading(write_course(tmp_path, check)) as grade:
        task = grade(IN_PLACE + QUADRUPLE)["1.1"]
    assert (task.score, task.message) == (1.33, "double changed its argument x. Work on a copy.")


def test_points_are_whole_hundredths_that_add_up():
    chance = random.Random(0)
    for _ in range(500):
        checks = [
            CheckResult(
                name=str(number),
                title=str(chance.randrange(5)),
                public=chance.random() < 0.3,
                special=number > 0 and chance.random() < 0.5,
                weight=chance.choice([1, 1, 2, 0.7]),
                failure=Failure(message="") if chance.random() < 0.3 else None,
            )
            for number in range(chance.randint(1, 12))
        ]
        task = Task(file="a.py", function="f", points=chance.choice([1, 2, 2.5, 7, 9]))
        result = TaskResult(id="1.1", function="f", status="failed", checks=checks)
        scoring.mark_earned(result.checks)
        scoring.give_points(result, task)
        cents = {check.name: round(100 * check.points, 6) for check in result.checks}
        assert all(value % 1 == 0 and value >= 0 for value in cents.values())
        assert sum(cents[c.name] for c in result.checks if c.earned) == round(100 * result.score)
        if any(check.special and not check.failure for check in checks):
            assert sum(cents.values()) == 100 * task.points
        if not any(check.failure for check in checks if not check.special):
            assert result.score >= 0.7 * task.points - 0.01


def test_verify_holds_slips_and_nonsense_to_the_rule(tmp_path):
    catalogue = '''
from marginkit.checking.api import mistake, nonsense

@mistake("1.1", slip=True)
def wrong_at_zero(x):
    """Zero is special."""
    return 2 * x if x else 1

@mistake("1.1", slip=True)
def always_wrong(x):
    """It triples."""
    return 3 * x

@nonsense("1.1")
def four(x):
    return 4
'''
    lax = '\n@task("1.1")\ndef test_lax(submission):\n    assert submission.double(5) % 2 == 0\n'
    write_course(tmp_path, SPECIAL + lax, files={"autograder/mistakes/some.py": catalogue})
    output = marginkit("verify", "1.1", "-j1", cwd=tmp_path, status=1)
    assert "85%  wrong_at_zero (slip)" in output and "✗ 1.1 wrong_at_zero" not in output
    assert "always_wrong: keeps 0%, and a slip should keep from 60% to 90%" in output
    assert "four: is nonsense, but earns 23%. It passes: test_lax" in output
    assert "1.1: a table of the public answers passes: test_lax" in output
