"""`marginkit pack`."""

import tempfile
import textwrap
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from marginkit.errors import UserError

if TYPE_CHECKING:
    from marginkit.assignment.layout import Assignment
    from marginkit.intake.files import SubmissionFiles


@click.command()
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    default="submission.zip",
    show_default=True,
    help="The archive to write.",
)
@click.option("--no-report", is_flag=True, help="Leave out the report, which takes a while.")
def command(output: Path, no_report: bool) -> None:
    """Build the archive to hand in, check it, and print a receipt.

    \b
    Example:
      python -m marginkit pack
    """
    from marginkit.intake.archives import read_work
    from marginkit.student import answers, folder, pack, terminal

    if output.suffix.lower() != ".zip":
        raise click.UsageError("The archive's name must end in .zip.")
    assignment = folder.current_assignment()
    work = folder.read_folder(assignment)
    if work.unreadable:
        raise UserError(f"There is nothing to pack. {work.unreadable}")
    pack.write_archive(work.files, output)  # at once, so that Ctrl-C near a deadline leaves one
    click.echo(f"Wrote {output}, with your code and answers.")
    if assignment.has_report and not no_report:
        # A report.html of the student's own is kept in place of ours.
        pack.write_archive({**_report(assignment, work), **work.files}, output)

    click.echo("Checking the archive.\n")
    packed = read_work(output)
    with folder.open_own_grader(assignment, packed) as grader:
        terminal.show(grader.grade(packed), assignment.manifest)
    answers.show_answers(assignment, packed)
    for warning in work.notes:
        click.secho(f"Warning: {warning}", fg="yellow")
    click.echo(
        f"\nReceipt\n  archive  {output.resolve()}\n  files    {', '.join(packed.files)}\n"
        f"  packed   {datetime.now().astimezone():%Y-%m-%d %H:%M %Z}\n"
        f"  hash     {packed.digest[:12]}\n"
        "Hand in this archive. Your feedback will show the same hash."
    )


def _report(assignment: "Assignment", work: "SubmissionFiles") -> dict[str, bytes]:
    from marginkit.grading.functions import open_functions
    from marginkit.student.last_report import LastReport

    last = LastReport(assignment, work)
    if current := last.if_current():
        click.echo("Adding the last report: your code and its data have not changed since.")
        return current
    click.echo(
        "Adding the report, which runs your code on real-sized data. With plain loops that can\n"
        "take minutes. Press Ctrl-C to skip it."
    )
    try:
        with (
            tempfile.TemporaryDirectory() as scratch,
            open_functions(assignment, work, confinement="off") as functions,
        ):
            page: Path = assignment.entry_point("report")(
                assignment,
                functions,
                Path(scratch),
                conclusions=False,
                announce=lambda progress: click.echo(textwrap.indent(progress, "  ")),
            )
            last.keep(page)
            return {page.name: page.read_bytes()}
    except KeyboardInterrupt:
        click.echo("\nThe report is left out.")
    except Exception as error:  # nothing about the report may stand in the way of handing in
        click.secho(f"Warning: the report is left out. {error}", fg="yellow")
    return {}
