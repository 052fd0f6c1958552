"""Marks on their way back: every sheet is checked before any of it is recorded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from marginkit.assignment.manifest import Question
from marginkit.errors import UserError
from marginkit.gradebook.changes import settle
from marginkit.gradebook.grades import Grades, Mark
from marginkit.gradebook.mark_sheets import answer_code
from marginkit.gradebook.store import Change
from marginkit.sheets.reading import Sheet, read_number, read_sheets, title_key
from marginkit.sheets.writing import as_typed
from marginkit.wording import points

YES = {"y", "yes", "x", "true", "✓", "✔"}
NO = {"", "n", "no", "false", "-", "–"}
MAX_FAULTS_SHOWN = 20


@dataclass
class Reading:
    recorded: int = 0
    replaced: int = 0  # of those recorded
    unchanged: int = 0
    blank: int = 0
    outdated: int = 0  # rows about an earlier answer, where the present one has its mark
    changes: list[Change] = field(default_factory=list)


def read_marks(grades: Grades, paths: Sequence[Path], who: str | None) -> Reading:
    """Record the marks in these files and folders: all of them, or none if any row is wrong."""
    reading, book = Reading(), grades.book
    found = _collect(grades, paths, reading)
    reasons: dict[str, str] = {}
    with book.db:
        for student, rows in found.items():
            answers = {answer.id: answer for answer in grades.of(student).questions}
            used = set()
            for id, versions in rows.items():
                present = answers[id].version if id in answers else None
                old = answers[id].mark if id in answers else None
                mark, sheet, _ = versions.get(present or "") or [*versions.values()][-1]
                if old == mark:
                    reading.unchanged += 1
                elif old and old.version == present != mark.version:
                    reading.outdated += 1
                else:
                    book.put("marks", student, id, mark.model_dump_json())
                    reading.recorded += 1
                    reading.replaced += old is not None
                    used.add(sheet)
            reasons[student] = f"marked in {'; '.join(sorted(used))}"
        reading.changes = settle(grades, who, "marked", reasons)
    return reading


# By student, question and version of the answer: the mark, its sheet and its row.
Found = dict[str, dict[str, dict[str, tuple[Mark, str, int]]]]


def _collect(grades: Grades, paths: Sequence[Path], reading: Reading) -> Found:
    secret, asked = grades.book.get("secret"), grades.manifest.questions
    everyone = {*grades.origins, *(s for (s,) in grades.book.db.execute("SELECT student FROM log"))}
    codes = {answer_code(secret, s, id): (s, id) for s in everyone for id in asked}
    found: Found = {}
    faults = []
    for sheet in _sheets(paths):
        columns = _Columns(sheet)
        for number, row in sheet.rows.items():
            try:
                code, _, version = row[columns.code].upper().partition("-")
                if not code and not columns.is_marked(row):
                    continue  # a marker's remark below the table
                if code not in codes or len(version) != 6:
                    raise ValueError(f"{row[columns.code][:30]!r} is not a code of this gradebook")
                student, id = codes[code]
                mark = columns.mark(row, id, asked[id], version)
                if mark is None:
                    reading.blank += 1
                elif student in grades.origins:  # else the result has since been dropped
                    versions = found.setdefault(student, {}).setdefault(id, {})
                    other, name, at = versions.setdefault(version, (mark, sheet.name, number))
                    if other != mark:
                        raise ValueError(f"{name}, row {at} marks the same answer differently")
            except ValueError as error:
                faults.append(f"  {sheet.name}, row {number}: {error}.")
    if faults:
        if len(faults) > MAX_FAULTS_SHOWN:
            faults[MAX_FAULTS_SHOWN:] = [f"  and {len(faults) - MAX_FAULTS_SHOWN} more."]
        raise UserError("\n".join(["No marks were recorded. Correct these, and rerun:", *faults]))
    return found


def _sheets(paths: Sequence[Path]) -> Iterator[Sheet]:
    def is_header(keys: list[str]) -> bool:
        return "code" in keys and len(keys) > 1

    for path in paths:
        files = [path]
        if path.is_dir():  # Office keeps a lock file called ~$NAME beside an open sheet
            sheet_name = re.compile(r"[^.~].*\.(csv|tsv|xlsx?|ods|numbers)", re.IGNORECASE)
            files = sorted(file for file in path.iterdir() if sheet_name.fullmatch(file.name))
            if not files:
                raise UserError(f"{path} holds no .xlsx or .csv files.")
        for file in files:
            yield from read_sheets(file, is_header, "the `code` column of a mark sheet")


class _Columns:
    def __init__(self, sheet: Sheet) -> None:
        keys = [title_key(title) for title in sheet.header]
        self.code = keys.index("code")
        self.adjust, self.comment = (
            next((at for at, key in enumerate(keys) if key.startswith(word)), None)
            for word in ("adjust", "comment")
        )
        titles = [re.match(r"\[\s*(\w+)\s*\]", title) for title in sheet.header]
        self.items = {title[1].casefold(): at for at, title in enumerate(titles) if title}
        if len(self.items) < sum(map(bool, titles)):
            raise UserError(f"{sheet.name} has two columns for one rubric item. Delete one.")

    def is_marked(self, row: list[str]) -> bool:
        return any(row[at] for at in [*self.items.values(), self.adjust] if at is not None)

    def mark(self, row: list[str], id: str, question: Question, version: str) -> Mark | None:
        comment = "" if self.comment is None else as_typed(row[self.comment])
        if not self.is_marked(row):
            if comment:
                raise ValueError("it has a comment but no mark. Type n or 0 to give nothing")
            return None
        rubric = {item.id.casefold(): item for item in question.rubric}
        if absent := set(rubric) - set(self.items):
            raise ValueError(f"there is no column for item [{min(absent)}] of {id}'s rubric")
        ticked = {key for key, at in self.items.items() if _is_tick(row[at], key)}
        if gone := ticked - set(rubric):
            raise ValueError(f"the rubric of {id} has no item [{min(gone)}]")
        earned = [item for key, item in rubric.items() if key in ticked]
        typed = "" if self.adjust is None else row[self.adjust]
        adjust = 0.0 if typed in NO else read_number(typed)
        if adjust is None:
            raise ValueError(f"adjust is {typed[:30]!r}, and must be a number of points")
        total = round(adjust + sum(item.points for item in earned), 4)
        if (adjust > 0 and total > question.points) or (adjust < 0 and total < 0):
            raise ValueError(
                f"adjust {typed} makes {points(total)}, "
                f"and {id} is marked from 0 to {points(question.points)}"
            )
        return Mark(earned=[i.id for i in earned], adjust=adjust, comment=comment, version=version)


def _is_tick(cell: str, item: str) -> bool:
    if cell.casefold() in YES or read_number(cell) == 1:
        return True
    if cell.casefold() in NO or read_number(cell) == 0:
        return False
    raise ValueError(f"[{item}] is {cell[:30]!r}. Type y or n, and put part marks under adjust")
