"""Marking written answers: numbers and choices here, and the rest by a person."""

import re
from typing import Literal

from pydantic import BaseModel

from marginkit.assignment.layout import Assignment
from marginkit.assignment.manifest import Question
from marginkit.checking.answer_key import answer_key
from marginkit.checking.short_answers import judge_choice, judge_number
from marginkit.intake.answers import Answer, find_answers
from marginkit.intake.work import Work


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


def mark_answers(assignment: Assignment, work: Work) -> list[WrittenAnswer]:
    """One result for each question that is set, in the manifest's order."""
    # Omitted questions are looked for too: their headings still end the answer before them.
    found = find_answers(work, assignment.manifest.questions)
    return [
        _mark(assignment, id, found.answers.get(id, []), found.unread)
        for id in assignment.manifest.scored_questions
    ]


def count_words(text: str) -> int:
    """Whatever stands between spaces and holds a letter or a digit."""
    return sum(1 for word in text.split() if re.search(r"[^\W_]", word))


def _mark(
    assignment: Assignment, id: str, answers: list[Answer], unread: list[str]
) -> WrittenAnswer:
    question = assignment.manifest.questions[id]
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
    elif (question.number or question.correct) and not assignment.is_handout:
        kind = "number" if question.number else "choice"
        verdicts = {_judge(assignment, id, question, answer) for answer in answers}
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


def _judge(assignment: Assignment, id: str, question: Question, answer: Answer) -> bool | None:
    if question.correct:
        return judge_choice(answer.body or answer.title, question.choices, question.correct)
    return judge_number(answer.text, answer_key(assignment).accepted[id], question.tolerance)
