"""Grading a class: find what changed, grade that, and record each result as it arrives."""

from contextlib import ExitStack, closing
from pathlib import Path

from marginkit.assignment.inputs import read_inputs
from marginkit.assignment.layout import Assignment
from marginkit.course.batch import grade_all
from marginkit.course.locating import locate, refuse_from_another_course
from marginkit.course.opening import Announce
from marginkit.course.recorder import Progress, Recorder, Run
from marginkit.errors import UserError
from marginkit.gradebook.outputs import CLASS_FILES, refuse_if_taken
from marginkit.gradebook.records import Settings
from marginkit.gradebook.store.database import FILE, open_gradebook, read_gradebook, scratch_copy
from marginkit.lms import moodle
from marginkit.lms.downloads import open_download
from marginkit.lms.roster import read_roster
from marginkit.sandbox.policy import Confinement


def grade_class(
    path: Path | None,
    output: Path,
    *,
    assignment_folder: Path | None = None,
    homework: str | None = None,
    roster: Path | None = None,
    jobs: int | None = None,
    confinement: Confinement = "required",
    scheduler: str | None = None,
    preview: bool = False,
    announce: Announce = lambda assignment: None,
    progress: Progress = lambda done, total: None,
) -> Run:
    """Bring the gradebook in `output` up to date. A preview works on a copy of it.

    Without a `path`, the files that the gradebook has kept are graded.
    """
    _check_output(path, output, roster)
    assignment = locate(_settings_in(output), output, assignment_folder, homework)
    if path and assignment_folder is None:
        refuse_from_another_course(assignment, output)
    announce(str(assignment.root))
    inputs = read_inputs(assignment)
    sheet = read_roster(roster) if roster else None
    ours = [output, roster] if roster else [output]
    with ExitStack() as stack:
        download = None
        if path:
            download = stack.enter_context(open_download(path, _expected_files(assignment), ours))
            if sheet and download.system.startswith("Moodle"):
                moodle.refuse_other_languages(sheet)
        book = stack.enter_context(
            scratch_copy(output) if preview else open_gradebook(output, grading=True)
        )
        recorder = Recorder(
            book, assignment, inputs, download, sheet, confinement == "off", progress
        )
        results = grade_all(
            assignment,
            recorder.changed_works(),
            jobs=jobs,
            confinement=confinement,
            private=[own.resolve() for own in (path or output, *ours)],
            scheduler=scheduler,
            earlier=recorder.earlier_result,
        )
        with closing(results):  # stops the workers at once if a result cannot be recorded
            for student, result in results:
                recorder.record(student, result)
        return recorder.finish()


def _settings_in(output: Path) -> Settings:
    if not (output / FILE).is_file():
        return Settings()
    with read_gradebook(output) as book:
        return book.settings() if book.records() else Settings()  # a first run may have failed


def _expected_files(assignment: Assignment) -> set[str]:
    """What one student hands in."""
    manifest = assignment.manifest
    return {*(task.file for task in manifest.tasks.values()), *manifest.code.provided, "answers.md"}


def _check_output(path: Path | None, output: Path, roster: Path | None) -> None:
    """Before anything is written, make sure that it would spoil nobody's files."""
    has_gradebook = (output / FILE).is_file()
    if path is None and not has_gradebook:
        raise UserError(f"Give the submissions to grade: {output} has no gradebook that keeps any.")
    if path and path.resolve() == output.resolve():
        raise UserError(f"{path} holds the submissions. Give -o another folder for the results.")
    if roster and roster.resolve() in [(output / name).resolve() for name in CLASS_FILES]:
        raise UserError(
            f"The results would overwrite the roster, {roster}. Give -o another folder."
        )
    if has_gradebook or not output.is_dir():
        return
    if path and output.resolve().is_relative_to(path.resolve()) and any(output.iterdir()):
        raise UserError(
            f"{output} is among the submissions, and may be a student's. Give -o another folder."
        )
    pages = [*output.glob("feedback/*.html"), *output.glob("results/*.json")]
    refuse_if_taken([*(output / name for name in CLASS_FILES), *pages])
