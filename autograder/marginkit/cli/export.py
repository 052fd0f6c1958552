"""`marginkit export`."""

from pathlib import Path

import click

from marginkit.cli._class import (
    announce,
    folder_argument,
    moved_assignment_option,
    say,
    show_kept_files,
)
from marginkit.wording import counted


@click.command()
@folder_argument
@click.option(
    "--format",
    "system",
    type=click.Choice(["canvas", "moodle", "csv", "code"], case_sensitive=False),
    required=True,
    help="Fill in Canvas's gradebook or Moodle's worksheet, or write a plain CSV. "
    "`code` writes each student's code as plain files instead.",
)
@click.option(
    "--sheet",
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The sheet to fill in. Default: the roster that `grade` was given.",
)
@click.option("--column", help="The column to fill. Default: the assignment's title, or Grade.")
@click.option("--leave-blank", is_flag=True, help="Leave out the scores that are not ready.")
@click.option(
    "--output", "-o", type=click.Path(file_okay=False, path_type=Path), help="Default: DIR/export."
)
@moved_assignment_option
def command(
    folder: Path,
    assignment: Path | None,
    system: str,
    sheet: Path | None,
    column: str | None,
    leave_blank: bool,
    output: Path | None,
) -> None:
    """Write the grades for upload, and pack the feedback for return.

    DIR is the folder that `marginkit grade -o` wrote. Nothing is exported while a score is
    not final or has no row in the sheet, unless you pass --leave-blank.

    \b
    Example:
      marginkit export grades --format canvas --sheet canvas.csv
    """
    if system == "code":
        if sheet or column or leave_blank:
            raise click.UsageError("--sheet, --column and --leave-blank do not apply to code.")
        _export_code(folder, assignment, output or folder / "export")
        return

    from marginkit.course.opening import open_class
    from marginkit.gradebook.export import export
    from marginkit.lms.roster import read_roster
    from marginkit.pages.publish import publish
    from marginkit.pages.render import feedback_page

    with open_class(folder, assignment, announce) as grades:
        show_kept_files(publish(grades))
        done = export(
            grades,
            system,
            output or folder / "export",
            feedback_page,
            sheet=read_roster(sheet) if sheet else None,
            column=column,
            leave_blank=leave_blank,
        )
    for remark in done.remarks:
        say(remark)
    say(f"Wrote {counted(done.filled, 'score')} to {done.upload}")
    say(f"Packed their feedback in {done.feedback}")


def _export_code(folder: Path, assignment: Path | None, output: Path) -> None:
    from marginkit.course.opening import open_class
    from marginkit.similarity.plain_files import export_code

    with open_class(folder, assignment, announce) as grades:
        done = export_code(grades, output)
    for remark in done.remarks:
        say(remark)
    say(f"Wrote the code of {counted(done.students, 'hand-in')} to {done.folder}")
