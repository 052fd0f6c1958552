"""marginkit init"""

from pathlib import Path

import click

from marginkit.cli._options import assignment_option, staff_assignment


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@assignment_option
def command(folder: Path, assignment_folder: Path | None) -> None:
    """Copy the assignment into DIR, for a course to edit.

    Nothing is overwritten. The copy holds the solutions, so keep it from students.

    \b
    Example:
      marginkit init my-course
    """
    from marginkit.authoring.copying import copy_assignment

    count = copy_assignment(staff_assignment(assignment_folder), folder)
    click.echo(
        f"Copied {count} files to {folder}. They include the solutions, so keep them private.\n"
        "In that folder, edit assignment.toml, then run:\n"
        "  marginkit build      to refresh the templates, the handout and the numeric answers\n"
        "  marginkit verify     to prove the checks\n"
        "  marginkit release    to make the files to hand out"
    )
