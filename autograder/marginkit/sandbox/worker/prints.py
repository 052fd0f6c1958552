"""A worker's standard output, which works as a terminal's does and keeps only the start."""

import io
from typing import Any

MAX_PRINTED_BYTES = 2000


class Prints(io.BufferedIOBase):
    """It stays open whatever is done to it, since scripts wrap it anew and drop the old wrapper."""

    name = "<stdout>"

    def __init__(self) -> None:
        self._kept = b""

    @property
    def text(self) -> str:
        return self._kept.decode(errors="replace")

    def clear(self) -> None:
        self._kept = b""

    def as_text_stream(self) -> io.TextIOWrapper:
        buffer: Any = self
        return io.TextIOWrapper(buffer, "utf-8", "replace", newline="\n", write_through=True)

    def write(self, data: Any) -> int:
        content = bytes(memoryview(data))
        self._kept += content[: MAX_PRINTED_BYTES - len(self._kept)]
        return len(content)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1  # what is written there directly is discarded

    def close(self) -> None:
        pass
