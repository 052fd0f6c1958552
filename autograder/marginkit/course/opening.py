"""Opening a class's gradebook, and bringing it up to date with edits to its assignment."""

import dataclasses
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from marginkit.assignment.inputs import Inputs, read_inputs
from marginkit.assignment.layout import STAFF_MANIFEST, Assignment
from marginkit.assignment.manifest import Manifest
from marginkit.course.fingerprint import assignment_stamps
from marginkit.course.locating import AssignmentLost, is_bundled, locate
from marginkit.errors import UserError
from marginkit.gradebook.changes import log_moves
from marginkit.gradebook.grades import UNFINISHED, Grades
from marginkit.gradebook.marks import asked_now
from marginkit.gradebook.records import Change, Stamps
from marginkit.gradebook.store.database import open_gradebook
from marginkit.gradebook.store.tables import Gradebook

Announce = Callable[[str], None]  # is told which assignment is used


@contextmanager
def open_class(folder: Path, given: Path | None, announce: Announce) -> Iterator[Grades]:
    """A finished grading. If its assignment cannot be found, it opens with every export held."""
    with open_gradebook(folder) as book:
        if book.settings().unfinished:
            raise UserError(UNFINISHED)
        assignment = catch_up(book, given)
        announce(str(assignment.root) if assignment else book.settings().lost)
        yield Grades(book)


def catch_up(book: Gradebook, given: Path | None = None) -> Assignment | None:
    """Find the gradebook's assignment and follow it, or else record that it is lost."""
    try:
        assignment = locate(book.settings(), book.folder, given, None)
    except AssignmentLost as lost:
        book.update_settings(lost=str(lost))
        return None
    follow(book, assignment, read_inputs(assignment))
    return assignment


def follow(book: Gradebook, assignment: Assignment, inputs: Inputs) -> list[Change]:
    """Take over the assignment as it is now. What needs grading again shows by its stamps."""
    with book.transaction():
        before = book.settings()
        if before.manifest and before.graded_in_format_1:
            _stamp_old_results(book, assignment, before.manifest, before.graded_in_format_1)
        numbering = before.numbering
        if before.manifest and before.manifest != assignment.manifest and book.records():
            numbering = numbering.after_edit(
                before.manifest.questions, assignment.manifest.questions
            )
        book.update_settings(
            numbering=numbering,
            assignment=str(assignment.root),
            folder=str(book.folder.resolve()),
            is_bundled=is_bundled(assignment),
            lost="",
            manifest=assignment.manifest,
            stamps=assignment_stamps(inputs),
        )
        for asked in asked_now(book.settings()).values():
            book.put_question(asked)
        if before.manifest in (None, assignment.manifest) or before.unfinished:
            return []
        return log_moves(Grades(book), None, f"{STAFF_MANIFEST} was edited")


def _stamp_old_results(
    book: Gradebook, assignment: Assignment, graded: Manifest, when: datetime
) -> None:
    """Format 1 kept no stamp of the checks alone, so an edit since can only show by its date."""
    stamps = Stamps()
    try:
        inputs = read_inputs(dataclasses.replace(assignment, manifest=graded))
    except UserError:
        pass  # a data file has gone
    else:
        paths = [assignment.root / name for name in inputs.files]
        times = [path.stat().st_mtime for path in paths if path.is_file()] or [0.0]
        # In a course that was copied or checked out afresh, all the files are new together.
        if max(times) <= max(when.timestamp(), min(times)) + 1:
            stamps = assignment_stamps(inputs)
    for record in book.records().values():
        book.put_record(record.model_copy(update={"stamps": stamps}))
    book.update_settings(graded_in_format_1=None)
