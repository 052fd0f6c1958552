"""`marginkit grade`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from marginkit.cli._class import (
    MAX_LINES,
    announce,
    say,
    show_changes,
    show_kept_files,
    show_overview,
)
from marginkit.cli._options import (
    assignment_option,
    homework_option,
    jobs_option,
    output_option,
    unconfined_option,
)
from marginkit.errors import InUse
from marginkit.wording import counted

if TYPE_CHECKING:
    from rich.progress import Progress

    from marginkit.course.recorder import Run
    from marginkit.gradebook.overview import Overview


@click.command()
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
@output_option("grades")
@jobs_option
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The class list, as CSV or xlsx: best, the course system's own grade sheet.",
)
@click.option("--preview", is_flag=True, help="Show whose score would move, and write nothing.")
@click.option(
    "--scores-only", is_flag=True, help="Leave the hints and marked lines to the next run."
)
@unconfined_option
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the Dask cluster at this address.")
@assignment_option
@homework_option
def command(
    path: Path | None,
    output: Path,
    jobs: int | None,
    roster: Path | None,
    preview: bool,
    scores_only: bool,
    unconfined: bool,
    scheduler: str | None,
    assignment_folder: Path | None,
    homework: str | None,
) -> None:
    """Grade a class.

    PATH is a folder or an archive with one entry for each student, or a download from Canvas,
    Moodle, Blackboard, Brightspace, Gradescope or GitHub Classroom. A second run into the same
    folder grades only what has changed, and keeps marks and overrides. It uses the assignment that
    the first run did, and without a PATH it grades the files that the gradebook has kept.

    All the scores are recorded first. The hints and marked lines of the feedback follow.

    \b
    Example:
      marginkit grade submissions.zip -o grades --roster canvas.csv
    """
    from marginkit.course.run import grade_class

    bar, is_in_second_round = ProgressBar(), False
    again = f"marginkit grade -o {output}"
    if unconfined:  # or its results would not be trusted, and all would be graded afresh
        again += " --unconfined"

    def show_scores(run: "Run") -> None:
        nonlocal is_in_second_round
        bar.close()
        _show_run(run, output, preview)
        if run.awaiting_feedback and not preview:
            whose = counted(run.awaiting_feedback, "student")
            if scores_only:
                say(f"For the hints and marked lines of {whose}, run: {again}")
            else:
                say(f"The scores are recorded. Now finding hints and marked lines for {whose}.")
                is_in_second_round = True

    try:
        with closing(bar):
            run = grade_class(
                path,
                output,
                assignment_folder=assignment_folder,
                homework=homework,
                announce=announce,
                jobs=jobs,
                confinement="off" if unconfined else "required",
                roster=roster,
                scheduler=scheduler,
                preview=preview,
                scores_only=scores_only,
                progress=bar.update,
                on_scores=show_scores,
            )
    except KeyboardInterrupt:
        if is_in_second_round:
            say(f"The scores are recorded. For the rest of the feedback, run: {again}")
        raise
    if is_in_second_round:
        _show_feedback(run, output, again)
    if not preview and (run.errors or run.feedback_errors):
        raise SystemExit(1)


def _show_run(run: "Run", output: Path, preview: bool) -> None:
    total = counted(run.graded + run.unchanged, "submission")
    say(f"{total} ({run.system}): {run.graded} graded, {run.unchanged} unchanged.")
    changes = [change for change in run.changes if preview or change.student not in run.new]
    moved = counted(len({change.student for change in changes}), "student")
    if preview:
        say(f"Scores would move for {moved}{':' if changes else '.'}")
        show_changes(changes)
        for student, message in run.errors.items():
            say(f"Grader error for {student}: {message}")
        say("This was a preview: nothing was written.")
        return
    if changes:
        say(f"Scores moved for {moved}:")
        show_changes(changes, MAX_LINES)
    if overview := _write_pages(output):
        show_overview(overview)
        say(f"Open {output / 'index.html'}")
    say(f"Next, to mark, settle and export: marginkit review {output}")


def _show_feedback(run: "Run", output: Path, again: str) -> None:
    for student, message in run.feedback_errors.items():
        say(f"The feedback of {student} could not be completed: {message[-300:]}")
    if overview := _write_pages(output):
        show_kept_files(overview)
        is_due = overview.feedback_notice
        say(
            f"For the rest of the feedback, run: {again}" if is_due else "The feedback is complete."
        )


def _write_pages(output: Path) -> "Overview | None":
    from marginkit.pages.publish import write_pages

    try:
        return write_pages(output)
    except InUse:
        say(
            f"The results are recorded, but another command is using {output}, so the pages were "
            f"not written. When it has ended, run: marginkit marks status {output}"
        )
        return None


class ProgressBar:
    """A bar on the terminal. It appears at an update, and is gone when it is closed."""

    def __init__(self) -> None:
        self._bar: Progress | None = None

    def update(self, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True)
            self._bar.add_task("Submissions")
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, total=total)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None
