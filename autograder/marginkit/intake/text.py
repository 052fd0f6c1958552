"""Bytes to text, for files whose encoding nobody recorded."""

import math

from charset_normalizer import from_bytes

ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]


def decode(content: bytes) -> str:
    """Decode what an editor or a spreadsheet saved, with every kind of line ending made \\n."""
    # Any text that decodes is accepted, however odd it looks, so a short sample is enough.
    matches = from_bytes(
        content, cp_isolation=ENCODINGS, preemptive_behaviour=False,
        threshold=math.inf, steps=1, chunk_size=32,
    )  # fmt: skip
    # In our order: the library's own ranking takes UTF-8 with a few Chinese names for cp1252.
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    return str(match or "").replace("\r\n", "\n").replace("\r", "\n")
