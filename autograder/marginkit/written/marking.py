"""Marking written answers: numbers and choices here, and the rest by a person."""

import math
import re
from functools import cached_property
from typing import Literal

from pydantic import BaseModel

from marginkit.assignment.layout import Assignment
from marginkit.assignment.manifest import Question
from marginkit.intake.files import SubmissionFiles
from marginkit.wording import counted, some
from marginkit.written.finding import Answer, Found, find_answers
from marginkit.written.handed_out import HandedOut, handed_out
from marginkit.written.plain import plain_choice, plain_number

MAX_FILES = 50  # listed for one answer
# A heading's "MED errors", as against its "12" or "(b)".
TITLE_IN_WORDS = re.compile(r"[^\W\d]{2,}(?:[ -][^\W\d]{2,})*")


class WrittenAnswer(BaseModel):
    id: str
    text: str  # empty in a pending answer that was not located
    status: Literal["pending", "missing", "passed", "failed"]
    score: float | None  # None while it is pending
    max_score: float
    bonus: bool
    words: int
    over_limit: bool
    message: str = ""
    file: str = ""  # where the text came from
    files: list[str] = []  # what a marker must open: where it could be, or what it points to
    read_as: str = ""  # the number or the letter, if the answer has one plain reading


def mark_answers(assignment: Assignment, work: SubmissionFiles) -> list[WrittenAnswer]:
    return Marker(assignment).mark(work)


def how_it_is_read(answer: WrittenAnswer) -> str:
    """For the student. It never tells whether the answer is right."""
    if answer.status == "missing":
        return f"It is blank. Write it in answers.md, under the heading {answer.id}."
    if answer.read_as:
        return f"Read as {answer.read_as}, from {answer.file}."
    if not answer.text:
        return answer.message
    found = f"{counted(answer.words, 'word')} in {answer.file}"
    return f"{found}. {answer.message}" if answer.message else f"{found}, for a marker to read."


def count_words(text: str) -> int:
    """Whatever stands between spaces and holds a letter or a digit."""
    return len(re.findall(r"[^\W_]\S*", text))


class Marker:
    """Marks any number of submissions, and looks at the answer key once, when it is needed."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment

    def mark(self, work: SubmissionFiles) -> list[WrittenAnswer]:
        """One result for each question that is set, in the manifest's order."""
        manifest = self.assignment.manifest
        # Omitted questions are looked for too: their headings still end the answer before them.
        found = find_answers(work, manifest.questions, self._handed_out)
        return [self._mark(id, found) for id in manifest.scored_questions]

    def _mark(self, id: str, found: Found) -> WrittenAnswer:
        question = self.assignment.manifest.questions[id]
        answers = found.answers.get(id, [])
        words = max((count_words(answer.text) for answer in answers), default=0)
        result = WrittenAnswer(
            id=id,
            text="\n\n".join(f"[{a.file}]\n{a.text}" if answers[1:] else a.text for a in answers),
            status="pending",
            score=None,
            max_score=question.points,
            bonus=question.mode == "bonus",
            words=words,
            over_limit=question.max_words is not None and words > question.max_words,
        )
        if not answers:
            return _not_located(result, found.places(id)[:MAX_FILES])

        notes = []
        result.file = answers[0].file
        if len(answers) > 1:
            files = ", ".join(dict.fromkeys(answer.file for answer in answers))
            notes.append(f"It is answered {len(answers)} times, in {files}.")
        if question.number or question.choices:
            notes += self._settle(result, question, answers)
        if result.over_limit:
            notes.append(f"It has {words} words, and the limit is {question.max_words}.")
        if result.status == "pending":
            result.files = found.pointed_to(id)[:MAX_FILES]
        result.message = " ".join(notes)
        return result

    def _settle(
        self, result: WrittenAnswer, question: Question, answers: list[Answer]
    ) -> list[str]:
        """Give a number or a choice its score if that is beyond doubt, and return any notes."""
        kind = "number" if question.number else "letter"
        readings = {_reading(answer, question) for answer in answers}
        reading = readings.pop()
        if reading is None or readings:
            return [f"It is not just one {kind}, so a marker will read it."]
        result.read_as = f"{reading:.10g}" if isinstance(reading, float) else f"({reading})"
        if self.assignment.is_handout or not question.is_automatic:
            return []
        is_right = self._is_right(result.id, question, reading)
        if is_right is None:
            return ["A count was expected, so a marker will read it."]
        if is_right:
            result.status, result.score = "passed", question.points
            return []
        result.status, result.score = "failed", 0
        return [f"It was read as {result.read_as}, which is not the right answer."]

    def _is_right(self, id: str, question: Question, reading: float | str) -> bool | None:
        if not isinstance(reading, float):
            return reading == question.correct
        accepted, tolerance = self._accepted[id], question.tolerance * 1.000001
        if any(math.isclose(reading, right, abs_tol=tolerance) for right in accepted):
            return True
        # Where a count is asked for, 0.2 may be the right rate, and the - of -12 a dash.
        return None if all(map(_is_count, accepted)) and not _is_count(reading) else False

    @cached_property
    def _handed_out(self) -> HandedOut:
        return handed_out(self.assignment)

    @cached_property
    def _accepted(self) -> dict[str, list[float]]:
        from marginkit.written.key import answer_key  # the handout has no such module

        return answer_key(self.assignment).accepted


def _is_count(number: float) -> bool:
    return number.is_integer() and number >= 0


def _reading(answer: Answer, question: Question) -> float | str | None:
    text = answer.body if answer.body and TITLE_IN_WORDS.fullmatch(answer.title) else answer.text
    return plain_number(text) if question.number else plain_choice(text, question.choices)


def _not_located(result: WrittenAnswer, places: list[str]) -> WrittenAnswer:
    if places:
        result.files = places
        result.message = (
            f"It was not found under a heading {result.id}. "
            f"A marker will look for it in {some(places)}."
        )
    else:
        result.status, result.score = "missing", 0
        result.message = (
            f"No answer was found. It belongs in answers.md, under the heading {result.id}."
        )
    return result
