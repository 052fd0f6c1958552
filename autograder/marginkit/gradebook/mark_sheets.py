"""Written answers on their way out to markers: anonymous, with the rubric beside them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from marginkit.assignment.manifest import Question
from marginkit.errors import UserError
from marginkit.gradebook.grades import Grade, Grades, QuestionResult, letters
from marginkit.lms.submission import slug
from marginkit.sheets.writing import csv_bytes, write_file, xlsx_bytes
from marginkit.wording import points

CELL_LIMIT = 32_000  # a little under Excel's
WIDTHS = {"code": 20, "answer": 80, "note": 24, "adjust": 12, "comment": 40}


def answer_code(secret: str, student: str, question: str) -> str:
    """Stands for the student on a sheet. It differs between questions, and between classes."""
    return letters(f"{secret}/{question}/{student}", 12)


def write_sheets(
    grades: Grades,
    folder: Path,
    *,
    questions: Sequence[str] = (),
    markers: Sequence[str] = (),
    again: bool = False,
    kind: str = "xlsx",
) -> dict[Path, int]:
    """Write a file for each question, or for each marker. Returns how many answers each holds.

    `again` includes the answers that are already marked.
    """
    asked = grades.manifest.scored_questions
    if unknown := set(questions) - set(asked):
        raise UserError(f"There is no question {min(unknown)}. Choose from {', '.join(asked)}.")
    rows: dict[str, list[list[str]]] = {id: [] for id in asked if id in (questions or asked)}
    secret = grades.book.get("secret")
    for grade in grades:
        for answer in grade.questions:
            wanted = answer.status == "pending" or answer.outdated_mark
            if answer.id in rows and (wanted or (again and answer.mark)):
                code = f"{answer_code(secret, grade.student, answer.id)}-{answer.version}"
                rows[answer.id].append([code, *_row(asked[answer.id], answer, grade)])

    files: dict[str, dict[str, list[list[str]]]] = defaultdict(dict)
    turn = 0
    for id, answers in rows.items():
        for row in sorted(answers):  # by code, which shuffles the class
            name = slug(markers[turn % len(markers)] if markers else id)
            turn += 1
            if markers and kind == "csv":  # a CSV file has no tabs
                name = f"{name}-{slug(id)}"
            files[name].setdefault(id, [_header(id, asked[id])]).append(row)

    paths = {folder / f"{name}.{kind}": tabs for name, tabs in files.items()}
    if taken := [path for path in paths if path.exists()]:
        raise UserError(
            f"{taken[0]} already exists, and may hold a marker's work. Give -o another folder."
        )
    for path, tabs in paths.items():
        if kind == "csv":
            write_file(path, csv_bytes(*tabs.values(), for_excel=True))
        else:
            write_file(path, xlsx_bytes(tabs, WIDTHS))
    return {path: sum(len(table) - 1 for table in tabs.values()) for path, tabs in paths.items()}


def _header(id: str, question: Question) -> list[str]:
    return [
        "code",
        f"answer to {id}, out of {points(question.points)}: {question.wording}",
        "note",
        *(f"[{i.id}] {i.text} (worth {points(i.points)}; type y or n)" for i in question.rubric),
        "adjust (points to add or take off)",
        "comment (the student sees it)",
    ]


def _row(question: Question, answer: QuestionResult, grade: Grade) -> list[str]:
    notes = [answer.message]
    marks = [""] * (len(question.rubric) + 2)
    if answer.outdated_mark:
        notes.append(f"{answer.outdated_mark} It now has {points(answer.score)}.")
    elif mark := answer.mark:
        ticks = ["y" if item.id in mark.earned else "n" for item in question.rubric]
        marks = [*ticks, f"{mark.adjust:.15g}" if mark.adjust or not ticks else "", mark.comment]
    if len(answer.text) > CELL_LIMIT:
        notes.append(f"Only the first {CELL_LIMIT:,} characters fit in the cell.")
    shown = [answer.text[:CELL_LIMIT], " ".join(notes).strip()]
    return [*(_unsigned(text, grade) for text in shown), *marks]


def _unsigned(text: str, grade: Grade) -> str:
    """Hide the student's full name where they signed an answer, or named a file after it."""
    for name in (grade.name, grade.student):
        words = re.findall(r"[^\W_]+", name)
        if len(words) > 1:  # a single word could be part of the answer
            either_way = "|".join(r"[\W_]{0,2}".join(order) for order in (words, words[::-1]))
            text = re.sub(rf"(?i)(?<![^\W_])({either_way})(?![^\W_])", "[name]", text)
    return text
