"""Cutting a text at the headings of the questions, and removing what the template put there."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from marginkit.assignment.manifest import Question

PLACEHOLDER = "Write your answer here."
QUESTION_LABEL = "Question."
NUMBER_LABEL = "Your number, and nothing else:"
LETTER_LABEL = "Your letter, and nothing else:"

COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
ANY_HEADING = re.compile(r"\s{0,8}(#{1,6})\s")
POINTS_NOTE = re.compile(r"\([^()]{0,40}\b(?:points?|pts?|marks?)\b[^()]{0,120}\)", re.IGNORECASE)
QUOTED_QUESTION = re.compile(rf"\A>\W{{0,8}}{re.escape(QUESTION_LABEL)}.*(?:\n>.*)*")


@dataclass
class Section:
    id: str | None  # None for text that is under no question's heading
    title: str  # what follows the id on the heading's line: a title, or the answer itself
    lines: list[str]

    @property
    def body(self) -> str:
        return "\n".join(self.lines).strip()


def split_sections(blocks: list[str], ids: Collection[str]) -> list[Section]:
    """A section runs to the next id's heading, or to a notebook cell that opens another topic.

    The first one is whatever stands before any question's heading.
    """
    cells = [COMMENT.sub("", block).lstrip("\ufeff\n").split("\n") for block in blocks]
    headings = _headings([line for lines in cells for line in lines], ids)
    sections = [Section(None, "", [])]
    depth = 0
    for lines in cells:
        if (topic := ANY_HEADING.match(lines[0])) and len(topic[1]) <= depth:
            sections.append(Section(None, "", []))
        for line in lines:
            if line in headings:
                depth = len(level[1]) if (level := ANY_HEADING.match(line)) else 6
                sections.append(Section(*headings[line], []))
            else:
                sections[-1].lines.append(line)
        sections[-1].lines.append("")
    return sections


def _headings(lines: list[str], ids: Collection[str]) -> dict[str, tuple[str, str]]:
    """The lines that open an answer, each with its id and the rest of the line.

    Each id takes the clearest form in which it occurs. So "W6 showed this" starts an answer only
    in a file that has neither "## W6" nor "W6:".
    """
    headings = {}
    any_id = re.compile("|".join(map(_spelled, ids)), re.IGNORECASE)
    candidates = {line for line in lines if any_id.search(line, 0, 50)}
    for id in ids if candidates else ():
        for form in _heading_forms(id):
            matches = list(filter(None, map(form.match, candidates)))
            for match in matches:
                title = re.sub(r"^[\s:.,;)=*_]*(?:[-–—]\s)?|</h\d>", "", match[1])
                headings[match.string] = (id, title)
            if matches:
                break
    return headings


@lru_cache
def _heading_forms(id: str) -> list[re.Pattern[str]]:
    lead = r"[-+*_\[\s]{0,8}(?:\d\d?\.\s)?[*_]{0,3}(?:(?:question|answer(?: to)?)\s)?"
    name = rf"{_spelled(id)}(?![^\W_]|\.\d)[*_\]]{{0,3}}"
    return [
        re.compile(rf"(?i)\s{{0,8}}(?:#{{1,6}}|<h\d>){lead}{name}(.*)"),
        re.compile(rf"(?i){lead}{name}(\s*$|\s*[-–—:.()\d].*)"),
        re.compile(rf"{lead}{name}(\s.*)"),  # in its own letter case only: w1 may be a variable
    ]


@lru_cache
def _spelled(id: str) -> str:
    """A pattern for the id, which also takes "W 4" for W4."""
    return re.sub(r"(?<=[a-zA-Z])(?=\d)", " ?", re.escape(id))


def own_words(text: str, question: Question) -> str:
    """The text without what the template put there, however an editor has wrapped it since."""
    if not text.strip():
        return ""
    text, untouched = _however_wrapped(PLACEHOLDER).subn("", text, count=1)
    for label in (NUMBER_LABEL, LETTER_LABEL):
        text = _however_wrapped(label).sub("", text, count=1)
    text, asked = _however_wrapped(question.wording).subn("", text, count=1)
    if not asked:
        # The question has been reworded since the student's copy was made.
        rest = QUOTED_QUESTION.sub("", text)
        text = rest if untouched or rest.strip() else text
    text = text.replace(f"**{QUESTION_LABEL}**", "", 1)
    text = re.sub(r"(?m)^[ \t>*_=-]*$", "", text)  # quote marks and rules with nothing on them
    return re.sub(r"\n{3,}", "\n\n", text).strip()


@lru_cache
def _however_wrapped(known: str) -> re.Pattern[str]:
    words = r"[\W_]{1,40}".join(re.findall(r"[^\W_]+", known)) or "(?!)"
    return re.compile(rf"[*_]{{0,2}}{words}[.?!:)*_`]*", re.IGNORECASE)
