from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from marginkit.cli._options import assignment_option, jobs_option, staff_assignment

if TYPE_CHECKING:
    from marginkit.assignment.layout import Assignment


@click.command()
@click.argument("tasks", nargs=-1, metavar="[TASK]...")
@click.option("--mutate", is_flag=True, help="Also change the solutions, and show what survives.")
@jobs_option
@assignment_option
def command(
    tasks: tuple[str, ...], mutate: bool, jobs: int | None, assignment_folder: Path | None
) -> None:
    """Prove that the checks are fair and sharp. Run it after any edit.

    The reference and every alternative must get full marks, the templates 0, and each mistake must
    fail its own task alone and be named rightly. Name TASKs to try only their variants.

    \b
    Examples:
      marginkit verify
      marginkit verify 3.2 --mutate
    """
    assignment = staff_assignment(assignment_folder)
    if unknown := set(tasks) - set(assignment.manifest.scored_tasks):
        raise click.UsageError(f"There is no scored task {min(unknown)}.")
    if not _verify(assignment, tasks, jobs) or (mutate and not _mutate(assignment, tasks, jobs)):
        raise SystemExit(1)


def _verify(assignment: "Assignment", tasks: tuple[str, ...], jobs: int | None) -> bool:
    from rich.console import Console
    from rich.progress import track
    from rich.table import Table

    from marginkit.authoring.verify import plan_trials, run_trials

    trials = plan_trials(assignment, tasks)
    finished = list(
        track(run_trials(assignment, trials, jobs), "Verifying", len(trials), transient=True)
    )
    tried = Counter((trial.kind, trial.task) for trial in trials)
    good = Counter((trial.kind, trial.task) for trial, objections in finished if not objections)

    table = Table(
        "Task", "Function", "Mistakes caught and named", "Alternatives accepted", box=None
    )
    for id, task in assignment.manifest.scored_tasks.items():
        if id in tasks or not tasks:
            cells = (
                f"{good[kind, id]} of {tried[kind, id]}" for kind in ("mistake", "alternative")
            )
            table.add_row(id, task.function, *cells)
    Console().print(table)
    click.echo(f"\nThe reference gets full marks: {'yes' if good['reference', ''] else 'NO'}")
    click.echo(f"The templates get 0: {'yes' if good['templates', ''] else 'NO'}")
    for trial, objections in finished:
        if good["reference", ""] or not trial.task:  # or each variant would repeat its faults
            for objection in objections:
                click.echo(f"✗ {f'{trial.task} {trial.name}'.strip()}: {objection}")
    kinds = Counter(trial.kind for trial in trials)
    verdict = "Verified" if good == tried else "NOT verified"
    click.echo(f"{verdict}: {kinds['mistake']} mistakes and {kinds['alternative']} alternatives.")
    return good == tried


def _mutate(assignment: "Assignment", tasks: tuple[str, ...], jobs: int | None) -> bool:
    from rich.progress import track

    from marginkit.authoring.mutate import EQUIVALENTS, find_mutants, read_equivalents, try_mutants

    equivalents = read_equivalents(assignment)
    mutants = find_mutants(assignment, tasks)
    outcomes = track(
        try_mutants(assignment, mutants, jobs), "Mutating", len(mutants), transient=True
    )
    survivors = sorted((mutant for mutant, survived in outcomes if survived), key=mutants.index)
    unexplained = [m for m in survivors if (m.function, m.after) not in equivalents]
    for mutant in unexplained:
        click.echo(f"\n{mutant.diff()}")
    click.echo(
        f"\n{len(mutants)} mutants: {len(mutants) - len(survivors)} caught, "
        f"{len(survivors) - len(unexplained)} on record as equivalent, {len(unexplained)} survived."
    )
    if unexplained:
        click.echo(
            f"Add a check for each, or say why it is still right in autograder/{EQUIVALENTS}."
        )
    return not unexplained
