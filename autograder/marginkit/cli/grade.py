"""`marginkit grade`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from marginkit.cli._class import MAX_LINES, announce, say, show_changes, show_overview
from marginkit.cli._options import (
    assignment_option,
    homework_option,
    jobs_option,
    output_option,
    unconfined_option,
)
from marginkit.wording import counted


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

    \b
    Example:
      marginkit grade submissions.zip -o grades --roster canvas.csv
    """
    from marginkit.course.run import grade_class
    from marginkit.pages.publish import write_pages

    with progress_bar() as progress:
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
            progress=progress,
        )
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
    overview = write_pages(output)
    show_overview(overview)
    say(f"Open {output / 'index.html'}")
    say(f"Next, to mark, settle and export: marginkit review {output}")
    if run.errors:
        raise SystemExit(1)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """A bar on the terminal, which is gone when the run is."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Grading", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
