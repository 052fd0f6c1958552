"""Small automatic changes to the solutions. One that still passes shows where checks are weak."""

import ast
import difflib
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass

from marginkit.assignment.inputs import solution_files
from marginkit.assignment.layout import Assignment
from marginkit.authoring.verify import uses_by_task
from marginkit.course.batch import Graders, grade_all
from marginkit.errors import UserError
from marginkit.feedback.edits.tokens import common_slips
from marginkit.grading.mode import Feedback
from marginkit.intake.files import SubmissionFiles

EQUIVALENTS = "equivalent_mutants.toml"


@dataclass(frozen=True)
class Mutant:
    file: str
    function: str
    before: str  # the line that changed, as ast.unparse writes it
    after: str
    source: str
    tasks: tuple[str, ...]  # those that run the changed function

    def diff(self) -> str:
        return f"--- {self.file}, in {self.function}\n- {self.before}\n+ {self.after}"


def find_mutants(assignment: Assignment, only: tuple[str, ...] = ()) -> list[Mutant]:
    files = solution_files(assignment)
    uses = uses_by_task(assignment)
    owners = {task.function: id for id, task in assignment.manifest.tasks.items()}
    mutants = []
    for file in sorted(files.keys() - set(assignment.manifest.code.provided)):
        tree = ast.parse(files[file])
        original = ast.unparse(tree).splitlines()
        for definition in tree.body:
            if not isinstance(definition, ast.FunctionDef | ast.ClassDef):
                continue
            name = definition.name
            tasks = [id for id in uses if name in uses[id] and owners.get(name, id) == id]
            if not tasks or (only and not set(only) & set(tasks)):
                continue
            for _ in _mutate_in_turn(definition):
                source = ast.unparse(tree)
                changes = list(difflib.ndiff(original, source.splitlines()))
                before, after = (
                    next((line[2:].strip() for line in changes if line[0] == sign), "")
                    for sign in "-+"
                )
                mutants.append(Mutant(file, name, before, after, source, tuple(tasks)))
    return mutants


def _mutate_in_turn(parent: ast.AST) -> Iterator[None]:
    """Change the tree in one place, yield, and put it back, for each possible change."""
    for field, value in ast.iter_fields(parent):
        if field in ("annotation", "returns"):
            continue
        for index, node in enumerate(value if isinstance(value, list) else [value]):
            if not isinstance(node, ast.AST):
                continue
            for other in common_slips(node):
                is_list = isinstance(value, list)
                setattr(
                    parent,
                    field,
                    [*value[:index], other, *value[index + 1 :]] if is_list else other,
                )
                yield
                setattr(parent, field, value)
            yield from _mutate_in_turn(node)


def try_mutants(
    assignment: Assignment, mutants: list[Mutant], jobs: int | None
) -> Iterator[tuple[Mutant, bool]]:
    """Each mutant as it finishes, with whether it survived."""
    files = solution_files(assignment)
    works = (
        (str(i), SubmissionFiles(files | {m.file: m.source.encode()}))
        for i, m in enumerate(mutants)
    )
    tasks = {str(number): list(mutant.tasks) for number, mutant in enumerate(mutants)}
    with Graders(assignment, jobs, "if-available") as graders:
        for number, result in grade_all(graders, works, tasks=tasks, feedback=Feedback.NONE):
            if result.status != "graded":
                raise UserError(result.message)
            yield mutants[int(number)], all(task.status == "passed" for task in result.tasks)


def read_equivalents(assignment: Assignment) -> set[tuple[str, str]]:
    """The (function, changed line) of each mutant that is on record as still being right."""
    path = assignment.autograder / EQUIVALENTS
    try:
        groups = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
        return {
            (group["function"], line)
            for group in groups.get("equivalent", [])
            if group["reason"]
            for line in group["lines"]
        }
    except (tomllib.TOMLDecodeError, KeyError, TypeError) as error:
        raise UserError(
            f"{path}: each [[equivalent]] needs function, lines and reason: {error}"
        ) from None
