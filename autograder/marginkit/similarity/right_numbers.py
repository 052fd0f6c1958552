"""Right numbers that the student's own code cannot have produced."""

import ast
from collections.abc import Iterator, Mapping, Sequence

from marginkit.assignment.inputs import files_matching
from marginkit.assignment.layout import Assignment
from marginkit.assignment.manifest import Manifest
from marginkit.checking.results import TaskResult
from marginkit.program.names import binds, needs
from marginkit.written.marking import WrittenAnswer


def tasks_behind_numbers(assignment: Assignment) -> dict[str, set[str]]:
    """For each numeric question, the tasks that its function in the answers module calls."""
    manifest = assignment.manifest
    module = manifest.entry_points.answers.replace(".", "/")
    mentions: dict[str, set[str]] = {}
    for content in files_matching(assignment.root, [f"{module}.py", f"{module}/**/*.py"]).values():
        for node in ast.parse(content).body:
            if isinstance(node, ast.ImportFrom):
                mentions |= {alias.asname: {alias.name} for alias in node.names if alias.asname}
            else:
                found = needs(node)
                imported = {alias.name for each in found.imports for alias in each.names}
                mentions |= dict.fromkeys(binds(node), found.names | found.words | imported)

    behind = {}
    for id, question in manifest.scored_questions.items():
        if question.number:
            reached = [question.number]
            for name in reached:  # it grows as functions are followed
                reached += mentions.get(name, set()).difference(reached)
            behind[id] = {
                t for t, task in manifest.scored_tasks.items() if task.function in reached
            }
    return behind


def unearned_numbers(
    results: Sequence[TaskResult],
    answers: Sequence[WrittenAnswer],
    behind: Mapping[str, set[str]],
    manifest: Manifest,
) -> Iterator[tuple[str, str]]:
    """Each such question, with the reason in words."""
    by_function = {result.function: result for result in results}
    tasks = {
        id: by_function[task.function]
        for id, task in manifest.scored_tasks.items()
        if task.function in by_function
    }
    for answer in answers:
        if answer.status != "passed":
            continue
        needed = behind.get(answer.id, set()) & tasks.keys()
        # A task can pass because the reference stood in for a helper that the student lacks.
        needed |= {helper for id in needed for helper in tasks[id].stood_in} & tasks.keys()
        lacking = [
            f"{id} {tasks[id].function} ({_state(tasks[id])})"
            for id in tasks
            if id in needed and _never_works(tasks[id]) and not _is_inlined(id, tasks, manifest)
        ]
        if lacking:
            said = f"{answer.id} is right ({answer.read_as}), but needs {', '.join(lacking)}."
            yield answer.id, said


def _never_works(result: TaskResult) -> bool:
    """Code that is slow, or has a lesser mistake, may still give the right number."""
    return not result.score and result.status not in ("passed", "timeout")


def _is_inlined(id: str, tasks: Mapping[str, TaskResult], manifest: Manifest) -> bool:
    """Whether a task that may call this one works without it, and so does its job itself."""
    return any(
        id in manifest.tasks[caller].may_call and result.score > 0 and not result.stood_in
        for caller, result in tasks.items()
    )


def _state(result: TaskResult) -> str:
    return "not written" if result.status == "missing" else "no points"
