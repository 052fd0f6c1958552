"""Showing a student how each written answer will be read."""

import textwrap

import click

from marginkit.assignment.layout import Assignment
from marginkit.intake.files import SubmissionFiles
from marginkit.wording import some
from marginkit.written.marking import how_it_is_read, mark_answers


def show_answers(assignment: Assignment, work: SubmissionFiles) -> None:
    answers = mark_answers(assignment, work)
    if answers:
        click.echo("\nWritten answers, as they will be read. This does not say if they are right.")
    for answer in answers:
        if answer.text:
            text = how_it_is_read(answer)
            click.echo(
                textwrap.fill(
                    text, 96, initial_indent=f"  {answer.id:<4} ", subsequent_indent=" " * 7
                )
            )
    if unlocated := [a for a in answers if a.status == "pending" and not a.text]:
        files = sorted({file for answer in unlocated for file in answer.files})
        ids = ", ".join(answer.id for answer in unlocated)
        click.echo(f"  Not under their headings: {ids}. A marker will look in {some(files)}.")
    if blank := [answer.id for answer in answers if answer.status == "missing"]:
        click.secho(f"  These written answers are blank: {', '.join(blank)}.", fg="yellow")
