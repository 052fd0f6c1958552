"""The list of students, and each one's page."""

from collections import defaultdict
from urllib.parse import quote

import flask
from werkzeug.wrappers import Response

from marginkit.gradebook.grade import Grade
from marginkit.intake.kinds import is_code
from marginkit.pages.render import feedback_page
from marginkit.review.documents import Document
from marginkit.review.listings import whole_listings
from marginkit.review.to_do import matters_of, shown_of
from marginkit.review.views.files import sandboxed
from marginkit.review.views.overview import overview_of
from marginkit.review.visit import Visit, for_instructors

blueprint = flask.Blueprint("students", __name__)
MAX_LINES = 5_000  # a longer file is shown as a document, which takes no comments


@blueprint.get("/students")
@for_instructors
def index(visit: Visit) -> Response:
    root = flask.url_for(".index")  # asking Flask for each of a thousand links would be slow
    return visit.page(
        "students.html", view=overview_of(visit), link_to=lambda name: f"{root}/{quote(name)}"
    )


@blueprint.get("/students/<student>")
@for_instructors
def show(visit: Visit, student: str) -> Response:
    grade, log = _grade(visit, student), visit.book.log_lines(student)
    history = defaultdict(list)
    for line in log:
        history[line.change.item.removeprefix("override of ")].append(line)
    return visit.page(
        "student.html",
        grade=grade,
        record=visit.grades.records[student],
        person=visit.grades.matches.people.get(student),
        decisions=visit.book.decisions(student),
        matters=matters_of(visit.grades, grade),
        documents=_documents(visit, student),
        history=history,
        log=log,
        shown_of=shown_of,
    )


@blueprint.get("/students/<student>/files")
@for_instructors
def file(visit: Visit, student: str) -> Response:
    grade, documents = _grade(visit, student), _documents(visit, student)
    wanted = flask.request.args.get("name")
    document = next((each for each in documents if each.name == wanted), None)
    if document is None:
        flask.abort(404, "This student has no such file.")
    content, listings = visit.book.content(document.hash), []
    if is_code(document.name, content):
        listings = list(whole_listings(document.name, content))
    if sum(len(listing.lines) for listing in listings) > MAX_LINES:
        listings = []
    return visit.page(
        "file.html", grade=grade, documents=documents, document=document, listings=listings
    )


@blueprint.get("/students/<student>/feedback")
@for_instructors
def feedback(visit: Visit, student: str) -> Response:
    page = feedback_page(visit.grades.of(_grade(visit, student).student))
    return sandboxed(Response(page, mimetype="text/html"))


def _grade(visit: Visit, student: str) -> Grade:
    if student not in visit.state.summaries:
        flask.abort(404, "The gradebook has no such student.")
    return visit.state.summaries[student]


def _documents(visit: Visit, student: str) -> list[Document]:
    kept = visit.grades.records[student].files
    return [Document(name, hash) for name, hash in sorted(kept.hashes.items())] if kept else []
