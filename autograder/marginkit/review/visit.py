"""One request: who made it, their connection to the gradebook, and the ways to answer them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any

import flask
import jinja2
from werkzeug.wrappers import Response

from marginkit.course.recorder import REGRADED
from marginkit.errors import UserError
from marginkit.gradebook.changes import log_moves
from marginkit.gradebook.codes import letters
from marginkit.gradebook.decisions import Staff
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.records import Marker
from marginkit.gradebook.store.database import open_gradebook
from marginkit.gradebook.store.tables import Gradebook
from marginkit.pages.render import printable, template_environment
from marginkit.review.access import MARKER_KEY
from marginkit.review.cache import ClassState
from marginkit.review.site import Site

View = Callable[..., Response]


class Outdated(UserError):
    """What the page showed has changed since, so its form is refused."""

    def __init__(self, message: str, shown: str = "") -> None:
        """With `shown` in the form, a marker who has read the message can save after all."""
        super().__init__(message)
        self.shown = shown


@dataclass
class Visit:
    site: Site
    marker: Marker
    book: Gradebook
    state: ClassState  # as it was when the request began
    grades: Grades

    def page(self, template: str, **values: object) -> Response:
        notice = self.site.notices.pop(self.marker.name, "")
        return html(template, visit=self, notice=notice, **values)

    def done(self, notice: str, address: str | None = None) -> Response:
        return done(notice, address)

    def alias(self, student: str) -> str:
        """Stands for a student on the pages that markers see."""
        return letters(f"{self.grades.settings.secret}/{student}", 12)

    def staff(self, reason: str, students: Iterable[str]) -> Staff:
        if not reason.strip():
            raise UserError("Give a reason. It goes in the log.")
        self.log_regrade_so_far(students)
        return Staff(self.grades, reason, self.marker.name)

    def log_regrade_so_far(self, students: Iterable[str]) -> None:
        """A grading logs what it moved when it ends. That must not be put down to this marker."""
        if self.grades.settings.unfinished:
            log_moves(self.grades, None, REGRADED, students)


def for_markers(view: View) -> View:
    """The view gets a Visit. A POST is one transaction, on disk before its response is sent."""

    @wraps(view)
    def with_visit(**arguments: Any) -> Response:
        with _visiting() as visit:
            response = view(visit, **arguments)
        if flask.request.method == "POST":
            visit.site.upkeep.note_change()
        return response

    return with_visit


def for_instructors(view: View) -> View:
    """As `for_markers`, for pages that show names or decide for a student."""
    with_visit = for_markers(view)

    @wraps(view)
    def checked(**arguments: Any) -> Response:
        require_instructor()
        return with_visit(**arguments)

    return checked


def done(notice: str, address: str | None = None) -> Response:
    """The reply to a form that was saved. By default the marker stays on its page."""

    @flask.after_this_request
    def leave_notice(response: Response) -> Response:
        if response.status_code < 400:  # it is higher if the transaction could not be committed
            current_site().notices[current_marker().name] = notice
        return response

    if wants_json():
        return flask.jsonify(address=address)
    return flask.redirect(address or flask.request.referrer or flask.url_for("home"), 303)


def require_instructor() -> None:
    if not current_marker().is_instructor:
        flask.abort(403, "Your link is for marking answers and code. Ask the instructor for this.")


def current_marker() -> Marker:
    marker: Marker = flask.request.environ[MARKER_KEY]
    return marker


def current_site() -> Site:
    site: Site = flask.current_app.extensions["site"]
    return site


def wants_json() -> bool:
    """The pages' script sends forms so, in order to keep what was typed if one is refused."""
    return flask.request.accept_mimetypes.best == "application/json"


def templates() -> jinja2.Environment:
    return template_environment("marginkit.review", "marginkit.pages")


def html(template: str, **values: object) -> Response:
    page = templates().get_template(template).render(values)
    return Response(printable(page), mimetype="text/html")


@contextmanager
def _visiting() -> Iterator[Visit]:
    site, is_saving = current_site(), flask.request.method == "POST"
    with (
        open_gradebook(site.folder, alone=False) as book,
        book.transaction() if is_saving else book.snapshot(),
    ):
        state = site.cache.state_of(book)
        yield Visit(site, current_marker(), book, state, state.grades.through(book))
