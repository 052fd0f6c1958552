"""Telling whether something is stale.

Whatever is derived from files or settings keeps their stamp, and is stale once that differs.
"""

import hashlib
import json
from collections.abc import Mapping


def stamp(content: bytes) -> str:
    return hashlib.sha256(with_unix_lines(content)).hexdigest()[:16]


def stamp_of_data(value: object) -> str:
    """For anything that JSON can hold."""
    return stamp(json.dumps(value, sort_keys=True).encode())


def stamps_of_files(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: stamp(files[name]) for name in sorted(files)}


def with_unix_lines(content: bytes) -> bytes:
    """Git may change the line endings of text on checkout, and that changes nothing."""
    is_binary = b"\0" in content
    return content if is_binary else content.replace(b"\r\n", b"\n")
