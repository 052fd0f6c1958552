"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from marginkit.assignment.layout import Assignment

F = TypeVar("F", bound=Callable[..., Any])

assignment_option = click.option(
    "--assignment",
    "assignment_folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The assignment's folder. Default: this folder if it has one, else the bundled one.",
)
homework_option = click.option(
    "--homework", metavar="NAME", help="One of the manifest's homeworks. Default: all the parts."
)
jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(1), help="How many to grade at once. Default: one a core."
)
unconfined_option = click.option(
    "--unconfined", is_flag=True, help="Run student code with full access to your account."
)


def output_option(default: str) -> Callable[[F], F]:
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option(
        "--output", "-o", type=folder, default=default, show_default=True, help="Where to write."
    )


def staff_assignment(folder: Path | None, homework: str | None = None) -> "Assignment":
    """Open the assignment, and say which one it is."""
    from marginkit.assignment.layout import open_assignment

    assignment = open_assignment(folder, homework)
    click.echo(f"Assignment: {assignment.root}", err=True)
    if assignment.homework:
        click.echo(f"Homework: {assignment.homework}", err=True)
    return assignment
