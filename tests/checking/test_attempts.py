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
