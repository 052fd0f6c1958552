"""Finding and marking written answers, as students really write them."""

import json
import random
import re
import textwrap
from dataclasses import replace

import pytest

from marginkit.assignment.layout import open_assignment
from marginkit.assignment.manifest import Question
from marginkit.intake.files import SubmissionFiles
from marginkit.written.finding import MAX_HEADINGS, MAX_TEXT_BYTES
from marginkit.written.key import answer_key
from marginkit.written.marking import mark_answers
from marginkit.written.plain import judge_choice, judge_number
from support import ROOT

ASSIGNMENT = open_assignment(ROOT)
TEMPLATE = (ROOT / "student" / "answers.md").read_text(encoding="utf-8")
BLANK = "*Write your answer here.*"


@pytest.fixture(scope="module")
def right():
    return int(answer_key(ASSIGNMENT).accepted["W4"][0])


def mark(files, assignment=ASSIGNMENT):
    contents = {n: c.encode() if isinstance(c, str) else c for n, c in files.items()}
    return {answer.id: answer for answer in mark_answers(assignment, SubmissionFiles(contents))}


def folder(name):
    paths = [p for p in (ROOT / name).rglob("*") if p.is_file() and "__pycache__" not in p.parts]
    return {path.relative_to(ROOT / name).as_posix(): path.read_bytes() for path in paths}


def filled(text=TEMPLATE, **answers):
    for id, answer in answers.items():
        blank = text.index(BLANK, text.index(f"# {id} "))
        text = text[:blank] + answer + text[blank + len(BLANK) :]
    return text


def with_questions(**questions):
    manifest = ASSIGNMENT.manifest
    changed = manifest.model_copy(update={"questions": manifest.questions | questions})
    return replace(ASSIGNMENT, manifest=changed)


def test_the_untouched_handout_answers_nothing():
    marks = mark(folder("student"))
    assert list(marks) == [f"W{n}" for n in range(1, 11)]
    assert {(a.status, a.score, a.text) for a in marks.values()} == {("missing", 0, "")}


def test_the_model_answers_have_right_numbers_and_keep_to_the_limit():
    marks = mark(folder("solutions"))
    assert {id: a.score for id, a in marks.items() if a.status == "passed"} == {"W2": 2, "W4": 1}
    assert sum(a.status == "pending" and a.score is None for a in marks.values()) == 8
    assert not any(a.over_limit or a.message for a in marks.values())


@pytest.mark.parametrize("name", ["answers.md", "hw/ANSWERS.MD", "ada.txt", "Answers (1).md.txt"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_answers_are_found_however_the_file_was_saved(name, encoding, right):
    essay = "The naïve boundary’s error rises."
    content = filled(W1=essay, W4=str(right)).replace("\n", "\r\n").encode(encoding)
    marks = mark(folder("student") | {"answers.md": b"", name: content})
    assert (marks["W1"].text, marks["W1"].words, marks["W4"].status) == (essay, 5, "passed")
    assert marks["W10"].status == "missing"


@pytest.mark.parametrize(
    "form",
    [
        *("# W4\n{}", "###w4\n{}", "## **W4** (1 point)\n{}", "## Question W4\n{}", "## W4: {}"),
        *("**W4**\n{}", "**W4:** {}", "W4\n---\n{}", "W4. {}", "W4) {}", "W4 - {}", "- W4: {}"),
        *("W4 {}", "W4 = {}", "<h2>W4</h2>\n{}", "## W4 MED errors\n\n{}", "## 4. W4\n{}"),
        *("## W4\n```\n{}\n```", "## [W4]\n{}", "W4 MED errors\n{}", "## W 4\n{}"),
    ],
)
def test_headings_as_people_type_them(form, right):
    assert mark({"answers.md": form.format(right) + "\n## W5\n7 runs"})["W4"].status == "passed"


def test_a_mention_of_another_question_is_not_a_heading():
    essay = "As in\nW6, it varies.\nW7 says why.\n### In detail\nw1 = 0.5"
    marks = mark({"answers.md": filled(W8=essay)})
    assert marks["W8"].text == essay
    assert marks["W6"].status == marks["W7"].status == marks["W1"].status == "missing"


def test_a_rewrapped_or_reworded_question_is_not_an_answer():
    def wrap(quote):
        return textwrap.fill(quote[0].replace("\n> ", " "), 30, subsequent_indent="> ") + "\n"

    rewrapped = re.sub(r"(?m)(^>.*\n)+", wrap, TEMPLATE)
    assert {a.status for a in mark({"answers.md": rewrapped}).values()} == {"missing"}
    reworded = with_questions(W1=Question(prompt="Something else?", points=3.0))
    assert mark({"answers.md": TEMPLATE}, reworded)["W1"].status == "missing"
    assert mark({"answers.md": filled(W1="Mine.")}, reworded)["W1"].text == "Mine."


def test_an_answer_beside_the_placeholder_or_inside_the_quote_counts(right):
    for answer in (f"{BLANK} {right}", f"{right}\n\n{BLANK}", f"*{right}*"):
        assert mark({"answers.md": filled(W4=answer)})["W4"].status == "passed"
    quoted = TEMPLATE.replace("get wrong?", f"get wrong?\n> {right}")
    assert mark({"answers.md": quoted})["W4"].status == "passed"


def test_answers_in_the_notebook_stop_before_the_next_lead_in(right):
    notebook = json.loads((ROOT / "student" / "experiments.ipynb").read_bytes())
    cells = notebook["cells"]
    w4, w5 = (next(c for c in cells if f"# {id} " in c["source"][0]) for id in ("W4", "W5"))
    w4["source"][-1] = str(right)
    w5["source"].append(f"\n![a](data:image/png;base64,{'A' * MAX_TEXT_BYTES})")
    cells.insert(cells.index(w5) + 1, {"cell_type": "markdown", "source": "Means are stable."})
    cells.append({"cell_type": "code", "source": "# W6\nx = 1", "outputs": []})
    marks = mark(folder("student") | {"experiments.ipynb": json.dumps(notebook)})
    assert {id: a.text for id, a in marks.items() if a.text} == {
        "W4": str(right),
        "W5": "![a](picture)\n\nMeans are stable.",
    }
    assert marks["W4"].status == "passed"


def test_two_answers_must_agree(right):
    def status(first, second):
        return mark({"answers.md": filled(W4=first), "b.md": f"# W4\n{second}"})["W4"].status

    assert status(f"{right}", f"{right} rows") == "passed"
    assert status(f"{right}", f"{right + 1}") == "pending"
    assert status(f"{right + 2}", f"{right + 1}") == "failed"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("report.PDF", b"%PDF"),
        ("ada.docx", b"PK"),
        ("answers.txt", b"First, the boundary bends."),
        ("my answers.md", b"# W1\n" + b"a" * MAX_TEXT_BYTES),
        ("notes.md", b"# W1\nagain\n" * MAX_HEADINGS),
    ],
    ids=["pdf", "word", "no-headings", "too-long", "too-many"],
)
def test_what_cannot_be_read_goes_to_a_person(name, content, right):
    marks = mark({"answers.md": filled(W4=str(right)), name: content})
    assert (marks["W1"].status, marks["W1"].score) == ("pending", None)
    assert name in marks["W1"].message
    assert marks["W4"].status == "passed"


def test_a_renamed_or_broken_notebook_keeps_its_answers(right):
    notebook = f'{{"cells": [{{"cell_type": "markdown", "source": "## W4\\n{right}"}}]}}'
    assert mark({"hw.ipynb.json": notebook})["W4"].status == "passed"
    assert mark({"hw.ipynb": notebook[:-5]})["W4"].status == "pending"


def test_the_word_limit():
    within = mark({"answers.md": filled(W3="- well-sorted " * 100)})["W3"]
    over = mark({"answers.md": filled(W3="word " * 101)})["W3"]
    assert (within.words, within.over_limit, within.bonus) == (100, False, True)
    assert (over.status, over.over_limit) == ("pending", True)
    assert "101 words, and the limit is 100" in over.message


def test_an_omitted_question_is_not_marked_and_does_not_spill_over(right):
    assignment = with_questions(W5=Question(prompt="Why?", points=2.0, mode="omitted"))
    marks = mark({"answers.md": filled(W4=str(right), W5="1 or 2 or 3")}, assignment)
    assert "W5" not in marks
    assert marks["W4"].status == "passed"


def test_the_students_own_copy_marks_no_number(right):
    marks = mark({"answers.md": filled(W4=str(right))}, replace(ASSIGNMENT, is_handout=True))
    assert marks["W4"].status == "pending"


CLEAR = [
    *("82", "82.", "82.0", "82 of 400", "82/400", "**82** errors", "The answer is 82.", "$82$"),
    *("82 out of the 400 samples (20.5%)", "82, or 20.5%", "50 + 32 = 82", "errors = 82", "- 82"),
    *("82 (50 of A, 32 of B)", "82\n\nThat is 50 in A and 32 in B.", "It gets **82**: 50 and 32."),
    "With C = 46.4 and gamma=16.7, 10-fold CV gives 82 errors.",
    "C = 46.4, gamma = 16.7: 82 of 500 test rows are wrong",
    "Of the 400 points, 82 are misclassified",
]


@pytest.mark.parametrize("text", CLEAR)
def test_a_clear_number_is_marked(text):
    assert judge_number(text, [82], 0) is True
    assert judge_number(text, [81, 83], 0) is False


@pytest.mark.parametrize(
    "text",
    [
        *("82 or 83", "82 (or 83)", "**82**, maybe 83", "80-85", "more than 82", "not 82", "82%"),
        *(
            "20.5%",
            "0.205",
            "eighty-two",
            "no idea",
            "50 of A and 32 of B",
            "-82",
            "318 (82 wrong)",
        ),
        *("82 " * 3000, "82\n83"),
    ],
    ids=lambda text: text[:20],
)
def test_an_unclear_number_goes_to_a_person(text):
    assert judge_number(text, [82], 0) is None


def test_numbers_of_other_kinds():
    assert judge_number("1,234 rows", [1234], 0) is True
    assert judge_number("about .31", [0.3], 0.01) is True
    assert judge_number("0.32", [0.3], 0.01) is False
    assert judge_number("−2e-3", [-0.002], 0) is True
    assert judge_number("1,234", [1.234], 0) is None
    assert judge_number("80, 81, 82, 83 or 84", [82], 0) is False


def test_no_text_wins_for_more_than_one_value():
    rng = random.Random(0)
    forms = ["{}", "**{}**", "({})", "x = {}", "of {}", "{}%", "answer: {}", "{}-fold", "or {}"]
    for _ in range(300):
        guesses = rng.sample(range(70, 95), rng.randint(2, 6))
        text = rng.choice([" ", ", ", "\n"]).join(rng.choice(forms).format(g) for g in guesses)
        assert sum(judge_number(text, [guess], 0) is True for guess in guesses) <= 1, text


CHOICES = {"a": "It rises", "b": "It falls", "c": "It stays level"}


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        *[(t, True) for t in ("b", "(B)", "**b**", "it falls.", "b) It falls", "The answer is b.")],
        ("(b), because a stump beats a coin", True),
        *[(text, False) for text in ("a", "It rises", "a, b, c", "c. It is flat")],
        *[(text, None) for text in ("A falling one", "(b) or (c), I think", "not (b)")],
    ],
)
def test_choices(text, verdict):
    assert judge_choice(text, CHOICES, "b") is verdict


def test_a_choice_question_is_marked():
    question = Question(prompt="The loss?", points=1.0, choices=CHOICES, correct="b")
    assignment = with_questions(W11=question)
    asked = f"## W11\n{question.wording}\n\n"
    scores = [mark({"a.md": asked + reply}, assignment)["W11"] for reply in ("", "b", "c")]
    assert [(a.status, a.score) for a in scores] == [("missing", 0), ("passed", 1), ("failed", 0)]
