"""Finding and marking written answers, as students really write them."""

import json
import random
import re
import textwrap
from dataclasses import replace

import pytest

from marginkit.assignment.layout import open_assignment
from marginkit.assignment.manifest import Question
from marginkit.authoring.build import build
from marginkit.intake.archives import gather, read_work
from marginkit.intake.entries import Entry
from marginkit.intake.files import SubmissionFiles
from marginkit.written.finding import MAX_HEADINGS
from marginkit.written.key import answer_key
from marginkit.written.marking import Marker, how_it_is_read
from marginkit.written.pictures import pasted_pictures
from marginkit.written.plain import plain_choice, plain_number
from marginkit.written.texts import MAX_TEXT_BYTES
from samples import SOLUTIONS, notebook, plus
from support import ROOT
from tiny import write_course

ASSIGNMENT = open_assignment(ROOT)
TEMPLATE = (ROOT / "student" / "answers.md").read_text(encoding="utf-8")
BLANK = "*Write your answer here.*"


@pytest.fixture(scope="module")
def right():
    return int(answer_key(ASSIGNMENT).accepted["W4"][0])


MARKER = Marker(ASSIGNMENT)


def mark(files, assignment=None):
    contents = {n: c.encode() if isinstance(c, str) else c for n, c in files.items()}
    marker = Marker(assignment) if assignment else MARKER
    return {answer.id: answer for answer in marker.mark(SubmissionFiles(contents))}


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
    assert marks["W6"].text == marks["W7"].text == marks["W1"].text == ""
    assert (marks["W6"].status, marks["W5"].status) == ("pending", "missing")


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
    lab = json.loads((ROOT / "student" / "experiments.ipynb").read_bytes())
    cells = lab["cells"]
    w4, w5 = (next(c for c in cells if f"# {id} " in c["source"][0]) for id in ("W4", "W5"))
    w4["source"][-1] = str(right)
    w5["source"].append(f"\n![a](data:image/png;base64,{'A' * MAX_TEXT_BYTES})")
    cells.insert(cells.index(w5) + 1, {"cell_type": "markdown", "source": "Means are stable."})
    cells.append({"cell_type": "code", "source": "# W6\nx = 1", "outputs": []})
    marks = mark(folder("student") | {"experiments.ipynb": json.dumps(lab)})
    assert {id: a.text for id, a in marks.items() if a.text} == {
        "W4": str(right),
        "W5": "![a](picture)\n\nMeans are stable.",
    }
    assert marks["W4"].status == "passed"


def test_two_answers_must_agree(right):
    def status(first, second):
        return mark({"answers.md": filled(W4=first), "b.md": f"# W4\n{second}"})["W4"].status

    assert status(f"{right}", f"{right} errors") == "passed"
    assert status(f"{right}", f"{right + 1}") == "pending"
    assert status(f"{right + 1}", f"**{right + 1}**") == "failed"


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
    saved = f'{{"cells": [{{"cell_type": "markdown", "source": "## W4\\n{right}"}}]}}'
    assert mark({"hw.ipynb.json": saved})["W4"].status == "passed"
    assert mark({"hw.ipynb": saved[:-5]})["W4"].status == "pending"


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


def test_the_forms_that_the_manual_shows_are_settled(right):
    forms = ["{}", "{}.", "{}.0", "${}$", "**{}** errors", "{} of 400 (20%)", "The answer is {}."]
    for form in forms:
        assert mark({"answers.md": filled(W4=form.format(right))})["W4"].score == 1, form
        wrong = mark({"answers.md": filled(W4=form.format(7))})["W4"]
        assert wrong.score == 0
        assert wrong.message == "It was read as 7, which is not the right answer."


def test_any_other_reply_to_a_number_goes_to_a_person(right):
    replies = ["{} (50 + 30)", "It gets 320 of 400 right.", "{} percent", "{}%", "0.2", "eighty"]
    replies += ["test = 9, errors = {}", "{} or 7", "7, 8, {}", "not {}", "8*0", "{}\n7", "1,080"]
    replies += ["320 correct", "-{}", "See Figure 2", "![](3.png)", "{} " * 3000]
    for reply in replies:
        answer = mark({"answers.md": filled(W4=reply.replace("{}", str(right)))})["W4"]
        assert (answer.status, answer.score) == ("pending", None), reply


def test_a_text_with_two_numbers_of_its_own_is_never_settled():
    rng = random.Random(0)
    forms = ["{}", "**{}**", "({})", "x = {}", "{}%", "answer: {}", "{} errors", "or {}"]
    for _ in range(300):
        guesses = rng.sample(range(70, 95), rng.randint(2, 4))
        text = rng.choice([" ", ", ", "\n"]).join(rng.choice(forms).format(g) for g in guesses)
        assert plain_number(text) is None, text


CHOICES = {"a": "It rises", "b": "It falls", "c": "It stays level"}


def test_a_choice_is_its_letter_or_its_words():
    for text in ("b", "(B)", "**b**", "it falls.", "b) It falls", "The answer is b."):
        assert plain_choice(text, CHOICES) == "b", text
    for text in ("A falling one", "a, b", "not (b)", "(a) is wrong, so it falls", "a) It falls"):
        assert plain_choice(text, CHOICES) is None, text


def test_a_choice_question_is_marked():
    question = Question(prompt="The loss?", points=1.0, choices=CHOICES, correct="b")
    assignment = with_questions(W11=question)
    asked = f"## W11\n{question.wording}\n\n"
    scores = [mark({"a.md": asked + reply}, assignment)["W11"] for reply in ("", "b", "c")]
    assert [(a.status, a.score) for a in scores] == [("missing", 0), ("passed", 1), ("failed", 0)]


ESSAY = "The boundary wraps itself around single rows when gamma is large."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lab.ipynb", notebook([("markdown", f"## Question 1\n{ESSAY}")])),
        ("lab.ipynb", notebook(["x = 1", f"# W1: {ESSAY}"])),
        ("lab.ipynb", notebook(["x = 1", f"# {ESSAY}"])),
        ("lab.ipynb", notebook([("markdown", "![](attachment:scan.png)")])),
        ("stumps.py", f"import numpy\n\n# {ESSAY}\n"),
        ("stumps.py", 'import numpy\nprint("Q1: it overfits")\n'),
        ("answers.py", '"""It overfits."""'),
        ("notes.txt", "it overfits"),
        ("IMG_0042.HEIC", b"\0\1"),
        ("pictures/boosting.png", b"not the handout's picture"),
        ("report.html", f"<p>{ESSAY}</p>"),
        ("answers.md", f"{ESSAY}\n\n{TEMPLATE}"),
        ("answers.md", filled(W1=f"<!-- {ESSAY} -->")),
        ("answers.md", TEMPLATE.replace("How does the boundary change", "It overfits")),
        ("answers.md", filled(W10="1. It overfits\n2. 7")),
        ("answers.md", filled(W5="This is for W1 too.")),
        ("answers.md", f"## W5\nLittle.\n## The sweep\n{ESSAY}"),
        ("README.md", f"{(ROOT / 'student/README.md').read_text('utf-8')}\n\n{ESSAY}"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_what_could_be_an_answer_goes_to_a_marker_with_its_file(name, content):
    answer = mark(folder("student") | {name: content})["W1"]
    assert (answer.status, answer.text, answer.files) == ("pending", "", [name])


def test_blank_headings_beside_ordinary_work_cost_a_marker_nothing():
    code = plus(
        "med.py", "def mean(X):\n    # The mean of each of the columns, taken over the rows."
    )
    extras = {"errors.csv": "q,error\n1,2", "mine.txt": "1 2 -1\n" * 99, ".gitignore": "out"}
    files = folder("student") | code | extras
    assert {answer.status for answer in mark(files).values()} == {"missing"}
    essay = f"{ESSAY}\n\n1. first\n2. second\n\n![](my%20plot.png)"
    answers = filled(W8=essay, W9="Alike.").replace("answers", "answers, by Sample A", 1)
    answers = f"**Name:** Sample Student A, in lab group 7\nID: 20270001\n\n{answers}"
    marks = mark(files | {"answers.md": answers, "figures/my plot.png": b"PNG"})
    assert [id for id, answer in marks.items() if answer.status != "missing"] == ["W8", "W9"]
    assert (marks["W8"].file, marks["W8"].files) == ("answers.md", ["figures/my plot.png"])


def test_a_file_that_is_too_large_to_read_could_hold_the_answers():
    names = ["lab.ipynb", "scan.jpg", "rows.npy"]
    entries = [Entry(name, 2**30, bytes) for name in names]
    work = gather([*entries, Entry("med.py", 9, SOLUTIONS["med.py"].encode)])
    assert {tuple(answer.files) for answer in MARKER.mark(work)} == {("lab.ipynb", "scan.jpg")}


def test_pasted_pictures_are_reachable_by_question():
    cells = [("markdown", "## W5\n![](attachment:a b.png)"), ("markdown", "## W6\nNone.")]
    saved = json.loads(notebook([*cells, ("markdown", "![](data:image/gif;base64,R0lG)")]))
    saved["cells"][0]["attachments"] = {"a b.png": {"image/png": ["iVBO\n", "Rw=="]}}
    where = ("lab.ipynb", json.dumps(saved).encode(), ASSIGNMENT.manifest.questions)
    png, gif = "data:image/png;base64,iVBORw==", "data:image/gif;base64,R0lG"
    assert [pasted_pictures(*where, id) for id in ("W5", "W6", None)] == [[png], [gif], [png, gif]]


def test_a_whole_handout_with_its_report_answers_nothing(release):
    page = (ROOT / "reports/templates/report.html").read_bytes()
    files = {**read_work(release / "handout.zip").files, "report.html": page}
    marks = mark({f"hw/{name}": content for name, content in files.items()})
    assert {(answer.status, *answer.files) for answer in marks.values()} == {("missing",)}


def test_a_template_without_the_line_for_the_number_reads_the_same(right):
    earlier = re.sub(r"\*\*Your number.*?\*\* ", "", TEMPLATE)
    assert earlier != TEMPLATE
    for template in (earlier, TEMPLATE):
        marks = mark({"answers.md": filled(template, W4=str(right))})
        assert (marks["W4"].text, marks["W2"].status) == (str(right), "missing")


def test_a_handout_from_before_a_rewording_is_still_not_the_students_own(tmp_path):
    def built(wording):
        question = f'[questions.W1]\nprompt = "Why {wording}?"\npoints = 1\n'
        text = {"solutions/handout/handout.md.jinja": f"{ESSAY} {wording}"}
        build(assignment := open_assignment(write_course(tmp_path, "", question, text)))
        return assignment, folder(tmp_path / "student")

    _, handed_in = built("double")
    built("triple")
    assignment, _ = built("halve")
    assert mark(handed_in, assignment)["W1"].status == "missing"
    assert mark(handed_in | {"README.md": ESSAY}, assignment)["W1"].files == ["README.md"]


def test_what_the_student_is_shown_never_tells_whether_it_is_right(right):
    replies = [mark({"answers.md": filled(W4=str(n))})["W4"] for n in (right, 7)]
    assert [how_it_is_read(answer) for answer in replies] == [
        f"Read as {right}, from answers.md.",
        "Read as 7, from answers.md.",
    ]
