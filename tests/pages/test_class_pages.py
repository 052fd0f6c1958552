"""The feedback page and the class page, in a real browser."""

import pytest
from bs4 import BeautifulSoup

from classroom import code, read_csv, task, write_tree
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


def test_rows_lead_to_their_students_and_back_keeps_the_place(course, visit):
    roster = "Name,Username,Email\nBjørn Ås,ada,bas7@example.org\nNot Here,nh1,\n"
    write_tree(course.folder, {"roster.csv": roster})
    course.grade(None, "--roster", "roster.csv", status=1)
    page = visit("index.html")

    def names():
        return page.locator("#students tbody td:first-child > :first-child").all_inner_texts()

    searches = {"bjorn": ["Bjørn Ås"], "bas7": ["Bjørn Ås"], "not submitted": ["Not Here"]}
    searches |= {task: [NAME, "=1+1", "Bjørn Ås"] for task in ("1.1", "stump_predict")}
    for typed, found in searches.items():
        page.fill("#search", typed)
        assert sorted(names()) == sorted(found)
    page.click("#mistakes a")
    page.wait_for_selector("#only >> text=split-inside-ties")
    page.click("#students th >> text=Student")
    page.click("#students th >> text=Student")
    assert names() == ["Bjørn Ås", NAME]
    page.click("#students tbody a")
    page.go_back()
    assert names() == ["Bjørn Ås", NAME]


def test_the_feedback_adds_up(course):
    bonus = '[questions.W2]\nprompt = "More?"\npoints = 10\nmode = "bonus"\n'
    course.manifest.write_text(course.manifest.read_text() + bonus)
    course.add_late_rule()
    course.grade({"ada.py": code(90)})
    course.marks("override", "ada", "W2", 10, "--reason", "Shown in class")

    def sums(handed_in):
        course.marks("submitted", "ada", handed_in, "--reason", "By mail")
        page = BeautifulSoup((course.out / "feedback/ada.html").read_bytes(), "html.parser")
        assert "Shown in class" in page.select_one("#question-W2").text
        return [cell.text for cell in page.select("#sums .number")], page.select_one("#late").text

    numbers, rule = sums("2027-03-29 10:00")
    assert numbers == ["90", "0", "10", "100", "−20", "80"]
    assert "20% of 100" in rule and "Each started day costs 10%" in rule
    numbers, rule = sums("2027-04-29 10:00")
    assert numbers[-2:] == ["−100", "0"] and "more than 5 days late earns nothing" in rule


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
