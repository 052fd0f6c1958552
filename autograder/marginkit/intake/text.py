"""Bytes to text, for files whose encoding nobody recorded."""

from charset_normalizer import from_bytes

ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]


def decode(content: bytes) -> str:
    """Decode what an editor or a spreadsheet saved, with every kind of line ending made \\n."""
    matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=1.0)
    # In our order: the library's own ranking takes UTF-8 with a few Chinese names for cp1252.
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    return str(match or "").replace("\r\n", "\n").replace("\r", "\n")
