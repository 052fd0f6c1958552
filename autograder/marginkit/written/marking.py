"""Marking written answers: numbers and choices here, and the rest by a person."""

import re
from functools import cached_property
from typing import Literal

from pydantic import BaseModel

from marginkit.assignment.layout import Assignment
from marginkit.assignment.manifest import Question
from marginkit.intake.files import SubmissionFiles
from marginkit.written.finding import Answer, find_answers
from marginkit.written.plain import judge_choice, judge_number


class WrittenAnswer(BaseModel):
    id: str
    text: str
    status: Literal["pending", "missing", "passed", "failed"]
    score: float | None  # None while it is pending
    max_score: float
    bonus: bool
    words: int
    over_limit: bool
    message: str = ""


def mark_answers(assignment: Assignment, work: SubmissionFiles) -> list[WrittenAnswer]:
    return Marker(assignment).mark(work)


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
        found = find_answers(work, manifest.questions)
        return [
            self._mark(id, found.answers.get(id, []), found.unread)
            for id in manifest.scored_questions
        ]

    def _mark(self, id: str, answers: list[Answer], unread: list[str]) -> WrittenAnswer:
        question = self.assignment.manifest.questions[id]
        status: Literal["pending", "missing", "passed", "failed"] = "pending"
        notes = []
        if len(answers) > 1:
            files = ", ".join(dict.fromkeys(answer.file for answer in answers))
            notes.append(f"It is answered {len(answers)} times, in {files}.")
        if not answers and unread:
            notes.append(f"No answer was found. A marker will look for it in {', '.join(unread)}.")
        elif not answers:
            status = "missing"
            notes.append(f"No answer was found. It belongs in answers.md, under the heading {id}.")
        elif (question.number or question.correct) and not self.assignment.is_handout:
            kind = "number" if question.number else "choice"
            verdicts = {self._judge(id, question, answer) for answer in answers}
            if verdicts == {True}:
                status = "passed"
            elif verdicts == {False}:
                status = "failed"
                notes.append(f"The answer must be one {kind}, and this is not the right one.")
            else:
                notes.append(f"It does not state one clear {kind}, so a marker will read it.")

        words = max((count_words(answer.text) for answer in answers), default=0)
        over_limit = question.max_words is not None and words > question.max_words
        if over_limit:
            notes.append(f"It has {words} words, and the limit is {question.max_words}.")
        return WrittenAnswer(
            id=id,
            text="\n\n".join(f"[{a.file}]\n{a.text}" if answers[1:] else a.text for a in answers),
            status=status,
            score={"passed": question.points, "pending": None}.get(status, 0),
            max_score=question.points,
            bonus=question.mode == "bonus",
            words=words,
            over_limit=over_limit,
            message=" ".join(notes),
        )

    def _judge(self, id: str, question: Question, answer: Answer) -> bool | None:
        if question.correct:
            return judge_choice(answer.body or answer.title, question.choices, question.correct)
        return judge_number(answer.text, self._accepted[id], question.tolerance)

    @cached_property
    def _accepted(self) -> dict[str, list[float]]:
        from marginkit.written.key import answer_key  # the handout has no such module

        return answer_key(self.assignment).accepted
