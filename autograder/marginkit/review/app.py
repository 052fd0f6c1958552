"""The web application: its parts, its navigation, its headers and its errors."""

from functools import cache
from typing import NamedTuple

import flask
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from marginkit.errors import UserError
from marginkit.review.access import Gate
from marginkit.review.listings import with_colours
from marginkit.review.site import Site
from marginkit.review.to_do import without_commands
from marginkit.review.views import (
    answers,
    code,
    decisions,
    files,
    markers,
    overview,
    similar,
    students,
    to_do,
)
from marginkit.review.visit import Outdated, current_marker, html, templates, wants_json
from marginkit.stamps import stamp


class Tab(NamedTuple):
    title: str
    endpoint: str
    key: str  # pressed after g
    is_for_markers: bool = False


VIEWS = [to_do, answers, code, students, overview, markers, decisions, files, similar]
TABS = [
    Tab("To do", "to_do.index", "t"),
    Tab("Answers", "answers.index", "a", is_for_markers=True),
    Tab("Code", "code.index", "c", is_for_markers=True),
    Tab("Students", "students.index", "s"),
    Tab("Class", "overview.index", "l"),
    Tab("Similarity", "similar.index", "i"),
    Tab("Markers", "markers.index", "m"),
]
ASSETS = {"review.css": "text/css", "review.js": "text/javascript", "class.js": "text/javascript"}
MAX_FORM_BYTES = 2_000_000
HEADERS = {
    # Only our own script runs, and nothing is fetched from anywhere else.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; frame-src 'self'; connect-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}


def create_app(site: Site) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    app.extensions["site"] = site
    app.config["MAX_FORM_MEMORY_SIZE"] = MAX_FORM_BYTES
    for module in VIEWS:
        app.register_blueprint(module.blueprint)
    app.add_url_rule("/", "home", _home)
    app.add_url_rule("/assets/<name>", "asset", _asset)
    app.after_request(_with_headers)
    for kind in (UserError, OSError, HTTPException):
        app.register_error_handler(kind, _refusal)
    app.wsgi_app = Gate(app.wsgi_app, site)  # type: ignore[method-assign]
    templates().globals.update(url_for=flask.url_for, request=flask.request, tabs=_tabs)
    templates().globals.update(asset=_asset_address)
    templates().filters.update(with_colours=with_colours, without_commands=without_commands)
    return app


def _tabs() -> list[Tab]:
    return [tab for tab in TABS if tab.is_for_markers or current_marker().is_instructor]


def _home() -> Response:
    return flask.redirect(flask.url_for(_tabs()[0].endpoint))


def _asset(name: str) -> Response:
    if name not in ASSETS:
        flask.abort(404)
    kept = {"Cache-Control": "private, max-age=86400, immutable"}
    return Response(_asset_text(name), mimetype=ASSETS[name], headers=kept)


def _asset_address(name: str) -> str:
    """It changes with the content, so a browser can keep each version."""
    return flask.url_for("asset", name=name, version=stamp(_asset_text(name).encode()))


@cache
def _asset_text(name: str) -> str:
    return templates().get_template(name).render()


def _with_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _refusal(error: Exception) -> Response:
    message, status, shown = str(error), 400, None
    if isinstance(error, HTTPException):
        message, status = error.description or error.name, error.code or 500
    elif isinstance(error, Outdated):
        status, shown = 409, error.shown
    elif isinstance(error, OSError):
        status = 500
    if wants_json():
        response: Response = flask.jsonify(message=message, shown=shown)
    else:
        response = html("refusal.html", message=message, visit=None, notice="")
    response.status_code = status
    return response
