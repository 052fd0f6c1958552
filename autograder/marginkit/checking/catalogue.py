"""The known mistakes and the alternatives, each made into a submission that can be graded."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from marginkit.assignment.layout import Assignment
from marginkit.errors import UserError
from marginkit.intake.work import Work

Kind = Literal["mistake", "alternative"]


@dataclass(frozen=True)
class Variant:
    """One way of writing one task's function. Several may share the id of one mistake."""

    task: str
    id: str
    name: str
    hint: str
    source: str  # of its whole file


def solution_files(assignment: Assignment) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted(assignment.solutions.glob("*.py"))}


def as_work(variants: Iterable[Variant], assignment: Assignment) -> Work:
    """The solutions, with these functions replaced.

    A replacement comes last in its file, so that it can import the right function and wrap it.
    """
    files = solution_files(assignment)
    for variant in variants:
        task = assignment.manifest.tasks[variant.task]
        module = f"variant_of_{task.function}"
        files[task.file] += (
            f"\n\nimport {module}\n{task.function} = {module}.{variant.name}\n".encode()
        )
        files[f"{module}.py"] = variant.source.encode()
    return Work(files)


def read_catalogue(assignment: Assignment, kind: Kind) -> list[Variant]:
    paths = sorted((assignment.autograder / f"{kind}s").glob("*.py"))
    return [variant for path in paths for variant in _read_file(path, kind)]


def _read_file(path: Path, kind: Kind) -> list[Variant]:
    text = path.read_text(encoding="utf-8")
    try:
        tree = ast.parse(text)
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}") from None
    lines = text.split("\n")
    labelled = []
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        for label in function.decorator_list:
            if isinstance(label, ast.Call) and getattr(label.func, "id", None) == kind:
                labelled.append((function, label))
                # A worker cannot import the engine, so the labels are left out of its copy.
                for number in range(label.lineno - 1, label.end_lineno or label.lineno):
                    lines[number] = ""
    source = "\n".join(lines)
    variants, hints = [], dict[str, str]()
    for function, label in labelled:
        ids = [ast.literal_eval(keyword.value) for keyword in label.keywords]
        id = ids[0] if ids else function.name.replace("_", "-")
        hint = hints.setdefault(id, " ".join((ast.get_docstring(function) or "").split()))
        if kind == "mistake" and not hint:
            raise UserError(f"{path}, line {function.lineno}: give {id} a docstring, as its hint.")
        tasks = [str(ast.literal_eval(argument)) for argument in label.args]
        variants += [Variant(task, id, function.name, hint, source) for task in tasks]
    return variants
