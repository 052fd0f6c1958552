"""Marks and overrides, when the assignment is edited under them."""

from pathlib import Path

import pytest

from classroom import code, fill_in
from marginkit.checking.results import CodeResult

ITEM_B = '{ id = "b", points = 3, text = "Says why." },'


@pytest.fixture
def marked(course):
    """Ada has item a and half a point from the marker."""
    course.grade({"ada/stumps.py": code(50), "ada/answers.md": "## W1\nBecause."})
    course.marks("write", "-o", "sheets")
    fill_in("sheets/W1.xlsx", lambda answer: ["y", "n", 0.5])
    course.marks("read", "sheets")
    return course


def export(course, status=0):
    return course.run("export", "grades", "--format", "csv", status=status)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (ITEM_B, ITEM_B + '{ id = "c", points = 1, text = "More." },', "item c was added"),
        ("Says what.", "Says where.", "item a was added or reworded"),
        ("points = 4\n", "points = 8\n", "was given out of 4, and it is now out of 8"),
    ],
)
def test_a_mark_is_held_until_staff_let_it_stand(marked, old, new, reason):
    marked.edit_manifest(old, new)
    assert reason in export(marked, status=1)
    assert "Kept 1 mark" in marked.marks("keep", "W1", "--reason", "Still right")
    marked.marks("read", "sheets")
    export(marked)
    assert marked.scores == {"ada": 51.5}


@pytest.mark.parametrize("edit", [('id = "a"', 'id = "what"'), ("Says what.", "says  what")])
def test_a_mark_is_carried_over_where_there_is_one_right_way(marked, edit):
    marked.edit_manifest(*edit)
    export(marked)
    assert marked.scores == {"ada": 51.5}


def test_a_renumbered_question_keeps_its_mark(marked):
    marked.edit_manifest("questions.W1", "questions.W7")
    assert "The assignment has changed" in export(marked, status=1)
    marked.grade()
    export(marked)
    assert marked.scores == {"ada": 51.5}


def test_a_mark_is_not_lost_when_its_question_cannot_be_followed(marked):
    marked.edit_manifest('questions.W1]\nprompt = "Why?"', 'questions.W7]\nprompt = "And why?"')
    assert "It has a mark for W1, which is no longer a question" in marked.grade()
    marked.marks("keep", "W1", "--as", "W7", "--reason", "Renumbered")
    export(marked)
    assert marked.scores == {"ada": 51.5}


def test_an_override_follows_its_function_and_is_held_without_it(marked):
    marked.marks("override", "ada", "1.1", 60, "--reason", "Agreed")
    marked.edit_manifest('"1.1"', '"2.1"')
    marked.grade()
    export(marked)
    assert marked.scores == {"ada": 61.5}
    marked.edit_manifest("stump_predict", "predict")
    assert "What was 1.1 when it was overridden is gone" in marked.grade()
    marked.marks("override", "ada", "1.1", "--clear", "--reason", "Gone")
    export(marked)


def test_a_marker_can_revise_their_own_sheet(marked):
    for ticks, score in (("y", "y", 0), 54), (("y", "n", 0.5), 51.5):
        fill_in("sheets/W1.xlsx", lambda answer, ticks=ticks: ticks)
        assert "1 in place of earlier" in marked.marks("read", "sheets")
        assert marked.scores == {"ada": score}


def test_answers_that_were_not_located_share_one_row_with_their_files(course):
    choice = (
        '[questions.W2]\nprompt = "Is it?"\npoints = 2\nchoices = { a = "Yes" }\ncorrect = "a"\n'
    )
    course.manifest.write_text(course.manifest.read_text() + choice)
    course.grade({"ada/stumps.py": code(50), "ada/page.jpg": "a photo"})
    assert "elsewhere.xlsx: 1 answer\n" in course.marks("write", "-o", "sheets")
    assert [path.read_text() for path in Path("sheets/files").glob("*/page.jpg")] == ["a photo"]
    fill_in("sheets/elsewhere.xlsx", lambda files: [None, None, "y"])
    assert "Still pending: 1 answer" in course.marks("read", "sheets")
    fill_in("sheets/elsewhere.xlsx", lambda files: ["n", "y"])
    course.marks("read", "sheets")
    assert course.scores == {"ada": 55}
    assert "The answer to W1 has changed" in course.grade({"ada/page.jpg": "another photo"})


def test_a_doubt_about_the_files_holds_the_export_until_it_is_accepted(course):
    course.results["ada"] = CodeResult(status="graded", doubts=["Two copies compete."])
    course.grade({"ada.py": code(1), "bo.py": code(2)})
    assert "ada: Two copies compete." in export(course, status=1)
    course.marks("accept", "ada", "--reason", "The later one was graded")
    export(course)
    assert "Two copies compete." in course.grade({"ada.py": code(3)})
