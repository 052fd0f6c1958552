"""`marginkit similar`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from marginkit.cli._class import (
    MAX_LINES,
    announce,
    folder_argument,
    moved_assignment_option,
    say,
    show_lines,
)
from marginkit.wording import counted, some

if TYPE_CHECKING:
    from marginkit.similarity.findings import Findings


@click.command()
@folder_argument
@click.option(
    "--against",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Also compare with an earlier gradebook or download, or a folder of public solutions. "
    "It can be given several times.",
)
@moved_assignment_option
def command(folder: Path, against: tuple[Path, ...], assignment: Path | None) -> None:
    """List who may have copied, with the evidence.

    DIR is the folder that `marginkit grade -o` wrote. Students are compared with each other and
    with the reference solutions, and only what few of them have counts. No score changes.

    \b
    Example:
      marginkit similar grades --against last-year.zip
    """
    from rich.console import Console
    from rich.progress import Progress

    from marginkit.similarity.findings import TABLE
    from marginkit.similarity.search import compare_class

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        reading = bar.add_task("Comparing", total=None)
        findings = compare_class(
            folder,
            against,
            assignment_folder=assignment,
            announce=announce,
            progress=lambda done, total: bar.update(reading, completed=done, total=total),
        )
    _show(findings, f"{TABLE} lists them")
    say(f"Wrote {folder / TABLE}")
    if findings.clusters:
        say(f"This is evidence, not a verdict. `marginkit review {folder}` shows it side by side.")


def _show(findings: "Findings", where: str) -> None:
    say(f"Compared {counted(findings.students, 'hand-in')} with each other and with the reference.")
    for path, count in findings.sources.items():
        say(f"Also compared with {counted(count, 'solution')} in {path}.")
    for notice in findings.notices:
        say(notice)
    if findings.clusters:
        click.secho(f"Much in common, strongest first ({len(findings.clusters)}):", bold=True)
        lines = [
            f"{cluster.matches[0].strength:5.1f}  {some([m.label for m in cluster.members])}"
            for cluster in findings.clusters
        ]
        show_lines(lines, MAX_LINES, where)
    else:
        say("No pair stands out.")
    if findings.numbers:
        click.secho(f"Right numbers without working code ({len(findings.numbers)}):", bold=True)
        lines = [f"{found.student.label}: {found.evidence}" for found in findings.numbers]
        show_lines(lines, MAX_LINES, where)
