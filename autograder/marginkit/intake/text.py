"""Bytes to text, for files whose encoding nobody recorded."""

from bs4.dammit import UnicodeDammit

ENCODINGS = ["utf-8", "cp1252", "latin-1"]  # tried in turn, unless a byte order mark says


def decode(content: bytes) -> str:
    """Decode what an editor or a spreadsheet saved, with every kind of line ending made \\n."""
    text = UnicodeDammit(content, user_encodings=ENCODINGS).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")
