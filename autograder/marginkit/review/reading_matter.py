"""What a marker reads for one answer: its text, the files beside it, and the model answer."""

from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from marginkit.assignment.layout import Assignment
from marginkit.gradebook.grade import Grade, QuestionResult
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.mark_sheets import unsigned
from marginkit.intake.text import decode
from marginkit.review.documents import Document, PictureFinder
from marginkit.review.markup import render_markdown
from marginkit.written.pictures import pasted_pictures
from marginkit.written.sections import split_sections


@dataclass
class ReadingMatter:
    """With the students' names taken out."""

    rendered: Markup
    as_typed: str
    note: str
    beside: list[tuple[str, Document]]  # with their titles
    others: list[tuple[str, Document]]
    not_kept: list[str]


def reading_matter(grades: Grades, answer: QuestionResult, authors: list[Grade]) -> ReadingMatter:
    def redact(text: str) -> str:
        return unsigned(text, authors)

    kept = grades.records[answer.basis.student].files
    hashes = kept.hashes if kept else {}
    pasted = []
    if answer.file in hashes and ("![" in answer.text or "<img" in answer.text):
        content = grades.book.content(hashes[answer.file])
        pasted = pasted_pictures(answer.file, content, grades.manifest.questions, answer.id)
    finder = PictureFinder(answer.file, hashes, pasted)
    rendered = render_markdown(answer.text, finder, redact)

    beside, others = [], []
    for name, hash in hashes.items():
        document = Document(name, hash, anchor=answer.id)
        if document.is_report:
            section = grades.manifest.report_sections.get(answer.id, "")
            beside.append(("The report that they packed", Document(name, hash, section)))
        elif name in answer.files and name not in finder.found:
            beside.append((redact(name), document))
        else:
            others.append((redact(name), document))
    beside.sort(key=lambda titled: titled[1].is_report)
    not_kept = [redact(name) for name in answer.files if name not in hashes]
    return ReadingMatter(
        rendered, redact(answer.text), redact(answer.message), beside, others, not_kept
    )


def model_answer(grades: Grades, question: str) -> Markup:
    assignment = Assignment(Path(grades.settings.assignment), grades.manifest)
    path = assignment.solutions / "answers.md"
    if not path.is_file():
        return Markup()
    sections = split_sections([decode(path.read_bytes())], grades.manifest.questions)
    return render_markdown("\n\n".join(each.body for each in sections if each.id == question))
