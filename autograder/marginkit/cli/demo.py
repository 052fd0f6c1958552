"""`marginkit demo`."""

from pathlib import Path

import click

from marginkit.cli._options import assignment_option, output_option, staff_assignment


@click.command()
@output_option("marginkit-demo")
@assignment_option
def command(output: Path, assignment_folder: Path | None) -> None:
    """Show it all: release the assignment, grade a sample class and build the report.

    \b
    Example:
      marginkit demo -o marginkit-demo
    """
    from marginkit.authoring.release import release
    from marginkit.authoring.samples import write_sample_class
    from marginkit.cli._class import show_overview
    from marginkit.course.run import grade_class
    from marginkit.pages.publish import write_pages

    assignment = staff_assignment(assignment_folder)
    click.secho("1. Releasing the assignment", bold=True)
    handout, _ = release(assignment, output / "release")

    pages, report = {"what students receive": handout}, None
    if assignment.has_report:
        click.secho("2. Building the report", bold=True)
        pages["the report"] = report = assignment.entry_point("report")(
            assignment,
            assignment.import_functions(),
            output / "report",
            conclusions=True,
            reference=True,
        )

    samples, roster, grades = output / "sample-class", output / "roster.csv", output / "grades"
    size = write_sample_class(assignment, samples, roster, report)
    step = 3 if report else 2
    click.secho(f"{step}. Grading {size} samples, made from the solutions", bold=True)
    grade_class(
        samples,
        grades,
        assignment_folder=assignment.root,
        roster=roster,
        confinement="if-available",
    )
    show_overview(write_pages(grades))
    pages["the class page"] = grades / "index.html"
    pages["a student's feedback"] = grades / "feedback/sample-partly-right.html"

    click.secho("\nOpen these:", bold=True)
    for what, path in pages.items():
        click.echo(f"  {what:<22} {path.resolve()}")
    click.secho("\nThen mark the sample class in the browser:", bold=True)
    click.echo(f"  marginkit review {grades}")
