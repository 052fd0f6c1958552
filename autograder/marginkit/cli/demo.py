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

    click.secho("2. Grading four samples: right, partly right, blank and hanging", bold=True)
    samples, grades = output / "sample-class", output / "grades"
    write_sample_class(assignment, samples)
    grade_class(samples, grades, assignment_folder=assignment.root, confinement="if-available")
    show_overview(write_pages(grades))

    pages = {
        "the class page": grades / "index.html",
        "a student's feedback": grades / "feedback/sample-partly-right.html",
        "what students receive": handout,
    }
    if assignment.has_report:
        click.secho("3. Building the report", bold=True)
        report = assignment.entry_point("report")(
            assignment,
            assignment.import_functions(),
            output / "report",
            conclusions=True,
            reference=True,
        )
        pages = {"the report": report, **pages}
    click.secho("\nOpen these:", bold=True)
    for what, path in pages.items():
        click.echo(f"  {what:<22} {path.resolve()}")
