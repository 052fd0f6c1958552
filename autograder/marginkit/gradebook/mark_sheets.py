"""Written answers on their way out to markers: anonymous, with the rubric beside them.

A row's code is entered in the gradebook with what the row showed, and of whom. The answers that
could not be located in a student's files share one row, on a sheet of their own.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from marginkit.errors import UserError
from marginkit.gradebook.codes import letters
from marginkit.gradebook.grade import Grade, QuestionResult
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.records import Asked, MarkBasis
from marginkit.lms.submission import slug
from marginkit.sheets.writing import csv_bytes, write_file, xlsx_bytes
from marginkit.wording import points, some

CELL_LIMIT = 32_000  # a little under Excel's
WIDTHS = {"code": 22, "answer": 80, "look": 50, "note": 24, "adjust": 12, "comment": 40}
ELSEWHERE = "elsewhere"  # the tab for answers that were not located
NOT_ASKED = "n/a"
COMMENT_TITLE = "comment (the student sees it)"


@dataclass
class _Row:
    code: str
    cells: list[str]
    bases: list[MarkBasis]
    files: dict[str, str]  # those that the marker must open, with their hashes


def write_sheets(
    grades: Grades,
    folder: Path,
    *,
    questions: Sequence[str] = (),
    markers: Sequence[str] = (),
    again: bool = False,
    kind: str = "xlsx",
) -> dict[Path, int]:
    """Write a file for each question, or for each marker. Returns how many rows each holds.

    `again` includes the answers that are already marked.
    """
    asked = {id: grades.questions.now[id] for id in grades.manifest.scored_questions}
    if unknown := set(questions) - set(asked):
        raise UserError(f"There is no question {min(unknown)}. Choose from {', '.join(asked)}.")
    asked = {id: asked[id] for id in asked if id in (questions or asked)}
    rows: dict[str, list[_Row]] = {tab: [] for tab in [*asked, ELSEWHERE]}
    for tab, row in _rows(grades, asked, again):
        rows[tab].append(row)

    files: dict[Path, dict[str, list[list[str]]]] = defaultdict(dict)
    turn = 0
    for tab, listed in rows.items():
        header = _elsewhere_header(asked) if tab == ELSEWHERE else _header(tab, asked[tab])
        for row in sorted(listed, key=lambda row: row.code):  # which shuffles the class
            name = slug(markers[turn % len(markers)] if markers else tab)
            turn += 1
            if markers and kind == "csv":  # a CSV file has no tabs
                name = f"{name}-{slug(tab)}"
            files[folder / f"{name}.{kind}"].setdefault(tab, [header]).append(
                [row.code, *row.cells]
            )
    if taken := [path for path in files if path.exists()]:
        raise UserError(
            f"{taken[0]} already exists, and may hold a marker's work. Give -o another folder."
        )

    with grades.book.transaction():
        for row in (row for listed in rows.values() for row in listed):
            grades.book.put_sheet_row(row.code.partition("-")[0], row.bases)
            for name, hash in row.files.items():
                if not (path := folder / "files" / row.code / name).exists():
                    write_file(path, grades.book.content(hash))
    for path, tabs in files.items():
        content = (
            csv_bytes(*tabs.values(), for_excel=True) if kind == "csv" else xlsx_bytes(tabs, WIDTHS)
        )
        write_file(path, content)
    return {path: sum(len(table) - 1 for table in tabs.values()) for path, tabs in files.items()}


def _rows(grades: Grades, asked: dict[str, Asked], again: bool) -> Iterator[tuple[str, _Row]]:
    """A group's answers come up once."""
    for student, record in grades.records.items():
        group = grades.group_of(student)
        if student != group[0] or record.origin.is_test_student:
            continue
        members = [grades.of(member) for member in group]
        wanted: dict[str, list[QuestionResult]] = defaultdict(list)
        for answer in (answer for member in members for answer in member.questions):
            if answer.id in asked and (answer.needs_marker or (again and answer.mark)):
                wanted[answer.id].append(answer)
        unlocated = {}
        for id, answers in wanted.items():
            if _fits_a_shared_row(answers[0]):
                unlocated[id] = answers
            else:
                row = _new_row(grades, answers)
                row.cells = _cells(asked[id], answers[0], row, members)
                yield id, row
        if unlocated:
            row = _new_row(grades, [answer for answers in unlocated.values() for answer in answers])
            first = {id: answers[0] for id, answers in unlocated.items()}
            row.cells = _elsewhere_cells(asked, first, row, members)
            yield ELSEWHERE, row


def _fits_a_shared_row(answer: QuestionResult) -> bool:
    """That row has no room for an adjustment beside ticks."""
    is_adjusted = answer.mark and answer.mark.adjust and answer.rubric and not answer.hold
    return not answer.text and not is_adjusted


def _new_row(grades: Grades, answers: list[QuestionResult]) -> _Row:
    bases = [answer.basis for answer in answers]
    shown = "".join(basis.model_dump_json() for basis in bases)
    code = f"{letters(grades.settings.secret + shown, 12)}-{bases[0].version}"
    kept = grades.records[bases[0].student].files
    hashes = kept.hashes if kept else {}
    files = {name: hashes[name] for answer in answers for name in answer.files if name in hashes}
    return _Row(code, [], bases, files)


def _header(id: str, asked: Asked) -> list[str]:
    question = asked.question
    return [
        "code",
        f"answer to {id}, out of {points(question.points)}: {question.wording}{_key(asked)}",
        "note",
        *(f"[{i.id}] {i.text} (worth {points(i.points)}; type y or n)" for i in question.rubric),
        "adjust (points to add or take off)",
        COMMENT_TITLE,
    ]


def _cells(asked: Asked, answer: QuestionResult, row: _Row, members: list[Grade]) -> list[str]:
    notes = [answer.message, _where_to_look(row, answer.files)]
    marks = [""] * (len(asked.question.rubric) + 2)
    if answer.hold:
        problem = answer.hold.message.partition(" `marks")[0]
        notes.append(f"{problem} It now has {points(answer.score)}.")
    elif mark := answer.mark:
        ticks = ["y" if item.id in mark.earned else "n" for item in asked.question.rubric]
        marks = [*ticks, f"{mark.adjust:.15g}" if mark.adjust or not ticks else "", mark.comment]
    if len(answer.text) > CELL_LIMIT:
        notes.append(f"Only the first {CELL_LIMIT:,} characters fit in the cell.")
    shown = [answer.text[:CELL_LIMIT], " ".join(filter(None, notes))]
    return [*(unsigned(text, members) for text in shown), *marks]


def _elsewhere_header(asked: dict[str, Asked]) -> list[str]:
    titles = ["code", "look in these files", "rest (y: the answers left blank here are not there)"]
    for id, one in asked.items():
        question = one.question
        for item in question.rubric:
            titles.append(
                f"[{id} {item.id}] {item.text} (worth {points(item.points)}; type y or n)"
            )
        if not question.rubric:
            worth = f"worth {points(question.points)}; type y, n or the points"
            titles.append(f"[{id}] {question.wording}{_key(one)} ({worth})")
    return [*titles, COMMENT_TITLE]


def _elsewhere_cells(
    asked: dict[str, Asked], answers: dict[str, QuestionResult], row: _Row, members: list[Grade]
) -> list[str]:
    files = list(dict.fromkeys(name for answer in answers.values() for name in answer.files))
    where = f"Answers to {', '.join(answers)}. {_where_to_look(row, files)}"
    cells, comments = [unsigned(where, members), ""], []
    for id, one in asked.items():
        rubric, answer = one.question.rubric, answers.get(id)
        mark = answer.mark if answer and not answer.hold else None
        if answer is None:
            cells += [NOT_ASKED] * max(len(rubric), 1)
        elif mark is None:
            cells += [""] * max(len(rubric), 1)
        else:
            ticks = ["y" if item.id in mark.earned else "n" for item in rubric]
            cells += ticks or [f"{mark.adjust:.15g}"]
            comments.append(mark.comment)
    return [*cells, next(filter(None, comments), "")]


def _key(asked: Asked) -> str:
    right = asked.question.correct or " or ".join(f"{value:g}" for value in asked.accepted)
    return f" Right: {right}" if right else ""


def _where_to_look(row: _Row, files: list[str]) -> str:
    sentences = []
    if row.files:
        sentences.append(f"In the folder files/{row.code}: {some(list(row.files))}.")
    if not_kept := [name for name in files if name not in row.files]:
        sentences.append(f"Only in the download, so ask staff for: {some(not_kept)}.")
    return " ".join(sentences)


def unsigned(text: str, members: Sequence[Grade]) -> str:
    """Hide a student's full name where they signed an answer, or named a file after it."""
    for name in (name for grade in members for name in (grade.name, grade.student)):
        words = re.findall(r"[^\W_]+", name)
        if len(words) > 1:  # a single word could be part of the answer
            either_way = "|".join(r"[\W_]{0,2}".join(order) for order in (words, words[::-1]))
            text = re.sub(rf"(?i)(?<![^\W_])({either_way})(?![^\W_])", "[name]", text)
    return text
