"""What `grade`, `marks` and `export` share: their folder argument, and what they print."""

from collections.abc import Collection, Iterable
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from marginkit.wording import kept_copies, points

if TYPE_CHECKING:
    from marginkit.gradebook.overview import Overview
    from marginkit.gradebook.records import Change

folder_argument = click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
moved_assignment_option = click.option(
    "--assignment",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where the assignment is now. Default: where the gradebook last found it.",
)
MAX_LINES = 8


def say(line: str) -> None:
    """Print a line that may hold students' text, which must not steer the terminal."""
    click.echo("".join(c if c.isprintable() else " " for c in line))


def announce(assignment: str) -> None:
    click.echo(f"Assignment: {assignment}", err=True)


def show_changes(changes: Iterable["Change"], most: int | None = None) -> None:
    """One line for each student: the total, then each task or question that moved."""
    lines = []
    for student, own in groupby(changes, key=lambda change: change.student):
        moves = {c.item: f"{c.old or 'none'} -> {c.new or 'none'}" for c in own}
        total = moves.pop("total", "same total")
        parts = ", ".join(f"{item}: {move}" for item, move in moves.items())
        lines.append(f"{student}: {total}" + (f"  ({parts})" if parts else ""))
    show_lines(lines, most or len(lines), "`marginkit marks log` lists them")


def show_overview(view: "Overview") -> None:
    if scores := view.scores:
        say(
            f"Scores: median {points(view.median)}, from {points(min(scores))} "
            f"to {points(max(scores))}, out of {points(view.max_score)}."
        )
    lists: dict[str, Collection[str | tuple[str, str]]] = {
        "Grader errors, with no score until a run succeeds": view.errors.items(),
        "Unreadable": view.unreadable.items(),
        "Not matched to the roster": view.unmatched.items(),
        "To settle before the export": view.unsettled,
        "About the download": view.notices,
        "On the roster, with no submission": view.missing,
        "To look at": view.warnings,
    }
    for title, entries in lists.items():
        if entries:
            click.secho(f"{title} ({len(entries)}):", bold=True)
            lines = [entry if isinstance(entry, str) else ": ".join(entry) for entry in entries]
            show_lines([line[:300] for line in lines], MAX_LINES, "index.html lists them")
    show_kept_files(view)
    if view.time_notice:
        say(view.time_notice)
    if view.pending:
        each = ", ".join(f"{id} ({number})" for id, number in view.pending.items())
        say(f"Written answers pending, and not in the scores: {each}.")


def show_kept_files(view: "Overview") -> None:
    for sentence in kept_copies(view.kept_files):
        say(sentence)


def show_lines(lines: list[str], most: int, where: str = "") -> None:
    for line in lines[:most]:
        say(f"  {line}")
    if len(lines) > most:
        say(f"  and {len(lines) - most} more: {where}.")
