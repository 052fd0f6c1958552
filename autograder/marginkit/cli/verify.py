from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from marginkit.cli._options import assignment_option, homework_option, jobs_option, staff_assignment

if TYPE_CHECKING:
    from marginkit.assignment.layout import Assignment
    from marginkit.authoring.verify import Outcome


@click.command()
@click.argument("tasks", nargs=-1, metavar="[TASK]...")
@click.option("--mutate", is_flag=True, help="Also change the solutions, and show what survives.")
@jobs_option
@homework_option
@assignment_option
def command(
    tasks: tuple[str, ...],
    mutate: bool,
    jobs: int | None,
    homework: str | None,
    assignment_folder: Path | None,
) -> None:
    """Prove that the checks are fair and sharp. Run it after any edit.

    The reference and every alternative must get full marks, and templates and nonsense 0. Each
    mistake must fail its own task alone and be named rightly, and a special-case slip must keep 60
    to 90% of the points. Each mistake's credit is printed. Name TASKs to try only their variants.

    \b
    Examples:
      marginkit verify
      marginkit verify 3.2 --mutate
    """
    assignment = staff_assignment(assignment_folder, homework)
    if unknown := set(tasks) - set(assignment.manifest.scored_tasks):
        raise click.UsageError(f"There is no scored task {min(unknown)}.")
    if not _verify(assignment, tasks, jobs) or (mutate and not _mutate(assignment, tasks, jobs)):
        raise SystemExit(1)


def _verify(assignment: "Assignment", tasks: tuple[str, ...], jobs: int | None) -> bool:
    from rich.progress import track

    from marginkit.authoring.verify import plan_trials, run_trials, tables_that_earn

    trials = plan_trials(assignment, tasks)
    outcomes = list(
        track(run_trials(assignment, trials, jobs), "Verifying", len(trials), transient=True)
    )
    outcomes.sort(key=lambda outcome: trials.index(outcome.trial))
    ids = [id for id in assignment.manifest.scored_tasks if id in tasks or not tasks]
    _show_credit(ids, outcomes)
    _show_counts(assignment, ids, outcomes)

    faulty = [outcome for outcome in outcomes if outcome.objections]
    faulty_kinds = {outcome.trial.kind for outcome in faulty}
    is_sound = "reference" not in faulty_kinds
    tables = tables_that_earn(assignment, tasks) if is_sound else {}
    click.echo(f"\nThe reference gets full marks: {'yes' if is_sound else 'NO'}")
    click.echo(f"The templates get 0: {'NO' if 'templates' in faulty_kinds else 'yes'}")
    if is_sound:
        answer = "NO" if tables or "nonsense" in faulty_kinds else "yes"
        click.echo(f"Nonsense, and tables of the public answers, get 0: {answer}")
    for outcome in faulty:
        trial = outcome.trial
        if is_sound or not trial.task:  # or each variant would repeat the reference's faults
            for objection in outcome.objections:
                click.echo(f"✗ {f'{trial.task} {trial.name}'.strip()}: {objection}")
    for id, titles in tables.items():
        click.echo(f"✗ {id}: a table of the public answers passes: {'; '.join(titles)}")
    kinds = Counter(trial.kind for trial in trials)
    verdict = "NOT verified" if faulty or tables else "Verified"
    click.echo(f"{verdict}: {kinds['mistake']} mistakes and {kinds['alternative']} alternatives.")
    return not faulty and not tables


def _show_credit(ids: list[str], outcomes: list["Outcome"]) -> None:
    click.echo("Task  Credit  Mistake")
    for id in ids:
        for outcome in outcomes:
            trial = outcome.trial
            if trial.task == id and trial.kind != "alternative" and outcome.credit is not None:
                label = {"nonsense": " (nonsense)"}.get(
                    trial.kind, " (slip)" if trial.is_slip else ""
                )
                click.echo(f"{id:<4}  {outcome.credit:>6.0%}  {trial.name}{label}")
    click.echo()


def _show_counts(assignment: "Assignment", ids: list[str], outcomes: list["Outcome"]) -> None:
    from rich.console import Console
    from rich.table import Table

    tried = Counter((o.trial.kind, o.trial.task) for o in outcomes)
    good = Counter((o.trial.kind, o.trial.task) for o in outcomes if not o.objections)
    table = Table(
        "Task", "Function", "Mistakes caught and named", "Alternatives accepted", box=None
    )
    for id in ids:
        cells = (f"{good[kind, id]} of {tried[kind, id]}" for kind in ("mistake", "alternative"))
        table.add_row(id, assignment.manifest.tasks[id].function, *cells)
    Console().print(table)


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
