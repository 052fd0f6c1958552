"""Finding a student's written answers, and every file where one that was not found could be.

An answer is located only under its question's heading. Anything else of the student's own is never
interpreted: it is listed for a marker.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from marginkit.assignment.manifest import Question
from marginkit.intake.files import SubmissionFiles
from marginkit.written import elsewhere
from marginkit.written.handed_out import HandedOut
from marginkit.written.sections import COMMENT, POINTS_NOTE, Section, own_words, split_sections
from marginkit.written.texts import MAX_TEXT_BYTES, paragraphs, read_text, words

# In all of one student's files. Further files are left to a person.
MAX_HEADINGS = 500
MAX_CHARACTERS = 2 * MAX_TEXT_BYTES
SHOWN_PICTURE = re.compile(r"!\[[^\[\]]*\]\([^()]*\)|<img\b[^<>]*>")


@dataclass(frozen=True)
class Answer:
    file: str
    title: str
    body: str

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.body}".strip()


@dataclass
class Found:
    answers: dict[str, list[Answer]] = field(default_factory=dict)  # different ones, by question
    documents: list[str] = field(default_factory=list)  # own files that only a person can read
    could_hold: dict[str, set[str]] = field(default_factory=dict)  # by file, the questions

    def pointed_to(self, id: str) -> list[str]:
        """The documents that an answer names. "See the photo" names none, and may mean any."""
        said = unquote(" ".join(answer.text for answer in self.answers[id])).lower()
        named = [file for file in self.documents if file.rpartition("/")[2].lower() in said]
        return named or [file for file in self.documents if file in self.could_hold]

    def places(self, id: str) -> list[str]:
        """The files in which a marker must look for an answer that was not located."""
        return sorted(file for file, ids in self.could_hold.items() if id in ids)


def find_answers(
    work: SubmissionFiles, questions: Mapping[str, Question], handed_out: HandedOut
) -> Found:
    found = Found(documents=[name for name in work.skipped if not elsewhere.is_data(name, b"")])
    code: dict[str, list[str]] = {}
    headings_left, room = MAX_HEADINGS, MAX_CHARACTERS
    # Files named for answers come first, so that nothing else can use up the headings.
    for file in sorted(work.files, key=lambda file: ("answer" not in file.lower(), file)):
        content = work.files[file]
        if not content.strip() or handed_out.has_file(file, content):
            continue
        if elsewhere.is_data(file, content):
            continue
        text = read_text(file, content) if room > 0 else None
        room -= sum(map(len, text.prose + text.code)) if text else 0
        sections = split_sections(text.prose, questions) if text and text.prose else []
        headings = sum(section.id is not None for section in sections)
        if text is None or headings > headings_left:
            found.documents.append(file)
            continue
        headings_left -= headings
        code[file] = text.code
        found.could_hold[file] = _read_sections(found, file, sections, questions, handed_out)
        hidden = [comment for block in text.prose for comment in COMMENT.findall(block)]
        if any(map(elsewhere.is_sentence, handed_out.own_paragraphs("\n\n".join(hidden)))):
            found.could_hold[file] |= set(questions)

    if found.answers.keys() != questions.keys():
        for file, blocks in code.items():
            own = [each for block in blocks for each in handed_out.own_paragraphs(block)]
            found.could_hold[file] |= elsewhere.in_code(file, own, questions, bool(found.answers))
    figures = _figures(found)
    for file in found.documents:
        if file.rpartition("/")[2] not in figures:
            found.could_hold[file] = set(questions)
    return found


def _read_sections(
    found: Found,
    file: str,
    sections: list[Section],
    questions: Mapping[str, Question],
    handed_out: HandedOut,
) -> set[str]:
    """Add the file's answers to `found`, and return the questions that the rest could answer."""
    could_hold: set[str] = set()
    texts = []
    for section in sections:
        if section.id is None:
            is_opening = section is sections[0] and (len(sections) > 1 or file.endswith(".ipynb"))
            own = handed_out.own_paragraphs(section.body)
            if elsewhere.could_be_answers(own, questions, is_opening):
                could_hold |= set(questions)
            continue
        question = questions[section.id]
        title = own_words(POINTS_NOTE.sub("", section.title), question).strip("*_#:. ")
        answer = Answer(file, title, own_words(section.body, question))
        if words(answer.text):
            texts.append(answer.text)
            same_id = found.answers.setdefault(section.id, [])
            if all(other.text.split() != answer.text.split() for other in same_id):
                same_id.append(answer)
            could_hold |= elsewhere.mentioned(answer.text, questions)
        elif _lost_words(section, question, handed_out):
            could_hold.add(section.id)

    # Under a heading that was not recognised, an answer runs on as part of the one before it.
    unheaded = questions.keys() - {section.id for section in sections}
    for text in texts:
        numbered = elsewhere.numbered(text, questions)
        could_hold |= numbered if len(texts) == 1 else numbered & unheaded
        if len(paragraphs(text)) > 1 or re.search(r"(?m)^#", text):
            could_hold |= unheaded
    return could_hold


def _lost_words(section: Section, question: Question, handed_out: HandedOut) -> bool:
    """Whether what was taken for the question, or for its points, holds more than the handout's."""
    if re.search(r"\d", section.title) and not section.body:
        return f"({question.points:g} " not in section.title
    asked = set(words(f"Question {question.wording}"))
    quotes = [each for each in handed_out.own_paragraphs(section.body) if each.startswith(">")]
    return any(not asked.issuperset(words(quote)) for quote in quotes)


def _figures(found: Found) -> str:
    """The links to pictures that an answer shows beside its own words. They belong to it alone."""
    links = []
    for answers in found.answers.values():
        for answer in answers:
            if elsewhere.is_sentence(SHOWN_PICTURE.sub("", answer.text)):
                links += SHOWN_PICTURE.findall(answer.text)
    return unquote(" ".join(links))
