"""What could be an answer, among things that stand under no question's heading.

A wrong yes costs a marker one look, and a wrong no costs the student points. So everything counts,
except data, code, the comments that explain code, titles, and a name at the top of a file.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from pathlib import PurePosixPath

from marginkit.written.sections import ANY_HEADING
from marginkit.written.texts import words

SENTENCE_WORDS = 6
DATA_SUFFIXES = (
    *(".csv", ".tsv", ".dat", ".data", ".libsvm", ".mat", ".npy", ".npz", ".parquet", ".h5"),
    *(".pkl", ".pickle", ".joblib", ".pt", ".bin", ".db", ".json", ".log", ".pyc"),
    *(".toml", ".ini", ".cfg", ".yml", ".yaml", ".lock", ".css", ".sh", ".bat", ".so", ".whl"),
)
NAMED_FOR_ANSWERS = re.compile(r"answer|written|write-?up", re.IGNORECASE)
BYLINE = re.compile(r"# |\W*(?:names?|authors?|student|collaborators?|group)\b[\w *]{0,12}:", re.I)
TABLE_OF_NUMBERS = re.compile(rb"[-+\d.,;:eE\s]{200}")
# A comment, a string, or a line that gives a name a number, as W2 = 12 does.
WORDS_IN_CODE = re.compile(
    r'''#.*|"""(?s:.*?)"""|'{3}(?s:.*?)'{3}|["'].*|^\w+ *= *[\d"'].*''', re.M
)
STANDS_ALONE = re.compile(r'''(?:#.*\n?)+|"""(?s:.*)|[^"]*"""|'{3}(?s:.*)''')


def is_data(name: str, content: bytes) -> bool:
    path = PurePosixPath(name.lower())
    if NAMED_FOR_ANSWERS.search(path.name) and path.name != "answer_key.json":
        return False
    if path.name.startswith(".") or (path.suffix in DATA_SUFFIXES and ".ipynb" not in path.name):
        return b'"cell_type"' not in content
    return bool(TABLE_OF_NUMBERS.match(content)) and not re.search(rb"[a-df-z]", content)


def is_sentence(text: str) -> bool:
    return len(re.findall(r"[^\W_]\S*", text)) >= SENTENCE_WORDS


def could_be_answers(paragraphs: list[str], ids: Collection[str], is_opening: bool) -> bool:
    """`is_opening` is for the top of a file, where short lines give a name or a date."""
    for line in "\n".join(paragraphs).splitlines():
        if is_opening and BYLINE.match(line) and not mentioned(line, ids):
            continue
        is_title = is_opening or ANY_HEADING.match(line)
        is_more = is_sentence(re.sub(r"<[^<>]*>", "", line)) or re.search(r"!\[|^\W*https?:", line)
        if words(line) and (not is_title or is_more or _is_labelled(line, ids)):
            return True
    return False


def in_code(name: str, paragraphs: list[str], ids: Collection[str], has_answers: bool) -> set[str]:
    """The questions that a script or a notebook's code cells could answer."""
    said = "\n".join(WORDS_IN_CODE.findall("\n\n".join(paragraphs)))
    named = mentioned(said, ids)
    if said and NAMED_FOR_ANSWERS.search(name.rpartition("/")[2]) and not name.endswith(".ipynb"):
        return set(ids)
    if has_answers:  # the student has shown where they write their answers
        return named
    # A script's first paragraph is its title.
    later = paragraphs if name.endswith(".ipynb") else paragraphs[1:]
    remarks = [each for each in later if STANDS_ALONE.fullmatch(each.strip("\n"))]
    is_prose = any(re.search(r"(?:[^\W\d]+[,;:]? ){7}", remark) for remark in remarks)
    return set(ids) if named or is_prose else set()


def mentioned(text: str, ids: Collection[str]) -> set[str]:
    """The questions that the text names in any way: W2 as w-2, Q2 or Question 2."""
    return {id for id in ids if _any_name(id).search(text)}


def numbered(text: str, ids: Collection[str]) -> set[str]:
    """The questions whose number opens a line, as in "2. The error rises"."""
    numbers = re.findall(r"(?m)^[ #*|(]{0,8}(\d+)(?:[.):*]+(?:\s|$)| \|)", text)
    return {id for id in ids if re.sub(r"\D", "", id) in numbers}


def _is_labelled(line: str, ids: Collection[str]) -> bool:
    is_lone_number = re.fullmatch(r"\W*\d{1,3}\W*", line)
    is_numbered = numbered(line, ids) and not ANY_HEADING.match(line)
    return bool(is_lone_number or is_numbered or mentioned(line, ids))


@lru_cache
def _any_name(id: str) -> re.Pattern[str]:
    names = re.escape(id)
    if parts := re.fullmatch(r"([a-zA-Z]+)(\d+)", id):
        names = rf"(?:{parts[1]}|q|question|problem|answer|exercise)[ #._-]{{0,2}}0?{parts[2]}"
    return re.compile(rf"(?<![^\W_]){names}(?!\d|\.\d)", re.IGNORECASE)
