"""The runs that a task gets, and which of them counts."""

import pytest

from tiny import DOUBLE, QUADRUPLE, RIGHT, grading, write_course

MORE_CHECKS = """
@task("1.1")
@pytest.mark.skipif(True, reason="not this year")
def test_never_collected(submission):
    assert submission.double(1) == "never"

@task("1.1")
def test_skips_itself(submission):
    pytest.skip("not on this machine")

@task("1.1")
@pytest.mark.xfail(reason="the solution does not do this yet")
def test_expected_to_fail(submission):
    assert submission.double(1) == "never"

@task("1.2", weight=2)
def test_negative(submission):
    assert submission.quadruple(-1) == -4, "Wrong below zero."
"""


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with grading(write_course(tmp_path_factory.mktemp("tiny"), MORE_CHECKS)) as grade:
        yield grade


def scores(results):
    return [task.score for task in results.values()]


def test_skipped_checks_neither_cost_nor_earn(grade):
    right = grade(RIGHT)
    assert scores(right) == [2, 4]
    assert [check.title for check in right["1.1"].checks] == ["small", "large"]
    assert grade(f"def double(x): return x + x if x < 3 else 0\n{QUADRUPLE}")["1.1"].score == 0


def test_points_are_shared_by_weight(grade):
    assert scores(grade(f"{DOUBLE}\ndef quadruple(x): return 4 * abs(x)")) == [2, 2]


def test_the_reference_stands_in_for_a_broken_helper(grade):
    results = grade(f"def double(x): return 3 * x\n{QUADRUPLE}")
    assert scores(results) == [0, 4]
    assert results["1.2"].stood_in == ["1.1"]


def test_the_students_own_helper_counts_where_it_does_better(grade):
    results = grade("def double(x): return 4 * x\ndef quadruple(x): return double(x)")
    assert scores(results) == [0, 4]
    assert results["1.2"].stood_in == []


def test_damage_by_another_task_is_not_charged(grade):
    script = """
    import math
    def double(x):
        math.fsum = None
        return 2 * x
    def quadruple(x): return math.fsum([x] * 4)
    """
    assert grade(script)["1.2"].score == 4


SLOW_CHECKS = """
@task("1.1")
@cases({}, special={f"special {n}": [(n,)] for n in range(100, 104)})
def test_special(submission, case):
    assert submission.double(*case) == 2 * case[0]

@task("1.1")
def test_one_more(submission):
    assert submission.double(50) == 100
"""


def test_special_cases_are_passed_over_only_where_a_hang_has_cost_everything(tmp_path):
    course = write_course(tmp_path, SLOW_CHECKS, "[limits]\ncall_seconds = 0.2")
    with grading(course) as grade:
        always, once = (
            grade(f"def double(x):\n    while {condition}: pass\n    return 2 * x")["1.1"]
            for condition in ("True", "x == 7")
        )
    assert always.score == 0 and "did not finish" in always.message
    assert all("was not run" in check.failure.message for check in always.checks if check.special)
    assert [check.title for check in once.checks if check.failure] == ["large"]


SCRIPTED_CHECK = """
from marginkit.checking.api import Scripted

@task("1.3")
def test_asks(submission):
    ask = Scripted(["question"], [[1], [2]])
    assert submission.ask_thrice(ask) == [[1], [2], [2]], "Other answers."
    assert ask.calls == [[[0]], [[1]], [[2]]], "Other questions."
"""
ASKING = """
def ask_thrice(ask):
    asked, answers = [0], []
    for asked[0] in range(3):
        answer = ask(question=asked)
        answers.append(answer.copy())
        answer.clear()
    return answers
"""


def test_a_scripted_function_reports_its_calls_as_they_were_made(tmp_path):
    task = '[tasks."1.3"]\nfile = "numbers_task.py"\nfunction = "ask_thrice"\npoints = 1'
    course = write_course(
        tmp_path, SCRIPTED_CHECK, task, {"solutions/numbers_task.py": RIGHT + ASKING}
    )
    with grading(course) as grade:
        assert grade(ASKING)["1.3"].score == 1
        never_asks = grade("def ask_thrice(ask): return [[1], [2], [2]]")["1.3"]
        assert never_asks.message.startswith("Other questions.")
        assert "TypeError" in grade("def ask_thrice(ask): return ask(1, 2)")["1.3"].message
