"""Marks on their way back: every sheet is checked before any of it is recorded."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from marginkit.assignment.manifest import Question
from marginkit.errors import UserError
from marginkit.gradebook.changes import account_name, log_moves
from marginkit.gradebook.giving_marks import Outcome, give_mark
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.marks import sum_of
from marginkit.gradebook.records import Mark, MarkBasis, MarkEntry, MarkSource
from marginkit.gradebook.sharing import whom_it_marks
from marginkit.sheets.reading import Sheet, read_number, read_sheets, title_key
from marginkit.sheets.writing import as_typed
from marginkit.wording import points

YES = {"y", "yes", "x", "true", "✓", "✔"}
NO = {"", "n", "no", "false", "-", "–"}
MAX_FAULTS_SHOWN = 20


@dataclass
class Reading:
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    blank: int = 0
    dropped: int = 0  # marks for results that have been dropped since
    passed_over: list[str] = field(default_factory=list)  # which rows, and why
    disputed: list[str] = field(default_factory=list)


def read_marks(grades: Grades, paths: Sequence[Path], who: str | None) -> Reading:
    """Record the marks in these files and folders: all of them, or none if any row is wrong."""
    reading, reasons = Reading(), {}
    found = _collect(grades, paths, who, reading)
    with grades.book.transaction():
        for student, rows in found.items():
            answers = {answer.id: answer for answer in grades.of(student).questions}
            used = set()
            _unname_rivals([entry for entry, _ in rows])
            # Those from the latest sheet first, so that the order of the files does not matter.
            for entry, number in sorted(rows, key=lambda row: -row[0].basis.revision):
                id = grades.questions.id_of(entry.basis)
                history = grades.histories(student)[id]
                outcome = give_mark(grades, answers.get(id), entry, history)
                reading.outcomes[outcome] += 1
                row = f"{entry.source.place}, row {number}: {id} of {student}"
                if outcome is Outcome.PASSED_OVER and history.standing:
                    reading.passed_over.append(f"{row} has a mark by {history.standing.source.who}")
                elif outcome is Outcome.DISPUTED:
                    reading.disputed.append(student)
                elif outcome is not Outcome.UNCHANGED:
                    used.add(entry.source.place)
            reasons[student] = f"marked in {'; '.join(sorted(used))}"
        log_moves(grades, who, "marked", found, reasons)
    return reading


def _unname_rivals(entries: list[MarkEntry]) -> None:
    """Where several files have one row, --by names whoever collected them, and not one marker."""
    files = defaultdict(set)
    for entry in entries:
        files[entry.basis.question, entry.basis.revision].add(entry.source.path)
    for entry in entries:
        if len(files[entry.basis.question, entry.basis.revision]) > 1:
            entry.source = entry.source.model_copy(update={"is_named": False})


def _collect(
    grades: Grades, paths: Sequence[Path], who: str | None, reading: Reading
) -> dict[str, list[tuple[MarkEntry, int]]]:
    """Each student's marks, with their row numbers."""
    found, faults = defaultdict(list), []
    for path, sheet in _sheets(paths):
        source = MarkSource(
            who=who or account_name(),
            is_named=bool(who),
            place=sheet.name,
            path=str(path.resolve()),
            saved_at=path.stat().st_mtime,
        )
        columns, seen = _Columns(sheet), dict[str, tuple[int, object]]()
        for number, row in sheet.rows.items():
            try:
                marks = _marks_in(grades, columns, row)
                first, same = seen.setdefault(row[columns.code].upper(), (number, marks))
                if same != marks:
                    raise ValueError(f"row {first} marks the same answer differently")
            except ValueError as error:
                faults.append(f"  {sheet.name}, row {number}: {error}.")
                continue
            if row[columns.code] and not marks:
                reading.blank += 1
            for basis, mark in marks:
                if basis.student in grades.records:
                    entry = MarkEntry(basis=basis, mark=mark, source=source)
                    found[basis.student].append((entry, number))
                else:
                    reading.dropped += 1
    if faults:
        if len(faults) > MAX_FAULTS_SHOWN:
            faults[MAX_FAULTS_SHOWN:] = [f"  and {len(faults) - MAX_FAULTS_SHOWN} more."]
        raise UserError("\n".join(["No marks were recorded. Correct these, and rerun:", *faults]))
    return found


def _marks_in(grades: Grades, columns: "_Columns", row: list[str]) -> list[tuple[MarkBasis, Mark]]:
    code, _, version = row[columns.code].upper().partition("-")
    if not code and not columns.is_marked(row):
        return []  # a marker's remark below the table
    bases = grades.book.sheet_row(code)
    if bases is None or len(version) != 6:
        raise ValueError(f"{row[columns.code][:30]!r} is not a code of this gradebook")
    bases = whom_it_marks(grades, bases) or bases
    if columns.rest is None:
        bases = [basis.about(version) for basis in bases]
    comment = "" if columns.comment is None else as_typed(row[columns.comment])
    marks = []
    for basis in bases:
        question = grades.questions.by_stamp[basis.asked].question
        if columns.rest is None:
            mark = columns.mark(row, basis, question)
        else:
            mark = columns.mark_elsewhere(row, basis, question)
        if mark:
            marks.append((basis, mark))
    if comment and not marks:
        raise ValueError("it has a comment but no mark. Type n or 0 to give nothing")
    for basis, mark in marks:  # a row of several questions has one comment, shown with the first
        if basis.question == marks[0][0].question:
            mark.comment = comment
    return marks


def _sheets(paths: Sequence[Path]) -> Iterator[tuple[Path, Sheet]]:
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
            for sheet in read_sheets(file, is_header, "the `code` column of a mark sheet"):
                yield file, sheet


class _Columns:
    def __init__(self, sheet: Sheet) -> None:
        keys = [title_key(title) for title in sheet.header]
        self.code = keys.index("code")
        titles = [re.match(r"\[([^\]]+)\]", title) for title in sheet.header]
        self.items = {title[1].strip().casefold(): at for at, title in enumerate(titles) if title}
        if len(self.items) < sum(map(bool, titles)):
            raise UserError(f"{sheet.name} has two columns for one rubric item. Delete one.")
        others = {at: key for at, key in enumerate(keys) if not titles[at]}
        self.adjust, self.comment, self.rest = (
            next((at for at, key in others.items() if key.startswith(word)), None)
            for word in ("adjust", "comment", "rest")
        )

    def is_marked(self, row: list[str]) -> bool:
        return any(row[at] for at in [*self.items.values(), self.adjust] if at is not None)

    def mark(self, row: list[str], basis: MarkBasis, question: Question) -> Mark | None:
        if not self.is_marked(row):
            return None
        rubric = {item.id.casefold(): item.id for item in question.rubric}
        earned = self._earned(row, rubric, basis.question)
        for key, at in self.items.items():
            if key not in rubric and _is_tick(row[at], key):
                raise ValueError(f"the rubric of {basis.question} has no item [{key}]")
        typed = "" if self.adjust is None else row[self.adjust]
        return _checked(earned, typed, basis, question)

    def mark_elsewhere(self, row: list[str], basis: MarkBasis, question: Question) -> Mark | None:
        assert self.rest is not None
        id = basis.question
        rubric = {f"{id} {item.id}".casefold(): item.id for item in question.rubric}
        cells = [row[self.items[key]] for key in rubric or [id.casefold()] if key in self.items]
        if not any(cells) and not _is_tick(row[self.rest], "rest"):
            return None
        if rubric:
            return _checked(self._earned(row, rubric, id), "", basis, question)
        if not cells:
            raise ValueError(f"there is no column for [{id}]")
        typed = str(question.points) if cells[0].casefold() in YES else cells[0]
        return _checked([], typed, basis, question)

    def _earned(self, row: list[str], rubric: dict[str, str], id: str) -> list[str]:
        if absent := set(rubric) - set(self.items):
            raise ValueError(f"there is no column for item [{min(absent)}] of {id}'s rubric")
        return [item for key, item in rubric.items() if _is_tick(row[self.items[key]], key)]


def _checked(earned: list[str], typed: str, basis: MarkBasis, question: Question) -> Mark:
    adjust = 0.0 if typed.casefold() in NO else read_number(typed)
    if adjust is None:
        raise ValueError(f"adjust is {typed[:30]!r}, and must be a number of points")
    mark = Mark(earned=earned, adjust=adjust, version=basis.version)
    total = sum_of(mark, question)
    if (adjust > 0 and total > question.points) or (adjust < 0 and total < 0):
        raise ValueError(
            f"adjust {typed} makes {points(total)}, "
            f"and {basis.question} is marked from 0 to {points(question.points)}"
        )
    return mark


def _is_tick(cell: str, item: str) -> bool:
    if cell.casefold() in YES or read_number(cell) == 1:
        return True
    if cell.casefold() in NO or read_number(cell) == 0:
        return False
    raise ValueError(f"[{item}] is {cell[:30]!r}. Type y or n, and put part marks under adjust")
