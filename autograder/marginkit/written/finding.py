"""Finding a student's written answers, in text files and in notebooks."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath

from marginkit.assignment.manifest import Question
from marginkit.intake.files import SubmissionFiles
from marginkit.intake.kinds import DOCUMENT_ENDINGS, is_notebook
from marginkit.intake.text import decode
from marginkit.program.notebooks import read_cells

PLACEHOLDER = "Write your answer here."
QUESTION_LABEL = "Question."
# Past these limits a file is left to a person.
MAX_TEXT_BYTES = 2_000_000
MAX_HEADINGS = 500  # in all of one student's files

TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".text", ".rmd", ".qmd", "")

COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
PASTED_PICTURE = re.compile(r"data:image/[\w+]{1,10};base64,[\w+/=]+")
ANY_HEADING = re.compile(r"\s{0,8}(#{1,6})\s")
POINTS_NOTE = re.compile(r"\([^()]{0,40}\b(?:points?|pts?|marks?)\b[^()]{0,120}\)", re.IGNORECASE)
QUOTED_QUESTION = re.compile(rf"\A>\W{{0,8}}{re.escape(QUESTION_LABEL)}.*(?:\n>.*)*")


@dataclass(frozen=True)
class Answer:
    file: str
    title: str  # what follows the id on the heading's line: a title, or the answer itself
    body: str

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.body}".strip()


@dataclass
class Found:
    answers: dict[str, list[Answer]] = field(default_factory=dict)  # different ones, by question
    unread: list[str] = field(default_factory=list)  # files that may hold answers, for a person


def find_answers(work: SubmissionFiles, questions: Mapping[str, Question]) -> Found:
    found = Found()
    seen = set()
    headings_left = MAX_HEADINGS
    # Files named for answers come first, so that nothing else can use up the headings.
    for file in sorted(work.files, key=lambda file: ("answer" not in file.lower(), file)):
        path, content = PurePosixPath(file.lower()), work.files[file]
        try:
            blocks = _blocks(path, content)
        except ValueError:  # a broken notebook, whose text a person can still read
            if b"markdown" in content:
                found.unread.append(file)
            continue
        too_long = sum(map(len, blocks)) > MAX_TEXT_BYTES
        sections = [] if too_long or not blocks else list(_sections(blocks, questions))
        if too_long or len(sections) > headings_left:
            found.unread.append(file)
            continue
        headings_left -= len(sections)
        meant_for_answers = "answer" in path.name and path.suffix != ".py" and content.strip()
        if not sections and (path.suffix in DOCUMENT_ENDINGS or meant_for_answers):
            found.unread.append(file)
        for id, title, body in sections:
            title = _own_words(POINTS_NOTE.sub("", title), questions[id]).strip("*_#:. ")
            answer = Answer(file, title, _own_words(body, questions[id]))
            key = (id, *answer.text.split())
            if re.search(r"[^\W_]", answer.text) and key not in seen:
                seen.add(key)
                found.answers.setdefault(id, []).append(answer)
    return found


def _blocks(path: PurePosixPath, content: bytes) -> list[str]:
    """A notebook's text cells, or a text file as one block."""
    if is_notebook(path.name, content):
        blocks = [cell.source for cell in read_cells(content) if cell.kind != "code"]
    elif path.suffix in TEXT_SUFFIXES and len(content) <= MAX_TEXT_BYTES:
        blocks = [decode(content)]
    else:
        return []
    return [PASTED_PICTURE.sub("picture", block) for block in blocks]


def _sections(blocks: list[str], ids: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """Yield the id, the rest of the heading, and the text under it.

    A section runs to the next id's heading, or to a notebook cell that opens another topic.
    """
    cells = [COMMENT.sub("", block).lstrip("\ufeff\n").split("\n") for block in blocks]
    headings = _headings([line for lines in cells for line in lines], ids)
    sections: list[tuple[str, str, list[str]]] = []
    body: list[str] = []
    depth = 0
    for lines in cells:
        if (topic := ANY_HEADING.match(lines[0])) and len(topic[1]) <= depth:
            body = []
        for line in lines:
            if line in headings:
                body = []
                depth = len(level[1]) if (level := ANY_HEADING.match(line)) else 6
                sections.append((*headings[line], body))
            else:
                body.append(line)
        body.append("")
    for id, title, lines in sections:
        yield id, title, "\n".join(lines).strip()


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


def _own_words(text: str, question: Question) -> str:
    """The text without what the template put there, however an editor has wrapped it since."""
    if not text.strip():
        return ""
    text, untouched = _however_wrapped(PLACEHOLDER).subn("", text, count=1)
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
