"""Separate sample solutions, and the ways in which a copy is disguised."""

import ast
import json
from pathlib import Path

from marginkit.assignment.layout import open_assignment

ROOT = Path(__file__).resolve().parents[1]
TASKS = {task.function: id for id, task in open_assignment(ROOT).manifest.tasks.items()}
SEPARATE = {
    path.name.partition(".")[0]: path.read_text(encoding="utf-8")
    for path in sorted((ROOT / "tests/similarity/sample_solutions").iterdir())
}


def renamed(code):
    """New names for the variables, the helpers and NumPy, and no comments or docstrings."""
    tree = ast.parse(code)
    own = {"np"}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            own.add(node.id)
        elif isinstance(node, ast.FunctionDef):
            own.update([node.name], [parameter.arg for parameter in node.args.args])
            if ast.get_docstring(node) and node.body[1:]:
                del node.body[0]
    names = {name: f"name_{number}" for number, name in enumerate(sorted(own - TASKS.keys()))}
    fields = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name", ast.alias: "asname"}
    for node in ast.walk(tree):
        if (field := fields.get(type(node))) and getattr(node, field) in names:
            setattr(node, field, names[getattr(node, field)])
    return ast.unparse(tree)


def reordered(code, chance):
    body = ast.parse(code).body
    functions = [node for node in body if isinstance(node, ast.FunctionDef)]
    chance.shuffle(functions)
    rest = [node for node in body if not isinstance(node, ast.FunctionDef)]
    return "\n\n".join(map(ast.unparse, rest + functions))


def partly_copied(own, original, parts):
    """The student's own script, with the tasks of some parts replaced by the original's."""

    def is_copied(node):
        return TASKS[node.name].partition(".")[0] in parts

    def kept(code, copied):
        for node in ast.parse(code).body:
            if getattr(node, "name", "") not in TASKS or is_copied(node) == copied:
                yield ast.unparse(node)

    return "\n\n".join([*kept(own, False), *kept(renamed(original), True)])


def in_a_notebook(code):
    sources = ["%matplotlib inline", *map(ast.unparse, ast.parse(code).body)]
    cells = [{"cell_type": "code", "source": source, "metadata": {}} for source in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
