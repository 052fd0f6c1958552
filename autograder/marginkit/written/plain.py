"""Reading a number or a choice. Prose is never parsed: whatever is not plain is a person's job."""

import re
from collections.abc import Mapping

MAX_CHARACTERS = 400

EMPHASIS = re.compile(r"[*_`$]|^[ >]+", re.MULTILINE)
LEAD_IN = r"(?:(?:the |my )?answer(?: is|:) )?"
NUMBER = r"-?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?"
# The forms that docs/students.md shows: 12, 12 errors, 12 of 300 (4%), The answer is 12.
PLAIN_NUMBER = re.compile(rf"{LEAD_IN}({NUMBER})(?: errors?| of \d+(?: \({NUMBER} ?%\))?)?")


def plain_number(text: str) -> float | None:
    match = PLAIN_NUMBER.fullmatch(_bare(text))
    return float(match[1]) if match else None


def plain_choice(text: str, choices: Mapping[str, str]) -> str | None:
    """The letter, if the text is one choice's letter, its words, or both."""
    reply = re.sub(f"^{LEAD_IN}", "", _bare(text))
    meant = []
    for letter, choice in choices.items():
        words = re.escape(_bare(choice))
        if reply and re.fullmatch(rf"\(?{letter}[).]?(?: {words})?|{words}", reply):
            meant.append(letter)
    return meant[0] if len(meant) == 1 else None


def _bare(text: str) -> str:
    """In lower case and on one line, without emphasis or a final full stop."""
    if len(text) > MAX_CHARACTERS:
        return ""
    # A mark between two digits stays, so that 8*8 is never read as 88.
    pieces = re.split(r"((?<=\d)[*_`$]+(?=\d))", text.lower().replace("−", "-"))
    pieces[::2] = [EMPHASIS.sub("", piece) for piece in pieces[::2]]
    return " ".join("".join(pieces).split()).removesuffix(".")
