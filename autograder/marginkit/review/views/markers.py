"""Who has a link."""

import flask
from werkzeug.wrappers import Response

from marginkit.errors import UserError
from marginkit.review.access import give_link
from marginkit.review.visit import Visit, for_instructors

blueprint = flask.Blueprint("markers", __name__, url_prefix="/markers")


@blueprint.get("")
@for_instructors
def index(visit: Visit) -> Response:
    return visit.page("markers.html", markers=visit.book.markers())


@blueprint.post("")
@for_instructors
def add(visit: Visit) -> Response:
    form = flask.request.form
    marker = give_link(visit.book, form["name"], is_instructor="is_instructor" in form)
    return visit.done(f"{marker.name} has a link. Send it to them alone.")


@blueprint.post("/remove")
@for_instructors
def remove(visit: Visit) -> Response:
    name = flask.request.form["name"]
    if name == visit.marker.name:
        raise UserError("You cannot withdraw the link that you are using.")
    visit.book.remove_marker(name)
    return visit.done(f"The link of {name} no longer works. Their marks stand.")
