"""Bytes to text, for files whose encoding nobody recorded."""

from charset_normalizer import from_bytes

ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]


def decode(content: bytes) -> str:
    """Decode what an editor or a spreadsheet saved, with every kind of line ending made \\n."""
    match = from_bytes(content, cp_isolation=ENCODINGS, threshold=1.0).best()
    return str(match or "").replace("\r\n", "\n").replace("\r", "\n")
