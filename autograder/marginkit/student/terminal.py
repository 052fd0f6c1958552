"""Results as text, for a terminal, a notebook, pytest and Gradescope."""

import sys
import textwrap

import click

from marginkit.assignment.manifest import Manifest
from marginkit.checking.results import CodeResult, Failure, TaskResult
from marginkit.student.listing import listing_lines, table_lines

WIDTH = 76


def failure_lines(failure: Failure) -> list[str]:
    lines = [failure.message]
    inputs = [f"{name} = {value}" for name, value in failure.inputs.items()]
    if inputs:
        one_line = "   ".join(inputs)
        lines += [f"  {text}" for text in ([one_line] if len(one_line) < WIDTH else inputs)]
    if failure.expected:
        lines.append(f"  expected: {failure.expected}")
    if failure.actual:
        lines.append(f"  returned: {failure.actual}")
    if failure.difference:
        lines.append(failure.difference)
    if failure.steps:
        lines += ["", *table_lines(failure.steps)]
    for listing in failure.code:
        lines += ["", *listing_lines(listing)]
    if failure.code:
        lines.append("")
    if failure.evidence:
        lines.append(failure.evidence)
    for title, text in (
        ("Where it stopped", failure.traceback),
        ("Your code printed", failure.prints),
    ):
        if text.strip():
            lines += [f"{title}:", *textwrap.indent(text.rstrip(), "  ").splitlines()[:30]]
    return lines


def _special_cases_line(task: TaskResult) -> list[str]:
    """Names the special cases that it misses, unless it is wrong on most ordinary inputs too."""
    missed = "; ".join(dict.fromkeys(c.title for c in task.checks if c.failure and c.special))
    ordinary = [check for check in task.checks if not check.special]
    wrong = sum(check.weight for check in ordinary if check.failure)
    if not missed or wrong > sum(check.weight for check in ordinary) / 4:
        return []
    return [f"{'' if wrong else 'Right on ordinary inputs. '}Special cases missed: {missed}."]


def explanation(task: TaskResult, manifest: Manifest) -> str:
    """All that is known about a task, below its heading."""

    def named(ids: list[str]) -> str:
        return ", ".join(f"{id} {manifest.tasks[id].function}" for id in ids)

    if task.held_up_by:
        them = "those" if len(task.held_up_by) > 1 else "that"
        return f"Held up by {named(task.held_up_by)}: get {them} to pass first."
    lines = [
        f"{named([id])} returns {form}. That earns its points, but it trips "
        f"{task.function}, so mend {manifest.tasks[id].function} first."
        for id, form in task.tripped_by.items()
    ]
    lines = lines or _special_cases_line(task)
    lines += failure_lines(task.failure) if task.failure else task.message.splitlines()
    if task.stood_in:
        lines.append(f"A right {named(task.stood_in)} stood in for yours.")
    if task.hint:
        lines.append(f"Likely cause: {task.hint}")
    if task.failure and task.failure.reproduce:
        is_in_notebook = task.failure.code and task.failure.code[0].cell is not None
        where = "a new cell" if is_in_notebook else "Python"
        lines.append(f"Try it in {where}:  {task.failure.reproduce}")
    return "\n".join(lines)


def heading(task: TaskResult) -> str:
    mark, colour = {"passed": ("✓", "green"), "missing": ("·", None)}.get(task.status, ("✗", "red"))
    if not _can_print(mark):
        mark = {"✓": "+", "·": "-", "✗": "x"}[mark]
    # No points are shown, because hidden checks decide them too.
    outcome = {"passed": "passed", "missing": "to do"}.get(task.status, "failed")
    if task.held_up_by or task.tripped_by:
        outcome = "held up"
    title = f"{mark} {task.id} {task.function}{' (bonus)' if task.bonus else ''}"
    return click.style(f"{title:<{WIDTH - 10}}{outcome:>10}", fg=colour)


def show(result: CodeResult, manifest: Manifest) -> bool:
    """Print a run of the public checks, and return whether it all passed."""
    if result.status != "graded":
        click.echo(f"Nothing could be checked. {result.message}")
        return False
    for task in result.tasks:
        click.echo(heading(task))
        if task.held_up_by:
            click.echo(f"  {explanation(task, manifest)}")
        elif task.status not in ("passed", "missing"):
            again = f"Run it again:  python -m marginkit check {task.id}"
            click.echo(textwrap.indent(f"{explanation(task, manifest)}\n{again}\n", "  "))
    for note in result.notes:
        click.echo(f"Note: {note}")
    left = [task for task in result.tasks if task.status != "passed"]
    passed = len(result.tasks) - len(left)
    click.echo(f"\n{passed} of {len(result.tasks)} passed the public checks.", nl=False)
    if not left:
        click.echo(" Hidden checks will try other inputs too.")
        return True
    first = min(left, key=lambda task: (bool(task.held_up_by), task.bonus))
    verb = "Next:" if passed or first.status != "missing" else "Start with"
    id = next(iter(first.tripped_by), first.id)
    click.echo(f" {verb} {id}, {manifest.tasks[id].function} in {manifest.tasks[id].file}.")
    return False


def _can_print(text: str) -> bool:
    encoding = sys.stdout.encoding or "ascii"
    return text.encode(encoding, "replace").decode(encoding) == text
