"""Grading a class: find what changed, grade that, and record each result as it arrives."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from marginkit.assignment.inputs import read_inputs
from marginkit.assignment.layout import Assignment
from marginkit.course.batch import Graders, grade_all
from marginkit.course.later_feedback import add_feedback
from marginkit.course.locating import locate, refuse_from_another_course
from marginkit.course.opening import Announce
from marginkit.course.recorder import Progress, Recorder, Run
from marginkit.errors import UserError
from marginkit.gradebook.outputs import CLASS_FILES, refuse_if_taken
from marginkit.gradebook.records import Settings
from marginkit.gradebook.store.database import FILE, open_gradebook, read_gradebook, scratch_copy
from marginkit.grading.mode import Feedback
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
    scores_only: bool = False,
    announce: Announce = lambda assignment: None,
    progress: Progress = lambda done, total: None,
    on_scores: Callable[[Run], None] = lambda run: None,
) -> Run:
    """Bring the gradebook in `output` up to date. A preview works on a copy of it.

    Without a `path`, the files that the gradebook has kept are graded. `on_scores` is called once
    every score is on record and the gradebook is free, before the hints and lines are worked out.
    """
    _check_output(path, output, roster)
    assignment = locate(_settings_in(output), output, assignment_folder, homework)
    if path and assignment_folder is None:
        refuse_from_another_course(assignment, output)
    announce(str(assignment.root))
    inputs = read_inputs(assignment)
    sheet = read_roster(roster) if roster else None
    ours = [output, roster] if roster else [output]
    private = [own.resolve() for own in (path or output, *ours)]
    with Graders(assignment, jobs, confinement, private, scheduler) as graders:
        with ExitStack() as stack:
            download = None
            if path:
                expected = _expected_files(assignment)
                download = stack.enter_context(open_download(path, expected, ours))
                if sheet and download.system.startswith("Moodle"):
                    moodle.refuse_other_languages(sheet)
            book = stack.enter_context(
                scratch_copy(output) if preview else open_gradebook(output, grading=True)
            )
            recorder = Recorder(
                book, assignment, inputs, download, sheet, confinement == "off", progress
            )
            works, earlier = recorder.changed_works(), recorder.earlier_result
            for student, result in grade_all(
                graders, works, feedback=Feedback.LATER, earlier=earlier
            ):
                recorder.record(student, result)
            run = recorder.finish()
        on_scores(run)
        if run.awaiting_feedback and not (preview or scores_only):
            with open_gradebook(output, alone=False) as book:
                run.feedback_errors = add_feedback(book, graders, progress)
    return run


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
