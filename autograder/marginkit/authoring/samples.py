"""A sample class, made from the assignment's own solutions, templates and mistakes."""

import ast
import builtins
import copy
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from marginkit.assignment.inputs import solution_files
from marginkit.assignment.layout import Assignment
from marginkit.authoring.sample_answers import sample_answers
from marginkit.authoring.templates import template_files
from marginkit.feedback import catalogue

# How many samples hand in each set of files. A set is graded once, which keeps the demo quick.
COPIES = (1, 2, 5, 8, 10)
MISTAKES_IN_ALL = 4

Mistaken = tuple[catalogue.Variant, ast.FunctionDef]  # under the name of its task's function


def write_sample_class(
    assignment: Assignment, folder: Path, roster: Path, report: Path | None = None
) -> int:
    """Returns how many hand in. One of them is not on the roster, and one who is has not."""
    tasks = assignment.manifest.scored_tasks
    templates = {name: text.encode() for name, text in template_files(assignment).items()}
    right = solution_files(assignment)
    answers = {path.name: path.read_bytes() for path in assignment.solutions.glob("answers.md")}

    # The last file is not started, and the task with the most known mistakes has a usual one.
    partly = dict(right)
    if mistakes := [m for m in catalogue.read_catalogue(assignment, "mistake") if m.task in tasks]:
        ((hardest, _),) = Counter(mistake.task for mistake in mistakes).most_common(1)
        own_mistakes = [mistake for mistake in mistakes if mistake.task == hardest]
        spellings = Counter(mistake.id for mistake in own_mistakes)
        usual = max(own_mistakes, key=lambda mistake: spellings[mistake.id])
        partly = dict(catalogue.as_work([usual], assignment).files)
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
    mistaken = _self_contained(mistakes, assignment)[:MISTAKES_IN_ALL]
    for variant, copies in enumerate(COPIES):
        own = _unfinished(assignment, templates, (mistaken * 2)[variant : variant + 2])
        own |= sample_answers(assignment, variant)
        if report and variant % 2 == 0:
            own[report.name] = report.read_bytes()
        for _ in range(copies):
            samples[f"sample-{len(samples) + 1:02}"] = own

    rows = [f"{name.replace('-', ' ').capitalize()},{name}" for name in samples]
    rows[-1] = "Sample with another name,sample-renamed"
    roster.parent.mkdir(parents=True, exist_ok=True)
    roster.write_text("\n".join(["Name,Username", *rows, ""]), encoding="utf-8")
    for sample, files in samples.items():
        (folder / sample).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / sample / name).write_bytes(content)
    return len(samples)


def _unfinished(
    assignment: Assignment, templates: dict[str, bytes], mistakes: list[Mistaken]
) -> dict[str, bytes]:
    """Only the files that have these mistakes are started, so it is graded in a moment."""
    tasks, files = assignment.manifest.tasks, solution_files(assignment)
    started = {tasks[mistake.task].file for mistake, _ in mistakes}
    for mistake, function in mistakes:
        name = tasks[mistake.task].file
        files[name] = _with_function(files[name].decode(), function).encode()
    return files | {name: templates[name] for name in templates if name not in started}


def _self_contained(mistakes: list[catalogue.Variant], assignment: Assignment) -> list[Mistaken]:
    """At most one for each task, that reads as a student's own: it wraps no right function."""
    found, solutions = {}, solution_files(assignment)
    sources = {mistake.source for mistake in mistakes}
    bodies = {source: ast.parse(source).body for source in sources}
    for mistake in sorted(mistakes, key=lambda mistake: mistake.is_slip):
        task = assignment.manifest.tasks[mistake.task]
        functions = (node for node in bodies[mistake.source] if isinstance(node, ast.FunctionDef))
        function = next(node for node in functions if node.name == mistake.name)
        if mistake.task in found:
            continue
        known = set(dir(builtins)) | _names_made(function)
        for node in ast.parse(solutions[task.file]).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                known |= {alias.asname or alias.name for alias in node.names}
        if {node.id for node in ast.walk(function) if isinstance(node, ast.Name)} <= known:
            own = copy.deepcopy(function)
            own.name = task.function
            own.body = own.body[1:] if ast.get_docstring(own) else own.body  # which is its hint
            found[mistake.task] = mistake, own
    return list(found.values())


def _names_made(function: ast.FunctionDef) -> set[str]:
    nodes = list(ast.walk(function))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return stored | {node.arg for node in nodes if isinstance(node, ast.arg)}


def _with_function(source: str, function: ast.FunctionDef) -> str:
    lines = source.split("\n")
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef) and node.name == function.name:
            lines[node.lineno - 1 : node.end_lineno] = [ast.unparse(function)]
    return "\n".join(lines)
