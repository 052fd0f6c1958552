"""The feedback page and the class page, in a real browser."""

import pytest

from classroom import code, read_csv, task
from marginkit.checking.results import CheckResult, CodeResult, Failure, Plot

ATTACK = "<img src=x onerror=alert(1)><script>alert(2)<\\script>"
NAME = "<img src=x onerror=alert(3)> #1 100%"
FAILURE = Failure(
    message=f"Wrong error. {ATTACK}",
    inputs={"X": "np.array([[0], [0], [1]])", "y": "np.array([-1, 1, -1])"},
    expected="0.33",
    actual="0.0",
    reproduce="stump_predict(stump, X)",
    prints=f"</pre>{ATTACK} \ud800 \x00\x1b[2J {'wide' * 200}",
    traceback="stumps.py, line 3",
    plot=Plot(
        caption=f'"{ATTACK}',
        x_label="x",
        y_label="y",
        points=[(0, 1, "+1"), (0, 1, "−1"), (1, 1, "−1"), (float("nan"), 0, "+1")],
        vertical_lines=[(0.5, "yours"), (float("-inf"), "best")],
    ),
)


@pytest.fixture
def visit(course, browser):
    check = CheckResult(
        name="t", title="Ties", public=False, points=5, earned=False, failure=FAILURE
    )
    about = {"diagnosis": "split-inside-ties", "hint": "A threshold splits a tie."}
    wrong = task(9, **about, failure=FAILURE, stood_in=["3.1"], checks=[check])
    course.results["ada"] = course.results[NAME] = CodeResult(
        status="graded", tasks=[wrong], notes=["Line 7 was skipped."]
    )
    course.results["dee"] = CodeResult(status="grader_error", message="/staff/secret.py broke")
    files = {"ada/stumps.py": code(0), "ada/answers.md": f"# W1\n{ATTACK}", f"{NAME}.py": code(0)}
    files |= {"Zoë.py": code(96), "=1+1.py": code(80), "cy.zip": b"", "dee.py": code(0)}
    course.grade(files, status=1)

    page = browser.new_page(viewport={"width": 375, "height": 700})
    faults = []
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent.url))

    def visit(name):
        page.goto((course.out / name).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        return page

    yield visit
    page.close()
    assert not faults


def test_the_feedback_page(course, visit):
    page = visit("feedback/ada.html")
    assert page.inner_text("#score") == "9 / 100 so far"
    shown = page.inner_text("#task-1\\.1")
    parts = [ATTACK, "X = np.array", "0.33", "Likely cause: A threshold", "stump_predict(stump, X)"]
    parts += ["\ufffd \\x00\\x1b[2J", "stumps.py, line 3", "a correct 3.1", "Ties"]
    assert [shown.index(part) for part in parts] == sorted(shown.index(part) for part in parts)
    assert page.locator("figure > svg path").count() == 4  # the finite points and line
    assert page.inner_text("#question-W1 blockquote") == ATTACK
    assert "Line 7 was skipped." in page.inner_text("main")
    assert page.inner_text("footer code >> nth=0") == course.works["ada"].digest[:12]
    assert not any(other in page.content() for other in ("Zoë", "=1+1", "index.html"))

    assert "cy.zip is empty" in visit("feedback/cy.html").inner_text("main")
    assert visit("feedback/dee.html").inner_text("#score") == "Not graded yet"
    assert "secret" not in page.content()


def test_the_class_page(course, visit):
    page = visit("index.html")
    assert page.inner_text("h2 >> nth=0") == "Needs a person"
    assert "dee: /staff/secret.py broke" in page.inner_text("#errors")
    assert "cy: cy.zip is empty" in page.inner_text("#unreadable")
    assert "W1" in page.inner_text("#pending")
    assert page.inner_text("#tasks tbody .number") == "25% of 4"
    assert page.inner_text("#mistakes tbody").startswith("2 of 4\t1.1 split-inside-ties")

    def scores():
        return page.locator("#students tbody tr:visible td:nth-child(3)").all_inner_texts()

    page.click("#students th >> text=Score")
    assert scores() == ["", "0", "9", "9", "80", "96"]
    page.click("#students th >> text=Score")
    assert scores() == ["96", "80", "9", "9", "0", ""]
    page.fill("#search", "ZOE")
    assert scores() == ["96"]
    page.fill("#search", "ties onerror")
    page.click("#students tbody tr:visible a")
    assert page.inner_text("h1") == NAME
    assert "'=1+1" in [row["student"] for row in read_csv(course.out / "grades.csv")]


def test_a_large_class_is_searched_and_sorted_whole(course, browser):
    course.grade({f"s{n}.py": code(96 if n == 99 else 1) for n in range(410)})
    page = browser.new_page()
    page.goto((course.out / "index.html").as_uri())
    rows = page.locator("#students tbody tr:visible")
    assert rows.count() == 400
    page.fill("#search", "s99")
    assert rows.count() == 1
    page.fill("#search", "")
    page.dblclick("#students th >> text=Score")
    assert rows.first.inner_text().startswith("s99")
    page.click("text=Show all 410")
    assert rows.count() == 410
    page.close()
