"""Marking answers through the pages' own forms."""

import base64
import io
import json
import re

import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from classroom import code, fill_in, zipped
from marginkit.review.documents import NOT_SHOWN, document_html
from marginkit.review.markup import render_markdown
from reviewing import Person, text_of

NEXT = "answers/W1/next"


def grade_answers(course, **answers):
    files = {f"{name}/answers.md": f"## W1\n{text}" for name, text in answers.items()}
    course.grade(files | {f"{name}/stumps.py": f"{code(0)}# {name}" for name in answers})


def test_only_answers_that_show_the_same_are_marked_together(course, ines):
    grade_answers(course, a="Same.", b="Same.\n", c="See my plot.", d="See my plot.", e="same")
    sizes = [cell.text for cell in ines().open("answers/W1").select("#answers td:nth-child(2)")]
    assert sorted(sizes) == ["1", "1", "1", "2"]


def test_one_of_several_identical_answers_can_be_marked_apart(course, site, ines):
    grade_answers(course, ada="Same.", bo="Same.")
    ines().submit(NEXT, "#mark", earned="a")
    ines().submit("answers/W1/of/bo", "#mark", earned=["a", "b"], adjust="−0,5")
    site.upkeep.run()
    assert course.scores == {"ada": 1, "bo": 3.5}
    both = ines().open("answers/W1").select_one("#answers a")["href"]
    assert "ines : a, b, -0.5" in text_of(ines().open(both), "#views")


@pytest.mark.parametrize(
    ("typed", "message"),
    [({"adjust": "nan"}, "not a number"), ({"earned": "b", "adjust": "2"}, "comes to 5, out of 4")],
)
def test_points_that_cannot_be_are_refused(course, ines, typed, message):
    grade_answers(course, ada="Mine.")
    assert message in ines().submit(NEXT, "#mark", status=400, **typed)["message"]


def test_undo_goes_back_one_save_at_a_time(course, site, ines, client_for):
    grade_answers(course, ada="Mine.")
    kim = Person(client_for("kim"))
    kim.submit(NEXT, "#mark", earned="a")
    for earned in ("b", ["a", "b"]):
        ines().submit("answers/W1/of/ada", "#mark", earned=earned)
    scores = []
    for person in (ines(), ines(), kim):
        person.submit("answers/W1/of/ada", "#undo")
        site.upkeep.run()
        scores.append(course.result("ada")["scores"]["W1"])
    assert scores == [3, 1, None]


def test_a_form_is_refused_once_its_rubric_or_its_answer_has_changed(course, site, ines):
    grade_answers(course, ada="Mine.")
    page = ines().open(NEXT)
    course.edit_manifest("Says why.", "Gives a proof.")
    site.upkeep.run()
    assert "rubric has been edited" in ines().submit(page, "#mark", 409, earned="b")["message"]
    page = ines().open(NEXT)
    grade_answers(course, ada="Rewritten.")
    assert "has changed" in ines().submit(page, "#mark", 404, earned="b")["message"]


def test_a_form_that_is_sent_twice_is_saved_once(course, ines):
    grade_answers(course, ada="Mine.")
    page = ines().open(NEXT)
    for _ in range(2):
        ines().submit(page, "#mark", earned="a")
    assert course.marks("log").count("W1: none -> 1") == 1


def test_a_sheet_that_disagrees_is_settled_at_the_answer(course, ines):
    grade_answers(course, ada="Mine.")
    course.marks("write", "-o", "sheets")
    ines().submit(NEXT, "#mark", earned="a")
    fill_in(course.folder / "sheets/W1.xlsx", lambda answer: ["n", "y"])
    course.marks("read", "sheets", "--by", "kim")
    page = ines().open(ines().open("to-do").select_one("#dispute .button")["href"])
    assert "ines : a kim : b" in text_of(page, "#views")
    ines().submit(page, "#mark", earned="a")
    assert "all ready" in text_of(ines().open("to-do"), "#standing")
    ines().submit("answers/W1/of/ada", "#undo")
    assert ines().open("to-do").select_one("#dispute")


def test_a_number_in_words_is_right_at_one_key(course, site, ines):
    choice = '[questions.W2]\nprompt = "Which?"\npoints = 2\ncorrect = "b"\n'
    course.manifest.write_text(course.manifest.read_text() + choice + "choices = {a='A', b='B'}")
    grade_answers(course, ada="Mine.\n## W2\nSurely the second of them.")
    page = ines().open("answers/W2/next")
    assert "Right: (b)" in text_of(page, "#mark")
    ines().submit(page, "#mark", full=page.select_one("[name=full]")["value"])
    site.upkeep.run()
    assert course.scores == {"ada": 2}


def test_a_pasted_picture_and_the_model_answer_are_shown(course, ines):
    picture = base64.b64encode(b"a picture").decode()
    cell = {"cell_type": "markdown", "source": "## W1\nHere: ![](attachment:a.png)"}
    cell["attachments"] = {"a.png": {"image/png": picture}}
    (course.folder / "solutions").mkdir()
    (course.folder / "solutions/answers.md").write_text("# Model\n## W1\nIt is<!-- x --> *so*.")
    course.grade({"ada.ipynb": json.dumps({"cells": [cell]})})
    page = ines().open(NEXT)
    assert page.select_one("#answer img")["src"] == f"data:image/png;base64,{picture}"
    assert page.select_one("#model .prose").text.strip() == "It is so."


def test_a_pdf_opens_at_the_first_page_that_names_the_question():
    saved = io.BytesIO()
    with PdfPages(saved) as pdf:
        for text in ("Homework", "Question 2", "W2, continued"):
            figure = Figure(figsize=(3, 0.5))
            figure.text(0, 0.5, text)
            pdf.savefig(figure)
    shown = document_html(".pdf", saved.getvalue(), ("W1", "W2"))
    assert re.findall(r'id="(\w+)"|Page (\d)', shown) == [
        ("", "1"),
        ("W2", ""),
        ("", "2"),
        ("", "3"),
    ]


def test_a_word_file_is_shown_and_a_damaged_pdf_is_offered_for_download():
    words = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = f'<document xmlns="{words}"><body><p><r><t>My answer</t></r></p></body></document>'
    assert "<p>My answer</p>" in document_html(".docx", zipped({"word/document.xml": body}), ())
    assert document_html(".pdf", b"%PDF-1.4 cut short", ()) == NOT_SHOWN


@pytest.mark.parametrize(
    "text", ["<x, w> is small", "$\\unknown{kept}$", "[kept]: http://a", "<!-- kept", "![kept](a)"]
)
def test_no_word_of_an_answer_is_hidden(text):
    shown = render_markdown(text).striptags()
    assert "kept" in shown or "<x, w>" in shown


def test_products_keep_their_stars():
    shown = render_markdown("2*3 + (4)*x**2 is *not* **23**")
    assert shown.strip() == "<p>2*3 + (4)*x**2 is <em>not</em> <strong>23</strong></p>"
