"""The pieces of work to compare: the class's, the reference, and those of other sources."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from marginkit.assignment.inputs import files_matching
from marginkit.assignment.layout import Assignment
from marginkit.assignment.manifest import Manifest
from marginkit.checking.results import TaskResult
from marginkit.errors import UserError
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.records import KeptFiles
from marginkit.gradebook.store.database import FILE, read_gradebook
from marginkit.gradebook.store.tables import Gradebook
from marginkit.intake.archives import gather
from marginkit.lms.downloads import open_download
from marginkit.lms.submission import Submission
from marginkit.sheets.reading import title_key
from marginkit.similarity.handout import Handout
from marginkit.similarity.parts import Part, mistake_parts, text_part
from marginkit.similarity.submitted_code import SubmittedCode
from marginkit.written.marking import WrittenAnswer
from marginkit.written.texts import paragraphs, read_text

REFERENCE = "the reference solutions"
NOT_KEPT = (
    "{folder} was graded by an earlier marginkit, which kept no files. "
    "Run `marginkit grade` on its download again."
)


@dataclass
class Contents:
    files: dict[str, bytes]
    tasks: list[TaskResult] = field(default_factory=list)
    answers: list[WrittenAnswer] = field(default_factory=list)
    is_source: bool = False


@dataclass
class Work:
    """Its contents are loaded when they are needed, so that memory stays flat."""

    label: str  # a student's NAME, or the words for a source
    load: Callable[[], Contents]
    is_source: bool = False
    group: str = ""
    partners: list[str] = field(default_factory=list)  # the rest of a group that hands in once


def class_works(grades: Grades) -> list[Work]:
    """One for each hand-in, so that a group does not make its own code look common."""
    works, partners = [], set[str]()
    for student, record in grades.records.items():
        if record.files and not record.origin.is_test_student and student not in partners:
            others = [member for member in grades.group_of(student) if member != student]
            partners.update(others)
            load = partial(_graded, grades.book, student, record.files, is_source=False)
            works.append(Work(student, load, False, title_key(record.origin.group), others))
    return works


def reference_work(assignment: Assignment) -> Work:
    files = files_matching(assignment.solutions, ["*.py", "answers.md"])
    return Work(REFERENCE, partial(Contents, files, is_source=True), is_source=True)


def source_works(path: Path, manifest: Manifest, stack: ExitStack) -> list[Work]:
    """From a gradebook, or from whatever `grade` can read. `stack` keeps it open."""
    folder = path.parent if path.name == FILE else path
    loaders: dict[str, Callable[[], Contents]] = {}
    if (folder / FILE).is_file():
        book = stack.enter_context(read_gradebook(folder))
        for student, record in book.records().items():
            if record.files:
                loaders[student] = partial(_graded, book, student, record.files, is_source=True)
        if not loaders:
            raise UserError(f"{NOT_KEPT.format(folder=folder)} Or give --against that download.")
    else:
        expected = {task.file for task in manifest.tasks.values()} | {"answers.md"}
        download = stack.enter_context(open_download(path, expected))
        loaders = {each.student: partial(_downloaded, each) for each in download.submissions}
    return [Work(f"{name} in {folder}", load, is_source=True) for name, load in loaders.items()]


def _graded(book: Gradebook, student: str, kept: KeptFiles, is_source: bool) -> Contents:
    code, answers = book.results(student)
    return Contents(dict(book.files(kept).files), code.tasks, answers, is_source)


def _downloaded(submission: Submission) -> Contents:
    return Contents(dict(gather(submission.entries()).files), is_source=True)


def parts_of(contents: Contents, manifest: Manifest, handout: Handout) -> list[Part]:
    code = SubmittedCode(contents.files, manifest, handout.provided, handout.shapes)
    parts = list(code.task_parts(manifest.scored_tasks))
    if contents.is_source and 2 * len(parts) <= len(manifest.scored_tasks):
        parts += code.other_parts()  # it may solve the same problem under other names
    parts += mistake_parts(contents.tasks, contents.answers)
    for answer in contents.answers:
        if answer.text:
            parts.append(text_part(answer.id, answer.file, answer.text, handout.phrases))
    if contents.is_source and not contents.answers:
        parts += _paragraph_parts(contents.files, handout)
    return parts


def _paragraph_parts(files: dict[str, bytes], handout: Handout) -> Iterator[Part]:
    for name, content in files.items():
        if text := read_text(name, content):
            for paragraph in paragraphs("\n\n".join(text.prose)):
                yield text_part("", name, paragraph, handout.phrases)
