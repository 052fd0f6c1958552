"""Rebuilding the output folder from the gradebook, touching only the files that differ."""

from pathlib import Path

from marginkit.gradebook.changes import open_graded
from marginkit.gradebook.grades import Grade, Grades
from marginkit.gradebook.overview import Overview
from marginkit.gradebook.store import Gradebook
from marginkit.pages.render import class_page, feedback_page
from marginkit.sheets.writing import csv_bytes, holds, write_file
from marginkit.wording import points


def write_pages(folder: Path) -> Overview:
    """Write grades.csv, index.html, feedback/ and results/ from the folder's gradebook."""
    with open_graded(folder) as book:
        return publish(book)


def publish(book: Gradebook) -> Overview:
    grades = Grades(book)
    overview = Overview.start(grades)
    items = [*grades.manifest.scored_tasks, *grades.manifest.scored_questions]
    table = [["student", "status", "score", "max_score", *items]]
    for grade in grades:
        overview.add(grade)
        _write_student(book.folder, grade)
        totals = map(points, [grade.score, grade.max_score])
        parts = ["pending" if id in grade.pending else points(grade.scores[id]) for id in items]
        table.append([grade.student, grade.status, *totals, *parts])
    for name, content in (("grades.csv", csv_bytes(table)), ("index.html", class_page(overview))):
        if not holds(book.folder / name, content):
            write_file(book.folder / name, content)
    return overview


def student_files(folder: Path, student: str) -> tuple[Path, Path]:
    return folder / "results" / f"{student}.json", folder / "feedback" / f"{student}.html"


def _write_student(folder: Path, grade: Grade) -> None:
    result, page = student_files(folder, grade.student)
    content = grade.model_dump_json(indent=1).encode()
    # The page shows nothing that is not in the JSON, and the JSON is written last,
    # so a JSON file that is up to date vouches for the page.
    if not (holds(result, content) and page.is_file()):
        result.unlink(missing_ok=True)
        write_file(page, feedback_page(grade))
        write_file(result, content)
