"""marginkit report"""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from marginkit.cli._options import (
    assignment_option,
    homework_option,
    output_option,
    staff_assignment,
    unconfined_option,
)
from marginkit.errors import UserError

if TYPE_CHECKING:
    from marginkit.assignment.layout import Assignment
    from marginkit.assignment.manifest import DataSet
    from marginkit.intake.files import SubmissionFiles

FILE = click.Path(exists=True, dir_okay=False)


@click.command()
@click.argument("submission", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--data", "file", type=FILE, help="Use this file: LIBSVM, MAT, Octave text or CSV.")
@click.option("--test-data", "test_file", type=FILE, help="The test rows, laid out like --data.")
@click.option("--label", metavar="COL", help="The label column: a name, or a number from 1.")
@click.option("--drop", metavar="COL", multiple=True, help="Leave out a column. May be repeated.")
@click.option("--label-file", type=FILE, help="The labels of --data, if they are kept apart.")
@click.option("--test-label-file", type=FILE, help="Likewise for --test-data.")
@click.option(
    "--section", "sections", metavar="NAME", multiple=True, help="Only this one. May be repeated."
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Of all random draws. Default: 0.")
@click.option(
    "--conclusions/--no-conclusions",
    default=None,
    help="For staff: they answer the written questions. Default: only without a SUBMISSION.",
)
@output_option("report")
@homework_option
@assignment_option
@unconfined_option
def command(
    submission: Path | None,
    sections: tuple[str, ...],
    seed: int,
    conclusions: bool | None,
    output: Path,
    homework: str | None,
    assignment_folder: Path | None,
    unconfined: bool,
    **data_options: Any,
) -> None:
    """Run the experiments, and write report.html and report.json.

    The results come from the code in SUBMISSION, a folder, archive or notebook. Without one, they
    come from your own code in a student's folder, and from the reference solution elsewhere.

    \b
    Examples:
      marginkit report -o out
      marginkit report --data plants.csv --label species --drop id -o out
    """
    from marginkit.assignment.layout import find_handout

    data = _data_set(data_options)
    handout = None if assignment_folder else find_handout()
    if handout and conclusions:
        raise UserError("The conclusions are yours to draw: the handout has none.")
    if handout and homework not in (None, handout.homework):
        raise UserError(f"This folder is not the handout of {homework}. Leave out --homework.")
    assignment = handout or staff_assignment(assignment_folder, homework)
    reference = handout is None and submission is None
    author = "" if reference else f"the code in {(submission or assignment.root).resolve().name}"
    work = _work(assignment, submission)
    last = None
    if handout and work and not (submission or sections or data or seed):  # as `pack` makes it
        from marginkit.student.last_report import LastReport

        last = LastReport(handout, work)
    with _functions(assignment, work, unconfined) as functions:
        page = assignment.entry_point("report")(
            assignment,
            functions,
            output,
            sections=sections,
            data=data,
            seed=seed,
            conclusions=reference if conclusions is None else conclusions,
            reference=reference,
            author=author,
            announce=click.echo,
        )
    if last:
        last.keep(page)
    click.echo(f"Open {page}")


def _data_set(options: dict[str, Any]) -> "DataSet | None":
    from marginkit.assignment.manifest import DataSet

    if options["test_label_file"] and not options["test_file"]:
        raise click.UsageError("--test-label-file needs --test-data.")
    if options["file"]:
        return DataSet(**options)
    if any(options.values()):
        raise click.UsageError("--test-data, --label, --drop and --label-file need --data.")
    return None


def _work(assignment: "Assignment", submission: Path | None) -> "SubmissionFiles | None":
    """None stands for the reference solution."""
    if submission is None:
        from marginkit.student.folder import read_folder

        return read_folder(assignment) if assignment.is_handout else None

    from marginkit.intake.archives import read_work

    work = read_work(submission)
    if work.unreadable:
        raise UserError(f"{submission} cannot be read: {work.unreadable}")
    return work


def _functions(
    assignment: "Assignment", work: "SubmissionFiles | None", unconfined: bool
) -> AbstractContextManager[object]:
    if work is None:
        return nullcontext(assignment.import_functions())

    from marginkit.grading.functions import open_functions

    confined = not (unconfined or assignment.is_handout)
    return open_functions(assignment, work, confinement="required" if confined else "off")
