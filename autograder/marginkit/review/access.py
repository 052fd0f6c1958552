"""Who may be served. Each marker's link starts with a secret, and every address lies under it.

The secret is not in a cookie, which a browser would also send to other programs on this machine
and along with other sites' requests.
"""

import ipaddress
import secrets
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from werkzeug.wrappers import Request, Response

from marginkit.errors import UserError
from marginkit.gradebook.records import Marker
from marginkit.gradebook.store.database import read_gradebook
from marginkit.gradebook.store.tables import Gradebook
from marginkit.review.site import Site

if TYPE_CHECKING:
    from _typeshed.wsgi import StartResponse, WSGIApplication, WSGIEnvironment

MARKER_KEY = "marginkit.marker"  # in a request's environment
MAX_NAME = 60
NO_LINK = (
    "This address needs a marker's link. `marginkit review` prints yours when it starts, and its "
    "Markers page has everyone else's."
)


def give_link(book: Gradebook, name: str, *, is_instructor: bool) -> Marker:
    """Someone who has a link keeps it, so that it still works after the server is restarted."""
    name = " ".join(name.split())
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise UserError(f"Give the marker a name of up to {MAX_NAME} characters, for the log.")
    with book.transaction():
        marker = next((m for m in book.markers() if m.name.casefold() == name.casefold()), None)
        if marker is None:
            marker = Marker(name=name, secret=secrets.token_hex(16), is_instructor=is_instructor)
        marker.is_instructor |= is_instructor
        book.put_marker(marker)
    return marker


class Gate:
    """Refuses a request, or passes it on with its marker, and with the secret as its root."""

    def __init__(self, app: "WSGIApplication", site: Site) -> None:
        self._app, self._site = app, site

    def __call__(
        self, environ: "WSGIEnvironment", start_response: "StartResponse"
    ) -> Iterable[bytes]:
        try:
            refusal = self._admit(environ)
        except UserError as error:
            refusal = Response(str(error), 503)
        return (refusal or self._app)(environ, start_response)

    def _admit(self, environ: "WSGIEnvironment") -> Response | None:
        request, host = Request(environ, populate_request=False), environ.get("HTTP_HOST", "")
        if not self._answers_to(host):
            return Response("This server does not answer to that name. See its --host.", 403)
        if request.method not in ("GET", "HEAD") and _is_from_another_site(request, host):
            return Response("Requests from other sites are refused.", 403)
        secret, slash, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        with read_gradebook(self._site.folder) as book:
            markers = book.markers()
        for marker in markers:
            if secrets.compare_digest(marker.secret.encode(), secret.encode()):
                environ["SCRIPT_NAME"], environ["PATH_INFO"] = f"/{secret}", slash + rest
                environ[MARKER_KEY] = marker
                return None
        return Response(NO_LINK, 403)

    def _answers_to(self, host: str) -> bool:
        """Another site can point its own name at this machine, but it cannot be an address."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in {"localhost", *self._site.host_names} or bool(ipaddress.ip_address(name))
        return False


def _is_from_another_site(request: Request, host: str) -> bool:
    if fetched_from := request.headers.get("Sec-Fetch-Site"):
        return fetched_from != "same-origin"
    return request.origin not in (None, f"http://{host}", f"https://{host}")
