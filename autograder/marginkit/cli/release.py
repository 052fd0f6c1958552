"""`marginkit release`."""

from pathlib import Path

import click

from marginkit.cli._options import (
    assignment_option,
    homework_option,
    output_option,
    staff_assignment,
)


@click.command()
@output_option("release")
@homework_option
@assignment_option
def command(output: Path, homework: str | None, assignment_folder: Path | None) -> None:
    """Write handout.zip for students, and autograder.zip for Gradescope and Otter.

    The handout is searched for solutions, hidden checks and answers, and a find stops the release.

    \b
    Examples:
      marginkit release -o release
      marginkit release --homework kernels -o week1
    """
    from marginkit.authoring.release import release

    assignment = staff_assignment(assignment_folder, homework)
    handout, autograder = release(assignment, output)
    click.echo(f"Give students {handout}")
    click.echo(f"Keep {autograder} for Gradescope or Otter: it holds the solutions.")
    if borrowed := assignment.manifest.borrowed_tasks:
        tasks = ", ".join(f"{id} ({task.function})" for id, task in borrowed.items())
        click.secho(
            f"Warning: this handout gives away the solutions of {tasks}, because its own tasks "
            "call them. Hand it out only when no more work on those is due.",
            fg="yellow",
        )
