"""Credit and comments on code, one mistake at a time."""

import pytest
from bs4 import BeautifulSoup

from classroom import code, task
from marginkit.checking.results import Change, CodeResult, Edit, Failure, Listing, Place, TracedLine
from reviewing import text_of


def failing(score, signature, line=2, is_near=False):
    place = Place(file="stumps.py", line=line, text="    return x > 0")
    lines = [
        TracedLine(line=line - 1, text="def stump_predict(x):"),
        TracedLine(line=line, text=place.text, is_marked=True),
    ]
    listing = Listing(function="stump_predict", file="stumps.py", lines=lines)
    change = Change(place=place, before="x > 0", after="x >= 0")
    result = task(
        score,
        signature=signature,
        failure=Failure(message=f"Wrong {signature}.", place=place, code=[listing]),
        edit=Edit(changes=[change], passes=True) if is_near else None,
    )
    return CodeResult(status="graded", tasks=[result])


@pytest.fixture
def group(course, ines):
    """The address of ada's, bo's and cy's mistake."""
    course.results = {
        "ada": failing(10, "strict", is_near=True),
        "bo": failing(10, "strict", line=7),
        "cy": failing(70, "strict"),
        "di": failing(0, "hopeless"),
        "ed": failing(90, "slip", is_near=True),
    }
    course.grade({f"{name}.py": f"# {name}" for name in course.results})
    return ines().open("code").select_one("#groups a")["href"]


def feedback(course, site, student):
    site.upkeep.run()
    return BeautifulSoup((course.out / f"feedback/{student}.html").read_bytes(), "html.parser")


def test_near_misses_that_scored_little_come_first(group, ines):
    rows = ines().open("code").select("#groups tbody .small")
    assert [row.text for row in rows] == ["Wrong strict.", "Wrong slip.", "Wrong hopeless."]
    page = ines().open(group)
    assert len(page.select("article")) == 3
    assert "x > 0 x >= 0" in text_of(page, "article .edit")


def test_credit_is_an_override_that_lowers_nobody(course, site, group, ines):
    stale = ines().open(group)
    ines().submit(group, "#credit", score="60", reason="One character")
    site.upkeep.run()
    assert course.scores == {"ada": 60, "bo": 60, "cy": 70, "di": 0, "ed": 90}
    ines().submit(stale, "#credit", status=409, score="20", reason="Late to it")
    ines().submit(group, "#credit", status=400, score="97", reason="Too much")

    ines().submit(group, "article form:has([name=score])", score="96", reason="Nearly")
    page = feedback(course, site, "ada")
    assert text_of(page, "article h3") == "✓ 1.1 stump_predict 96 / 96"
    assert "Staff set 1.1 to 96 , from 10. Reason: Nearly" in text_of(page, "article .override")
    assert "x >= 0" not in page.text

    course.grade({"bo.py": code(1)})
    assert "bo" in text_of(ines().open("to-do"), "#override")
    ines().submit(group, "#credit", clear="")
    site.upkeep.run()
    assert (course.scores["ada"], course.scores["bo"]) == (10, 10)


def test_a_comment_stands_at_each_ones_line_until_the_files_change(course, site, group, ines):
    ines().submit(group, "#group-comment", text="Use <b>=.")
    for student in ("ada", "bo"):
        assert "Use <b>=." in text_of(feedback(course, site, student), "tr.marked + tr")
    assert not feedback(course, site, "di").select(".comment")

    course.grade({"bo.py": "# rewritten"})
    page = feedback(course, site, "bo")
    assert not page.select("table.code .comment")
    assert "Use <b>=. This was written about an earlier version" in text_of(page, "article")

    ines().submit(group, "article .comment form")
    assert not feedback(course, site, "ada").select(".comment")
    ines().submit(group, "aside .comment form")
    assert not feedback(course, site, "cy").select(".comment")
    assert "ines  cy  comment on stump_predict: Use <b>=. -> none" in course.marks("log")


def test_any_line_of_any_file_takes_a_comment(course, site, ines):
    course.grade({"ada/stumps.py": code(96), "ada/helper.py": "a = 1\nb = '\"<2>'\n"})
    page = ines().open("students/ada/files?name=helper.py")
    place = page.select("table.code input")[1]["value"]
    ines().submit(page, "form.commenting", place=place, text="Unused.")
    shown = text_of(feedback(course, site, "ada"), "main")
    assert "helper.py, line 2 b = '\"<2>' Marker's comment: Unused." in shown
