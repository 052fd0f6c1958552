"""The list of students, and each one's page."""

import flask
from werkzeug.wrappers import Response

from marginkit.review.visit import Visit, for_instructors

blueprint = flask.Blueprint("students", __name__)


@blueprint.get("/students")
@for_instructors
def index(visit: Visit) -> Response:
    return visit.page("students.html")


@blueprint.get("/students/<path:student>")
@for_instructors
def show(visit: Visit, student: str) -> Response:
    if student not in visit.grades.records:
        flask.abort(404, "The gradebook has no such student.")
    return visit.page("student.html", grade=visit.grades.of(student))
