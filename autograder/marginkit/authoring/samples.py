"""A small sample class, made from the assignment's own solutions, templates and mistakes."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from marginkit.assignment.inputs import solution_files
from marginkit.assignment.layout import Assignment
from marginkit.authoring.templates import template_files
from marginkit.feedback import catalogue


def write_sample_class(assignment: Assignment, folder: Path) -> None:
    tasks = assignment.manifest.scored_tasks
    templates = {name: text.encode() for name, text in template_files(assignment).items()}
    right = solution_files(assignment)
    answers = {path.name: path.read_bytes() for path in assignment.solutions.glob("answers.md")}

    # The last file is not started, and the task with the most known mistakes has the first of them.
    partly = dict(right)
    if mistakes := [m for m in catalogue.read_catalogue(assignment, "mistake") if m.task in tasks]:
        ((hardest, _),) = Counter(mistake.task for mistake in mistakes).most_common(1)
        first = next(mistake for mistake in mistakes if mistake.task == hardest)
        partly = dict(catalogue.as_work([first], assignment).files)
    last = list(tasks.values())[-1].file
    partly[last] = templates[last]

    largest = max(tasks.values(), key=lambda task: task.points)
    endless = f"\n\ndef {largest.function}(*args):\n    while True:\n        pass\n".encode()
    samples: dict[str, Mapping[str, bytes]] = {
        "sample-right": right | answers,
        "sample-partly-right": partly,
        "sample-blank": templates,
        "sample-hanging": right | {largest.file: right[largest.file] + endless},
    }
    for sample, files in samples.items():
        (folder / sample).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / sample / name).write_bytes(content)
