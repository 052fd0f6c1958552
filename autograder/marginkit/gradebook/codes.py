"""Short codes, which stand for a student on a mark sheet and for one version of an answer."""

import hashlib

from marginkit.gradebook.records import StudentRecord
from marginkit.written.marking import WrittenAnswer

_CONSONANTS = str.maketrans("0123456789abcdef", "BCDFGHJKMNPQRSTV")


def letters(text: str, count: int) -> str:
    """A hash in consonants alone, which no spreadsheet takes for a number or a date."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:count].translate(_CONSONANTS)


def text_version(text: str) -> str:
    return letters(" ".join(text.split()), 6)


def answer_version(answer: WrittenAnswer, record: StudentRecord) -> str:
    """Changes when the answer's text does, or a file that its marker must look at."""
    hashes = record.files.hashes if record.files else {}
    contents = sorted(hashes.get(name, record.digest) for name in answer.files)
    return text_version(" ".join([answer.text, *contents]).strip() or record.digest)
