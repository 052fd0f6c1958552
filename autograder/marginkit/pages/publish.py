"""Rebuilding the output folder from the gradebook, touching only the files that differ."""

from collections.abc import Mapping
from pathlib import Path

from marginkit.gradebook.grade import Grade
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.outputs import CLASS_FILES, Outputs, student_files
from marginkit.gradebook.overview import Overview
from marginkit.gradebook.store.database import open_gradebook
from marginkit.pages.render import class_page, feedback_page
from marginkit.sheets.writing import csv_bytes
from marginkit.wording import points


def write_pages(folder: Path) -> Overview:
    with open_gradebook(folder, patient=True) as book:
        return publish(Grades(book))


def publish(grades: Grades, unchanged: Mapping[str, Grade] | None = None) -> Overview:
    """Write grades.csv, index.html, feedback/ and results/.

    `unchanged` holds the grades of students whose own files are known to be up to date.
    """
    folder, outputs, overview = grades.book.folder, Outputs(grades.book), Overview.start(grades)
    table_file, page_file = (folder / name for name in CLASS_FILES)
    pages = {path for student in grades.records for path in student_files(folder, student)}
    outputs.claim([table_file, page_file, *pages])
    items = [*grades.manifest.scored_tasks, *grades.manifest.scored_questions]
    table = [["student", "status", "score", "max_score", *items]]
    try:
        for student in grades.records:
            grade = (unchanged or {}).get(student)
            if grade is None:
                grade = grades.of(student)
                _write_student(outputs, folder, grade)
            overview.add(grade)
            totals = map(points, [grade.score, grade.max_score])
            parts = ["pending" if id in grade.pending else points(grade.scores[id]) for id in items]
            table.append([grade.student, grade.status, *totals, *parts])
        for path in {*folder.glob("results/*.json"), *folder.glob("feedback/*.html")} - pages:
            outputs.remove(path)  # of a student who was dropped
        outputs.write(table_file, csv_bytes(table))
        outputs.write(page_file, class_page(overview))
    finally:
        outputs.save()
    overview.kept_files = outputs.kept
    return overview


def _write_student(outputs: Outputs, folder: Path, grade: Grade) -> None:
    result, page = student_files(folder, grade.student)
    content = grade.model_dump_json(indent=1).encode()
    # The page shows nothing that is not in the JSON, and the JSON is written last,
    # so a JSON file that is up to date vouches for the page.
    if not (outputs.is_current(result, content) and page.is_file()):
        outputs.remove(result)
        outputs.write(page, feedback_page(grade))
        outputs.write(result, content)
