"""The second round of `grade`: hints and marked lines, once every score is on record.

Other commands may use the gradebook meanwhile, so each result is written only if it is still due.
"""

from collections import defaultdict
from collections.abc import Iterator

from marginkit.checking.results import CodeResult
from marginkit.course.batch import Graders
from marginkit.course.pool import FeedbackJob
from marginkit.course.recorder import Progress
from marginkit.gradebook.records import StudentRecord
from marginkit.gradebook.store.tables import Gradebook


def add_feedback(book: Gradebook, graders: Graders, progress: Progress) -> dict[str, str]:
    """Returns what went wrong, by student. Their scores stand, and the next run tries again."""
    due: dict[str, list[str]] = defaultdict(list)  # students with the same files share a code key
    for student, record in book.records().items():
        if record.awaits_feedback:
            due[record.code_key].append(student)
    errors = {}
    progress(0, len(due))
    for done, (key, result) in enumerate(graders.run(_jobs(book, due)), 1):
        for student in due[key]:
            if result.status == "graded":
                _store(book, student, key, result)
            else:
                errors[student] = result.message
        progress(done, len(due))
    return errors


def _jobs(book: Gradebook, due: dict[str, list[str]]) -> Iterator[tuple[str, FeedbackJob]]:
    for key, students in due.items():
        with book.snapshot():
            record = next(filter(None, (_if_still_due(book, s, key) for s in students)), None)
            if not (record and record.files):
                continue
            job = FeedbackJob(book.files(record.files), book.results(record.student)[0])
        yield key, job


def _store(book: Gradebook, student: str, key: str, result: CodeResult) -> None:
    with book.transaction():
        if record := _if_still_due(book, student, key):
            record.awaits_feedback = False
            book.put_record(record)
            book.put_results(student, result, book.results(student)[1])


def _if_still_due(book: Gradebook, student: str, key: str) -> StudentRecord | None:
    record = book.record(student)
    return record if record and record.awaits_feedback and record.code_key == key else None
