"""Proving the checks against the reference, the templates, the mistakes and the alternatives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from marginkit.assignment.inputs import solution_files
from marginkit.assignment.layout import Assignment
from marginkit.authoring.nonsense import passed_by_a_table
from marginkit.authoring.templates import template_files
from marginkit.checking import scoring
from marginkit.checking.results import CodeResult, TaskResult
from marginkit.course.batch import Graders, grade_all
from marginkit.errors import UserError
from marginkit.feedback import catalogue
from marginkit.grading.mode import Feedback
from marginkit.grading.start import open_grader
from marginkit.intake.files import SubmissionFiles
from marginkit.program.reader import read_program
from marginkit.sandbox.host.policies import policy_for

# The share of its task's points that a special-case slip must keep.
LEAST_FOR_A_SLIP = 0.6
MOST_FOR_A_SLIP = 0.9


@dataclass(frozen=True)
class Trial:
    kind: str
    task: str  # "" where it is about all of them
    name: str
    work: Callable[[], SubmissionFiles]
    objections: Callable[[list[TaskResult]], Iterator[str]]
    is_slip: bool = False


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    objections: list[str]  # whatever was not as it should be
    credit: float | None = None  # the share of its own task's points that it earned


def plan_trials(assignment: Assignment, only: tuple[str, ...] = ()) -> list[Trial]:
    """`only` limits the mistakes and the alternatives to those of some tasks."""
    templates = {name: text.encode() for name, text in template_files(assignment).items()}
    solutions = solution_files(assignment)
    trials = [
        Trial("reference", "", "the reference", partial(SubmissionFiles, solutions), _all_pass),
        Trial("templates", "", "the templates", partial(SubmissionFiles, templates), _none_score),
    ]
    for kind in ("mistake", "nonsense", "alternative"):
        for variant in catalogue.read_catalogue(assignment, kind):
            if variant.task not in assignment.manifest.tasks:
                raise UserError(f"The {kind} {variant.name} names an unknown task: {variant.task}")
            if variant.task in (only or assignment.manifest.scored_tasks):
                work = partial(catalogue.as_work, [variant], assignment)
                judge = partial(_JUDGES[kind], variant)
                trials.append(Trial(kind, variant.task, variant.name, work, judge, variant.is_slip))
    return trials


def uses_by_task(assignment: Assignment) -> dict[str, set[str]]:
    """The names that each scored task's solution runs, directly or not, its own included."""
    program = read_program(SubmissionFiles(solution_files(assignment)), assignment)
    tasks = assignment.manifest.scored_tasks
    return {id: program.names_used_by(task.function) for id, task in tasks.items()}


def run_trials(assignment: Assignment, trials: list[Trial], jobs: int | None) -> Iterator[Outcome]:
    """Each trial's outcome, as it finishes."""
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
    affected |= {str(n): [trial.task] for n, trial in enumerate(trials) if trial.kind == "nonsense"}
    with Graders(assignment, jobs, "if-available") as graders:
        for number, result in grade_all(graders, works, tasks=affected, feedback=Feedback.HINTS):
            yield _outcome(trials[int(number)], result)


def tables_that_earn(assignment: Assignment, only: tuple[str, ...] = ()) -> dict[str, list[str]]:
    """By task, the hidden checks that a table of its public answers passes."""
    program = read_program(SubmissionFiles(solution_files(assignment)), assignment)
    with open_grader(assignment, policy_for(assignment, "if-available")) as grader:
        passed = {
            id: list(passed_by_a_table(grader.suite[id], program, grader.solutions.reference))
            for id in only or assignment.manifest.scored_tasks
        }
    return {id: titles for id, titles in passed.items() if titles}


def _outcome(trial: Trial, result: CodeResult) -> Outcome:
    if result.status != "graded":
        return Outcome(trial, [result.message])
    own = [_credit(task) for task in result.tasks if task.id == trial.task]
    return Outcome(trial, list(trial.objections(result.tasks)), own[0] if own else None)


def _credit(task: TaskResult) -> float:
    return scoring.share_earned(task.checks)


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
        return
    failed = [check for check in own.checks if check.failure]
    if mistake.is_slip and not LEAST_FOR_A_SLIP <= _credit(own) <= MOST_FOR_A_SLIP:
        yield (
            f"keeps {_credit(own):.0%}, and a slip should keep from {LEAST_FOR_A_SLIP:.0%} to "
            f"{MOST_FOR_A_SLIP:.0%}. It fails: {'; '.join(check.title for check in failed)}"
        )
    if mistake.is_slip and not any(check.public for check in failed):
        return  # hints come from public cases, so here the check's title must tell the cause
    if own.diagnosis is None:
        yield (
            f"gets no diagnosis. It fails with: {own.message}\n"
            "  If that is the mistake meant, give a public check a case that sets it apart."
        )
    elif own.diagnosis != mistake.id:
        yield f"is diagnosed as {own.diagnosis}"


def _earns_nothing(nonsense: catalogue.Variant, tasks: list[TaskResult]) -> Iterator[str]:
    own = next(task for task in tasks if task.id == nonsense.task)
    if _credit(own):
        passed = [c.title for c in own.checks if c.earned and not c.public and not c.special]
        yield f"is nonsense, but earns {_credit(own):.0%}. It passes: {'; '.join(passed)}"


def _accepted(alternative: catalogue.Variant, tasks: list[TaskResult]) -> Iterator[str]:
    return _all_pass(tasks)


_JUDGES = {"mistake": _caught_and_named, "nonsense": _earns_nothing, "alternative": _accepted}
