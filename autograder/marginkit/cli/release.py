"""`marginkit release`."""

from pathlib import Path

import click

from marginkit.cli._options import assignment_option, output_option, staff_assignment


@click.command()
@output_option("release")
@assignment_option
def command(output: Path, assignment_folder: Path | None) -> None:
    """Write handout.zip for students, and autograder.zip for Gradescope and Otter.

    The handout is searched for solutions, hidden checks and answers, and a find stops the release.

    \b
    Example:
      marginkit release -o release
    """
    from marginkit.authoring.release import release

    handout, autograder = release(staff_assignment(assignment_folder), output)
    click.echo(f"Give students {handout}")
    click.echo(f"Keep {autograder} for Gradescope or Otter: it holds the solutions.")
