"""`marginkit marks`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from marginkit.cli._class import (
    MAX_LINES,
    announce,
    folder_argument,
    moved_assignment_option,
    say,
    show_changes,
    show_kept_files,
    show_lines,
    show_overview,
)
from marginkit.errors import UserError
from marginkit.wording import counted, some

if TYPE_CHECKING:
    from marginkit.gradebook.decisions import Staff
    from marginkit.gradebook.grades import Grades

by_option = click.option("--by", metavar="NAME", help="Who to log. Default: your user name.")
clear_option = click.option("--clear", is_flag=True, help="Remove what was set before.")
reason_option = click.option("--reason", required=True, help="Why. It goes in the log.")


def gradebook(function: Callable[..., None]) -> Any:
    """The parameters of every command that writes."""
    return folder_argument(moved_assignment_option(function))


def decision(function: Callable[..., None]) -> Any:
    return gradebook(reason_option(by_option(function)))


@click.group()
def command() -> None:
    """Mark written answers, override scores and give extensions.

    DIR is the folder that `marginkit grade -o` wrote. A STUDENT is a name in grades.csv, a full
    name, an id or a group.

    \b
    Example:
      marginkit marks write grades -o sheets
      marginkit marks read grades sheets
    """


@command.command()
@gradebook
@click.option("--output", "-o", type=click.Path(path_type=Path), help="Default: DIR/sheets.")
@click.option("--question", "questions", multiple=True, help="Only this one. Can be repeated.")
@click.option("--marker", "markers", multiple=True, help="Share the answers among these markers.")
@click.option("--all", "again", is_flag=True, help="Include the answers that are already marked.")
@click.option("--format", "kind", type=click.Choice(["xlsx", "csv"]), default="xlsx")
def write(folder: Path, assignment: Path | None, output: Path | None, **choices: Any) -> None:
    """Write anonymous sheets for the markers.

    \b
    Example:
      marginkit marks write grades -o sheets --marker kim --marker lee
    """
    from marginkit.gradebook.mark_sheets import write_sheets

    output = output or folder / "sheets"
    with _editing(folder, assignment) as grades:
        written = write_sheets(grades, output, **choices)
    for path, answers in written.items():
        say(f"{path}: {counted(answers, 'answer')}")
    if written and (output / "files").is_dir():
        say(f"Some rows point to students' files. Send {output / 'files'} with the sheets.")
    if written:
        say(f"Type y or n under each rubric item. Then: marginkit marks read {folder} {output}")
    else:
        say("No answers are waiting for a marker. --all includes those already marked.")


@command.command()
@gradebook
@click.argument("sheets", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@by_option
def read(folder: Path, assignment: Path | None, sheets: tuple[Path, ...], by: str | None) -> None:
    """Check filled-in sheets, and record their marks.

    \b
    Example:
      marginkit marks read grades sheets/kim.xlsx --by kim
    """
    from marginkit.gradebook.filled_sheets import read_marks
    from marginkit.gradebook.giving_marks import Outcome

    with _editing(folder, assignment) as grades:
        reading = read_marks(grades, sheets, by)
        replaced, unchanged = (reading.outcomes[o] for o in (Outcome.REPLACED, Outcome.UNCHANGED))
        say(
            f"Recorded {counted(reading.outcomes[Outcome.RECORDED] + replaced, 'mark')}, "
            f"{replaced} in place of earlier ones. {unchanged} were already recorded, and "
            f"{reading.blank} are blank."
        )
        if reading.passed_over:
            say(f"Passed over {counted(len(reading.passed_over), 'mark')}, for a newer one:")
            show_lines(reading.passed_over, len(reading.passed_over))
        if reading.dropped:
            say(f"Left out {counted(reading.dropped, 'mark')} for results that were dropped.")
        for student in dict.fromkeys(reading.disputed):
            for hold in grades.of(student).holds:
                if hold.kind == "dispute":
                    say(f"{student}: {hold.message}")
        say(f"Still pending: {counted(sum(len(grade.pending) for grade in grades), 'answer')}.")


@command.command()
@decision
@click.argument("question")
@click.option("--as", "new_id", metavar="ID", help="The id that the question has now.")
def keep(question: str, new_id: str | None, **about: Any) -> None:
    """Let a question's marks stand after an edit to it, such as a reworded rubric item.

    Each keeps its ticks and its adjustment. A new item counts as not earned. After a
    renumbering, it also says that students' headings have the new id.

    \b
    Example:
      marginkit marks keep grades W1 --reason "Only a typo was corrected"
    """
    from marginkit.gradebook.giving_marks import keep_marks

    with _deciding(**about) as staff:
        kept = keep_marks(staff.grades, question, new_id, staff.reason, staff.who)
    say(f"Kept {counted(kept, 'mark')}.")


@command.command()
@decision
@click.argument("student")
@click.argument("item")
@click.argument("score", type=float, required=False)
@clear_option
def override(student: str, item: str, score: float | None, clear: bool, **about: Any) -> None:
    """Set a score. ITEM is a task, a question or `total`. The student sees the reason.

    \b
    Example:
      marginkit marks override grades ada 3.2 6 --reason "Right, apart from a typo"
    """
    _value_or_clear(score, clear, "SCORE")
    with _deciding(**about) as staff:
        changes = staff.override(student, item, score)
    show_changes(changes)


@command.command()
@decision
@click.argument("student")
@click.argument("until", required=False)
@clear_option
def extend(student: str, until: str | None, clear: bool, **about: Any) -> None:
    """Give a student their own deadline. It is in the late rule's time zone.

    \b
    Example:
      marginkit marks extend grades ada "2027-03-04 23:59" --reason "Medical note"
    """
    _value_or_clear(until, clear, "UNTIL")
    _set_time(student, "due", until, about)


@command.command()
@decision
@click.argument("student")
@click.argument("time", required=False)
@clear_option
def submitted(student: str, time: str | None, clear: bool, **about: Any) -> None:
    """Record when a student handed in. Use it where the download does not say.

    \b
    Example:
      marginkit marks submitted grades ada "Mar 2 at 9:30am" --reason "As shown in Canvas"
    """
    _value_or_clear(time, clear, "TIME")
    _set_time(student, "submitted", time, about)


@command.command()
@decision
@click.argument("sheet", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def times(sheet: Path, **about: Any) -> None:
    """Record many hand-in times and extensions at once.

    SHEET has a column of names or ids, and one called `submitted`, `extension`, or both.

    \b
    Example:
      marginkit marks times grades late.csv --reason "As shown in Canvas"
    """
    from marginkit.gradebook.time_sheets import read_times

    with _deciding(**about) as staff:
        changes = read_times(staff, sheet)
    show_changes(changes, MAX_LINES)


@command.command()
@decision
@click.argument("student")
@click.argument("person", required=False)
@clear_option
def match(student: str, person: str | None, clear: bool, **about: Any) -> None:
    """Say whose a submission is. PERSON is an id or a full name on the roster.

    \b
    Example:
      marginkit marks match grades homework-final s1234 --reason "Her name is in the file"
    """
    _value_or_clear(person, clear, "PERSON")
    with _deciding(**about) as staff:
        staff.match(student, person)


@command.command()
@decision
@click.argument("student", required=False)
@click.option("--download", is_flag=True, help="Let all of an older download stand.")
def accept(student: str | None, download: bool, **about: Any) -> None:
    """Let a result stand, though the grader had a doubt about the student's files.

    \b
    Example:
      marginkit marks accept grades ada --reason "The graded copy is the later one"
    """
    if bool(student) == download:
        raise click.UsageError("Give either STUDENT or --download.")
    with _deciding(**about) as staff:
        if student:
            staff.accept(student)
        else:
            staff.accept_download()


@command.command()
@decision
@click.argument("student")
@click.option("--into", metavar="STUDENT", help="Pass its marks and decisions on to this student.")
def drop(student: str, into: str | None, **about: Any) -> None:
    """Remove a result whose entry has left the download.

    \b
    Example:
      marginkit marks drop grades ada-copy --reason "A duplicate"
    """
    with _deciding(**about) as staff:
        changes = staff.drop(student, into)
    show_changes(changes)


@command.command()
@gradebook
def status(folder: Path, assignment: Path | None) -> None:
    """Say what needs a person, and rebuild the pages.

    \b
    Example:
      marginkit marks status grades
    """
    from marginkit.course.opening import open_class
    from marginkit.pages.publish import publish

    with open_class(folder, assignment, announce) as grades:
        show_overview(publish(grades))
    say(f"Open {folder / 'index.html'}")


@command.command()
@folder_argument
@click.argument("student", required=False)
def log(folder: Path, student: str | None) -> None:
    """Show who changed which score, and why. It changes nothing.

    \b
    Example:
      marginkit marks log grades ada
    """
    from marginkit.gradebook.decisions import find_student
    from marginkit.gradebook.grades import Grades
    from marginkit.gradebook.store.database import read_gradebook

    with read_gradebook(folder) as book:
        announce(book.settings().assignment)
        if student and not book.log_lines(student):
            student = find_student(Grades(book), student)
        lines = book.log_lines(student)
    for time, who, (whose, item, old, new), reason in lines:
        say(f"{time}  {who}  {whose}  {item}: {old or 'none'} -> {new or 'none'}  ({reason})")


def _set_time(student: str, subject: str, text: str | None, about: dict[str, Any]) -> None:
    from marginkit.lms.times import read_time

    with _deciding(**about) as staff:
        rule = staff.late_rule()
        try:
            time = read_time(text, rule.due, rule.timezone) if text is not None else None
        except ValueError as error:
            raise UserError(f"{error}.") from None
        changes = staff.set_time(student, subject, time)
    show_changes(changes)


def _value_or_clear(value: object, clear: bool, name: str) -> None:
    if (value is None) != clear:
        raise click.UsageError(f"Give either {name} or --clear.")


@contextmanager
def _editing(folder: Path, assignment: Path | None) -> Iterator["Grades"]:
    """Open the gradebook, and bring the pages up to date afterwards."""
    from marginkit.course.opening import open_class
    from marginkit.gradebook.grades import Grades
    from marginkit.pages.publish import publish

    with open_class(folder, assignment, announce) as grades:
        try:
            yield grades
        finally:
            show_kept_files(publish(Grades(grades.book)))


@contextmanager
def _deciding(
    folder: Path, assignment: Path | None, reason: str, by: str | None
) -> Iterator["Staff"]:
    from marginkit.gradebook.decisions import Staff

    with _editing(folder, assignment) as grades, grades.book.transaction():
        staff = Staff(grades, reason, by)
        yield staff
    if staff.decided_for:
        say(f"Recorded for {some(list(dict.fromkeys(staff.decided_for)))}.")
