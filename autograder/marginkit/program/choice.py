"""Choosing, among a submission's files, the one to take each task's function from."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import NamedTuple

from marginkit.assignment.manifest import Task
from marginkit.program.modules import SEARCH_SHARE, Modules
from marginkit.program.names import Function, Import
from marginkit.program.statements import Body, body_of, is_a_result

_STALE = {"old", "backup", "backups", "bak", "copy", "draft", "archive", "previous"}
_FRESH = {"final", "new", "latest", "fixed"}
# A browser, a course site or the student numbers later copies: stumps-1.py, stumps (2).py, v3/.
_COPY_NUMBER = re.compile(r"(?:[-(]|(?<![a-z])v)(\d{1,4})\)?[./]")


class Definition(NamedTuple):
    path: str
    body: Body
    parameters: list[str]
    rivals: tuple[str, ...] = ()  # other files that hold a different, finished definition
    is_expected: bool = False  # it is where the handout put it, or in the running notebook


def choose_definitions(
    tasks: Collection[Task], modules: Modules, prefer: str | None
) -> tuple[dict[str, Definition], list[str]]:
    """Every task's definition by its function, and notes on where they were found."""
    mentions = _mentions(tasks, modules)
    chosen: dict[str, Definition] = {}
    remarks: dict[tuple[str, str], list[str]] = defaultdict(list)
    depth = min((path.count("/") for path in mentions), default=0)
    for task in tasks:
        nodes = {
            path: node
            for path, functions in mentions.items()
            if task.function in functions and (node := _candidate(task, modules, path))
        }
        if not nodes:
            chosen[task.function] = Definition("", Body.ABSENT, [])
            continue
        at_top = [p for p in nodes if p.count("/") == depth and PurePosixPath(p).name == task.file]
        expected = [prefer, at_top[0] if len(at_top) == 1 else None]
        ranks = {path: _rank(task, path, node, expected) for path, node in nodes.items()}
        path, *others = sorted(ranks, key=ranks.__getitem__, reverse=True)
        body = body_of(nodes[path])
        rivals = [other for other in others if _competes(nodes[other], nodes[path])]
        parameters = modules.read[path].outline.parameters(task.function)
        chosen[task.function] = Definition(path, body, parameters, tuple(rivals), path in expected)
        is_elsewhere = PurePosixPath(path).name != task.file or (others and path not in expected)
        if rivals or (body > Body.STUB and is_elsewhere):
            remarks[path, ", ".join(rivals[:3])].append(task.function)
    return chosen, [
        f"Used {path}, not {rivals}, for {', '.join(functions)}."
        if rivals
        else f"Found in {path}: {', '.join(functions)}."
        for (path, rivals), functions in remarks.items()
    ]


def _mentions(tasks: Collection[Task], modules: Modules) -> dict[str, set[str]]:
    """Read the files that mention a task's function, the likeliest first in case of a limit."""
    expected = {task.file for task in tasks}

    def order(path: str) -> tuple[bool, int]:
        return PurePosixPath(path).name not in expected, len(modules.files[path])

    mentions = {}
    for path in sorted(modules.files, key=order):
        content = modules.files[path].replace(b"\0", b"")  # so that UTF-16 can be searched too
        functions = {name for name in modules.functions if name.encode() in content}
        if functions and modules.outline(path, SEARCH_SHARE):
            mentions[path] = functions
    return dict(sorted(mentions.items()))


def _candidate(task: Task, modules: Modules, path: str) -> ast.stmt | None:
    node = modules.read[path].outline.definition(task.function)
    if isinstance(node, Import):
        # Elsewhere an import only uses the function. In its own file it can supply it.
        is_renaming = node.names[0].asname not in (None, node.names[0].name)
        return node if is_renaming or PurePosixPath(path).name == task.file else None
    return None if node is None or is_a_result(node, task.function) else node


def _competes(other: ast.stmt, chosen: ast.stmt) -> bool:
    return body_of(other) in (Body.REAL, Body.BROKEN) and ast.dump(other) != ast.dump(chosen)


def _rank(task: Task, path: str, node: ast.stmt, expected: list[str | None]) -> tuple[int, ...]:
    """The expected places win, even with a syntax error. The rest only orders what competes."""
    is_attempted = body_of(node) in (Body.REAL, Body.BROKEN)
    name = path.lower().rpartition("/")[2]
    words = set(re.findall("[a-z]+", path.lower()))
    return (
        *(is_attempted and path == place for place in expected),
        body_of(node),
        name == task.file,
        isinstance(node, Function),  # elsewhere, `adaboost = ...` is likelier a scratch variable
        -len(words & _STALE),
        task.module in name,
        -path.count("/"),
        len(words & _FRESH),
        max(map(int, _COPY_NUMBER.findall(path.lower())), default=0),
    )
