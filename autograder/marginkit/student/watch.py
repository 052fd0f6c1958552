"""Checking again at every save."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import click

from marginkit.assignment.layout import Assignment
from marginkit.student import terminal
from marginkit.student.folder import open_own_grader, own_entries, read_folder, working_folder

POLL_SECONDS = 0.04


def watch(assignment: Assignment, tasks: list[str] | None) -> NoReturn:
    manifest = assignment.manifest
    wanted = tasks or list(manifest.scored_tasks)
    with open_own_grader(assignment) as grader:
        seen, due = _stamps(assignment), wanted
        while True:
            result = grader.grade(read_folder(assignment), due)
            click.clear()
            terminal.show(result, manifest)
            click.echo("Watching for changes. Press Ctrl-C to stop.")
            while _stamps(assignment) == seen:
                time.sleep(POLL_SECONDS)
            time.sleep(POLL_SECONDS)  # editors save in several steps
            now = _stamps(assignment)
            saved = {Path(name).name for name, _ in now ^ seen}
            seen, due = now, [id for id in wanted if manifest.tasks[id].file in saved] or wanted


def _stamps(assignment: Assignment) -> set[tuple[str, int]]:
    folder, stamps = working_folder(assignment), set()
    with suppress(FileNotFoundError):  # in the middle of a save
        for entry in own_entries(assignment):
            if entry.name.endswith((".py", ".ipynb")):
                stamps.add((entry.name, (folder / entry.name).stat().st_mtime_ns))
    return stamps
