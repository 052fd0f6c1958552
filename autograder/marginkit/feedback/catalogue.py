"""The known mistakes and the alternatives, each made into a submission that can be graded."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from marginkit.assignment.inputs import solution_files
from marginkit.assignment.layout import Assignment
from marginkit.errors import UserError
from marginkit.intake.files import SubmissionFiles

Kind = Literal["mistake", "nonsense", "alternative"]
FOLDERS = {"mistake": "mistakes", "nonsense": "mistakes", "alternative": "alternatives"}


@dataclass(frozen=True)
class Variant:
    """One way of writing one task's function. Several may share the id of one mistake."""

    task: str
    id: str
    name: str
    hint: str
    source: str  # of its whole file
    is_slip: bool = False  # it is wrong only in a special case


def as_work(variants: Iterable[Variant], assignment: Assignment) -> SubmissionFiles:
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
    return SubmissionFiles(files)


def read_catalogue(assignment: Assignment, kind: Kind) -> list[Variant]:
    paths = sorted((assignment.autograder / FOLDERS[kind]).glob("*.py"))
    return [variant for path in paths for variant in _read_file(path, kind)]


def _read_file(path: Path, kind: Kind) -> list[Variant]:
    text = path.read_text(encoding="utf-8")
    try:
        labelled = _labelled_functions(ast.parse(text), kind)
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}") from None
    # A worker cannot import the engine, so the labels are left out of its copy.
    lines = text.split("\n")
    for _, _, label in labelled:
        for number in range(label.lineno - 1, label.end_lineno or label.lineno):
            lines[number] = ""
    source = "\n".join(lines)

    variants, hints = [], dict[str, str]()
    for found, function, label in labelled:
        if found != kind:
            continue
        try:
            tasks = [str(ast.literal_eval(argument)) for argument in label.args]
            options = {keyword.arg: ast.literal_eval(keyword.value) for keyword in label.keywords}
        except ValueError:
            raise UserError(
                f"{path}, line {label.lineno}: a label is read, not run, so write out its values."
            ) from None
        id = options.pop("id", None) or function.name.replace("_", "-")
        is_slip = kind == "mistake" and bool(options.pop("slip", False))
        if options:
            raise UserError(f"{path}, line {label.lineno}: @{kind} takes no {next(iter(options))}.")
        hint = hints.setdefault(id, " ".join((ast.get_docstring(function) or "").split()))
        if kind == "mistake" and not hint:
            raise UserError(f"{path}, line {function.lineno}: give {id} a docstring, as its hint.")
        variants += [Variant(task, id, function.name, hint, source, is_slip) for task in tasks]
    return variants


def _labelled_functions(
    tree: ast.Module, kind: Kind
) -> list[tuple[str, ast.FunctionDef, ast.Call]]:
    """Finds `@mistake(...)`, `@api.mistake(...)` and imported aliases. No label is passed over."""
    renamed = {node.asname: node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
    labelled = []
    for node in ast.walk(tree):
        for label in getattr(node, "decorator_list", []):
            name = ast.unparse(label.func if isinstance(label, ast.Call) else label)
            name = renamed.get(name, name).rpartition(".")[2]
            if name not in FOLDERS:
                continue
            if FOLDERS[name] != FOLDERS[kind]:
                problem = f"@{name} belongs in the folder {FOLDERS[name]}"
            elif not isinstance(label, ast.Call) or not label.args:
                problem = f'name its task, as in @{name}("1.1")'
            elif not isinstance(node, ast.FunctionDef) or node not in tree.body:
                problem = f"@{name} must label a function at the top level of its file"
            else:
                labelled.append((name, node, label))
                continue
            raise SyntaxError(problem, (None, label.lineno, None, None))
    return labelled
