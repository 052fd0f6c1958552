"""Length-prefixed messages over a socket."""

import socket
import struct
from collections.abc import Callable

_LENGTH = struct.Struct("<Q")
POLL_SECONDS = 0.05
# What a worker that was not forked sends first: the token that it was given, and its pid.
CALLING_CARD = struct.Struct("<16sQ")
ANSWER_BYTES = 8192  # each answer of the fork server is JSON, padded to this length


class Oversized(Exception):
    """The other side announced a message above the limit."""


class Channel:
    """Raises EOFError once the other side has gone.

    With `watch`, no wait lasts longer than POLL_SECONDS without a call to it, so that a peer who
    stalls in the middle of a message cannot stall us. It ends the wait by raising.
    """

    def __init__(self, connection: socket.socket, watch: Callable[[], None] | None = None) -> None:
        self.connection = connection
        self._watch = watch or (lambda: None)
        self._received = bytearray()
        connection.settimeout(POLL_SECONDS if watch else None)

    def send(self, message: bytes) -> None:
        rest = memoryview(_LENGTH.pack(len(message)) + message)
        while True:
            try:
                rest = rest[self.connection.send(rest) :]
            except TimeoutError:
                pass
            except ConnectionError:
                raise EOFError from None
            if not rest:
                return
            self._watch()

    def receive(self, limit: int = 2**40) -> bytes:
        self._fill(_LENGTH.size)
        (size,) = _LENGTH.unpack_from(self._received)
        if size > limit:
            raise Oversized
        end = _LENGTH.size + size
        self._fill(end)
        message = bytes(memoryview(self._received)[_LENGTH.size : end])
        del self._received[:end]
        return message

    def _fill(self, size: int) -> None:
        while len(self._received) < size:
            try:
                chunk = self.connection.recv(min(max(size, 2**16), 2**20))
                if not chunk:
                    raise EOFError
                self._received += chunk
            except TimeoutError:
                pass
            except ConnectionError:
                raise EOFError from None
            if len(self._received) < size:
                self._watch()
