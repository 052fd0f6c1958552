"""`marginkit marks`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from marginkit.cli._class import count, folder_argument, say, show_changes, show_overview

if TYPE_CHECKING:
    from marginkit.gradebook.decisions import Decision
    from marginkit.gradebook.grades import Grades

by_option = click.option("--by", metavar="NAME", help="Who to log. Default: your user name.")
clear_option = click.option("--clear", is_flag=True, help="Remove what was set before.")
# A date alone is refused, since it could mean either end of the day.
TIME = click.DateTime(
    [f"%Y-%m-%d{gap}%H:%M{end}" for gap in " T" for end in ("", ":%S", "%z", ":%S%z")]
)


def decision(function: Callable[..., None]) -> Any:
    """The parameters of every decision about one student."""
    reason = click.option("--reason", required=True, help="Why. It goes in the log.")
    return folder_argument(click.argument("student")(reason(by_option(function))))


@click.group()
def command() -> None:
    """Mark written answers, override scores and give extensions.

    DIR is the folder that `marginkit grade -o` wrote.

    \b
    Example:
      marginkit marks write grades -o sheets
      marginkit marks read grades sheets
    """


@command.command()
@folder_argument
@click.option("--output", "-o", type=click.Path(path_type=Path), help="Default: DIR/sheets.")
@click.option("--question", "questions", multiple=True, help="Only this one. Can be repeated.")
@click.option("--marker", "markers", multiple=True, help="Share the answers among these markers.")
@click.option("--all", "again", is_flag=True, help="Include the answers that are already marked.")
@click.option("--format", "kind", type=click.Choice(["xlsx", "csv"]), default="xlsx")
def write(folder: Path, output: Path | None, **choices: Any) -> None:
    """Write anonymous sheets for the markers.

    \b
    Example:
      marginkit marks write grades -o sheets --marker kim --marker lee
    """
    from marginkit.gradebook.mark_sheets import write_sheets

    output = output or folder / "sheets"
    with _editing(folder) as grades:
        written = write_sheets(grades, output, **choices)
    for path, answers in written.items():
        say(f"{path}: {count(answers, 'answer')}")
    if written:
        say(f"Type y or n under each rubric item. Then: marginkit marks read {folder} {output}")
    else:
        say("No answers are waiting for a marker. --all includes those already marked.")


@command.command()
@folder_argument
@click.argument("sheets", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@by_option
def read(folder: Path, sheets: tuple[Path, ...], by: str | None) -> None:
    """Check filled-in sheets, and record their marks.

    \b
    Example:
      marginkit marks read grades sheets/kim.xlsx --by kim
    """
    from marginkit.gradebook.marking import read_marks

    with _editing(folder) as grades:
        reading = read_marks(grades, sheets, by)
        say(
            f"Recorded {count(reading.recorded, 'mark')}, {reading.replaced} in place of earlier "
            f"ones. {reading.unchanged} were already recorded, and {reading.blank} are blank."
        )
        if reading.outdated:
            say(f"Passed over {count(reading.outdated, 'mark')} for answers since marked again.")
        say(f"Still pending: {count(sum(len(grade.pending) for grade in grades), 'answer')}.")


@command.command()
@decision
@click.argument("item")
@click.argument("score", type=float, required=False)
@clear_option
def override(item: str, score: float | None, clear: bool, **about: Any) -> None:
    """Set a score. ITEM is a task, a question or `total`. The student sees the reason.

    \b
    Example:
      marginkit marks override grades ada 3.2 6 --reason "Right, apart from a typo"
    """
    _value_or_clear(score, clear, "SCORE")
    with _deciding(**about) as decision:
        show_changes(decision.override(item, score))


@command.command()
@decision
@click.argument("until", type=TIME, required=False, metavar="[UNTIL]")
@clear_option
def extend(until: datetime | None, clear: bool, **about: Any) -> None:
    """Give a student their own deadline. It is in the late rule's time zone.

    \b
    Example:
      marginkit marks extend grades ada "2027-03-04 23:59" --reason "Medical note"
    """
    _value_or_clear(until, clear, "UNTIL")
    with _deciding(**about) as decision:
        show_changes(decision.set_time("due", until))


@command.command()
@decision
@click.argument("time", type=TIME, required=False, metavar="[TIME]")
@clear_option
def submitted(time: datetime | None, clear: bool, **about: Any) -> None:
    """Record when a student handed in. Use it where the download does not say.

    \b
    Example:
      marginkit marks submitted grades ada "2027-03-02 09:30" --reason "As shown in Canvas"
    """
    _value_or_clear(time, clear, "TIME")
    with _deciding(**about) as decision:
        show_changes(decision.set_time("submitted", time))


@command.command()
@decision
def drop(**about: Any) -> None:
    """Remove a result whose entry has left the download.

    \b
    Example:
      marginkit marks drop grades ada-copy --reason "A duplicate"
    """
    from marginkit.pages.publish import student_files

    with _deciding(**about) as decision:
        decision.drop()
        for path in student_files(about["folder"], decision.student):
            path.unlink(missing_ok=True)


@command.command()
@folder_argument
def status(folder: Path) -> None:
    """Say what needs a person, and rebuild the pages.

    \b
    Example:
      marginkit marks status grades
    """
    from marginkit.pages.publish import write_pages

    show_overview(write_pages(folder))
    say(f"Open {folder / 'index.html'}")


@command.command()
@folder_argument
@click.argument("student", required=False)
def log(folder: Path, student: str | None) -> None:
    """Show who changed which score, and why.

    \b
    Example:
      marginkit marks log grades ada
    """
    from marginkit.gradebook.decisions import find_student

    with _editing(folder) as grades:
        rows = grades.book.db.execute("SELECT * FROM log ORDER BY rowid").fetchall()
        if student and student not in {row["student"] for row in rows}:
            student = find_student(grades, student)
    for time, who, whose, item, old, new, reason in rows:
        if student in (None, whose):
            say(f"{time}  {who}  {whose}  {item}: {old or 'none'} -> {new or 'none'}  ({reason})")


def _value_or_clear(value: object, clear: bool, name: str) -> None:
    if (value is None) != clear:
        raise click.UsageError(f"Give either {name} or --clear.")


@contextmanager
def _editing(folder: Path) -> Iterator["Grades"]:
    """Open the gradebook, and bring the pages up to date afterwards."""
    from marginkit.gradebook.changes import open_graded
    from marginkit.gradebook.grades import Grades
    from marginkit.pages.publish import publish

    with open_graded(folder) as book:
        try:
            yield Grades(book)
        finally:
            publish(book)


@contextmanager
def _deciding(folder: Path, student: str, reason: str, by: str | None) -> Iterator["Decision"]:
    from marginkit.gradebook.decisions import Decision

    with _editing(folder) as grades:
        decision = Decision(grades, student, reason, by)
        yield decision
        say(f"Recorded for {decision.student}.")
