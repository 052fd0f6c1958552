"""Students' files, by the hash of their content. None is served so that a browser would run it."""

import flask
from werkzeug.wrappers import Response

from marginkit.gradebook.store.database import read_gradebook
from marginkit.review.documents import PICTURE_TYPES, document_html
from marginkit.review.visit import current_site, html

blueprint = flask.Blueprint("files", __name__)
SANDBOX = (
    "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'self'"
)
UNCHANGING = "private, max-age=3600"


@blueprint.get("/files/<hash>/view/<suffix>")
def framed(hash: str, suffix: str) -> Response:
    content, questions = _read(hash)
    body = document_html(f".{suffix}", content, questions)
    response = sandboxed(html("document.html", body=body, is_page=suffix in ("html", "htm")))
    response.headers["Cache-Control"] = UNCHANGING
    return response


@blueprint.get("/files/<hash>/file.<suffix>")
def original(hash: str, suffix: str) -> Response:
    kind = PICTURE_TYPES.get(f".{suffix}", "application/octet-stream")
    response = sandboxed(Response(_read(hash)[0], mimetype=kind))
    response.headers["Cache-Control"] = UNCHANGING
    if suffix == "svg" or not kind.startswith("image/"):  # an <img> still shows it
        response.headers["Content-Disposition"] = "attachment"
    return response


def sandboxed(response: Response) -> Response:
    """It can run no script and fetch nothing, and belongs to no site."""
    response.headers["Content-Security-Policy"] = SANDBOX
    return response


def _read(hash: str) -> tuple[bytes, tuple[str, ...]]:
    """The gradebook is closed again before the slow part, so that nobody's save waits for it."""
    with read_gradebook(current_site().folder) as book:
        manifest = book.settings().manifest
        if not (manifest and book.has_content(hash)):
            flask.abort(404, "The gradebook has no such file.")
        return book.content(hash), tuple(manifest.questions)
