"""Proving the checks against the reference, the templates, the mistakes and the alternatives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from marginkit.assignment.inputs import solution_files
from marginkit.assignment.layout import Assignment
from marginkit.authoring.templates import template_files
from marginkit.checking.results import CodeResult, TaskResult
from marginkit.course.batch import grade_all
from marginkit.errors import UserError
from marginkit.feedback import catalogue
from marginkit.intake.files import SubmissionFiles
from marginkit.program.reader import read_program


@dataclass(frozen=True)
class Trial:
    kind: str
    task: str  # "" where it is about all of them
    name: str
    work: Callable[[], SubmissionFiles]
    objections: Callable[[list[TaskResult]], Iterator[str]]


def plan_trials(assignment: Assignment, only: tuple[str, ...] = ()) -> list[Trial]:
    """`only` limits the mistakes and the alternatives to those of some tasks."""
    templates = {name: text.encode() for name, text in template_files(assignment).items()}
    solutions = solution_files(assignment)
    trials = [
        Trial("reference", "", "the reference", partial(SubmissionFiles, solutions), _all_pass),
        Trial("templates", "", "the templates", partial(SubmissionFiles, templates), _none_score),
    ]
    for kind in ("mistake", "alternative"):
        for variant in catalogue.read_catalogue(assignment, kind):
            if variant.task not in assignment.manifest.tasks:
                raise UserError(f"The {kind} {variant.name} names an unknown task: {variant.task}")
            if variant.task in (only or assignment.manifest.scored_tasks):
                work = partial(catalogue.as_work, [variant], assignment)
                judge = partial(_caught_and_named, variant) if kind == "mistake" else _all_pass
                trials.append(Trial(kind, variant.task, variant.name, work, judge))
    return trials


def uses_by_task(assignment: Assignment) -> dict[str, set[str]]:
    """The names that each scored task's solution runs, directly or not, its own included."""
    program = read_program(SubmissionFiles(solution_files(assignment)), assignment)
    tasks = assignment.manifest.scored_tasks
    return {id: program.names_used_by(task.function) for id, task in tasks.items()}


def run_trials(
    assignment: Assignment, trials: list[Trial], jobs: int | None
) -> Iterator[tuple[Trial, list[str]]]:
    """Each trial as it finishes, with whatever was not as it should be."""
    works = ((str(number), trial.work()) for number, trial in enumerate(trials))
    # The other tasks run the reference's code alone, which the first trial covers.
    uses = uses_by_task(assignment)
    affected = {
        str(number): [
            id for id in uses if assignment.manifest.tasks[trial.task].function in uses[id]
        ]
        for number, trial in enumerate(trials)
        if trial.task
    }
    results = grade_all(assignment, works, jobs=jobs, confinement="if-available", tasks=affected)
    for number, result in results:
        trial = trials[int(number)]
        yield trial, _objections(trial, result)


def _objections(trial: Trial, result: CodeResult) -> list[str]:
    return list(trial.objections(result.tasks)) if result.status == "graded" else [result.message]


def _all_pass(tasks: list[TaskResult]) -> Iterator[str]:
    for task in tasks:
        if task.status != "passed":
            yield f"fails {task.id}: {task.message}"


def _none_score(tasks: list[TaskResult]) -> Iterator[str]:
    for task in tasks:
        if task.score or task.status != "missing":
            yield f"{task.id} is {task.status}, with {task.score:g} points"


def _caught_and_named(mistake: catalogue.Variant, tasks: list[TaskResult]) -> Iterator[str]:
    yield from _all_pass([task for task in tasks if task.id != mistake.task])
    own = next(task for task in tasks if task.id == mistake.task)
    if own.status == "passed":
        yield f"passes every check of {own.id}"
    elif own.diagnosis is None:
        yield (
            f"gets no diagnosis. It fails with: {own.message}\n"
            "  If that is the mistake meant, give a public check a case that sets it apart."
        )
    elif own.diagnosis != mistake.id:
        yield f"is diagnosed as {own.diagnosis}"
