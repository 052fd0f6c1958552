"""Listening for markers, until Ctrl-C."""

import errno
import gc
import logging
import signal
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager

from waitress.server import create_server

from marginkit.errors import UserError
from marginkit.review.app import create_app
from marginkit.review.site import Site

USUAL_PORTS = range(8630, 8650)
THREADS = 8
MAX_UPLOAD_BYTES = 4 * 2**30


def listen(host: str, port: int | None) -> socket.socket:
    """Without a port, it takes the first free one of a few, so that links outlast a restart."""
    if not host.strip():
        raise UserError("--host is empty. Give a name or an address, or leave the option out.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in USUAL_PORTS if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=family)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise UserError(f"Cannot listen on {host}: {error.strerror}.") from None
    raise UserError(f"Port {candidate} is in use. Choose another with --port.")


def address_of(listener: socket.socket, host: str) -> str:
    """What the links start with."""
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def serve(site: Site, listener: socket.socket) -> None:
    """Returns on Ctrl-C or SIGTERM, when the files in the gradebook's folder are up to date."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        create_app(site),
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=MAX_UPLOAD_BYTES,
        ident="marginkit",
    )
    gc.freeze()  # or each full collection would walk through the whole class's grades
    with site.upkeep.in_background(), closing(server), _interrupted_by_sigterm():
        server.run()
        site.regrader.stop()


@contextmanager
def _interrupted_by_sigterm() -> Iterator[None]:
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
