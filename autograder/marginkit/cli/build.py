"""marginkit build"""

from pathlib import Path

import click

from marginkit.cli._options import assignment_option, staff_assignment
from marginkit.errors import UserError


@click.command()
@click.option("--check", is_flag=True, help="Write nothing, and fail if anything is out of date.")
@assignment_option
def command(check: bool, assignment_folder: Path | None) -> None:
    """Regenerate student/, the numeric answers and the figures in the model answers.

    They follow assignment.toml and solutions/. Other files in student/ are left alone, and a
    generated file that was changed by hand is kept as NAME.edited-1. A sentence of the model
    answers that the data does not bear out is listed, for you to reword.

    \b
    Examples:
      marginkit build
      marginkit build --check
    """
    from marginkit.assignment.layout import ENGINE
    from marginkit.authoring.build import build, drift
    from marginkit.authoring.findings import current_findings
    from marginkit.authoring.model_answers import doubts

    assignment = staff_assignment(assignment_folder)
    if check:
        if stale := drift(assignment):
            names = [f"  {path.relative_to(assignment.root).as_posix()}" for path in stale]
            raise UserError("\n".join(["Out of date:", *names, "Run `marginkit build`."]))
    elif assignment.root.is_relative_to(ENGINE):
        raise UserError("This is the installed copy. `marginkit init DIR` makes one to edit.")
    else:
        for line in build(assignment):
            click.echo(line)
    for doubt in doubts(assignment, current_findings(assignment)):
        click.secho(f"reword   {doubt}", fg="yellow")
    click.echo(f"Up to date. Full marks are {assignment.manifest.max_score:g} points.")
