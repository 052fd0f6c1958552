"""Why a right function can fail in plain Python too. Nothing here is repaired: it is only named."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from marginkit.program.reader import Program
from marginkit.program.slicing import Slice
from marginkit.program.statements import Definitions
from marginkit.program.steps import Step, compile_step


class Cause(NamedTuple):
    text: str
    name: str = ""  # the one that is defined or set again


class Suspect(NamedTuple):
    cause: Cause
    without: Program  # if the task passes in this, the cause is the true one


def absent_thing(program: Program, function: str, errors: str) -> Cause | None:
    """Where a name or a file is, if `errors` say that Python did not find it."""
    for name in re.findall(r"name '(\w+)' is not defined", errors):
        defines = re.compile(rf"(?m)^ *(?:(?:def|class) {name}\b|{name} *=|.*import .*\b{name}$)")
        for path in program.reached_from(function).kept:
            for cell in program.sources.read[path].source.prose:
                if defines.search(cell.source):
                    return Cause(
                        f"{name} is defined in {path}, cell {cell.number}, which is a {cell.kind} "
                        "cell, so Python never runs it. Make it a code cell."
                    )
    asked = re.findall(r"(?:directory: |No module named )'(.+?)'|(\S+) not found", errors)
    for wanted in ("".join(groups) for groups in asked):
        name = wanted.rpartition("/")[2]
        for path in program.work.files:
            spellings = (base := path.rpartition("/")[2], base.removesuffix(".py"))
            if name not in spellings and name.lower() in map(str.lower, spellings):
                return Cause(
                    f"The code asks for {name}, and the file is called {path}. "
                    "On Linux, where work is graded, upper and lower case differ."
                )
    return None


def suspects(program: Program, function: str) -> Iterator[Suspect]:
    """The statements that replace something which the function uses."""
    reached = program.reached_from(function)
    # The function's own name first, since only the first few suspects are tried.
    for path, name in sorted(reached.seen, key=lambda seen: (seen[1] != function, seen)):
        if path not in program.modules or path in program.sources.provided:
            continue
        if name == "*":
            yield from _star_imports(program, path, reached)
        else:
            yield from _later_values(program, path, name)


def _later_values(program: Program, path: str, name: str) -> Iterator[Suspect]:
    file, steps = program.sources.read[path], program.modules[path].steps
    setters = [step for step in steps if name in step.binds]
    if len(setters) < 2 or all(step.is_import for step in setters):
        return
    is_definition = isinstance(file.outline.definition(name), Definitions)
    if name in program.functions and not is_definition:
        return  # `f = helpers.f` says outright which function is meant
    verb = f"defines {name} again" if is_definition else f"changes {name}"
    for kept in sorted({1, len(setters) - 1}, reverse=True):
        earlier, later = (file.source.place(setters[n].line) for n in (kept - 1, -1))
        cause = f"{later} {verb}, and Python uses that in place of the one at {earlier}."
        yield Suspect(
            Cause(cause, name), _with(program, path, [s for s in steps if s not in setters[kept:]])
        )


def _star_imports(program: Program, path: str, reached: Slice) -> Iterator[Suspect]:
    file, steps = program.sources.read[path], program.modules[path].steps
    used = sorted(name for at, name in reached.seen if at == path and hasattr(builtins, name))
    for index in reversed(file.outline.stars):
        node = file.outline.statements[index]
        if not isinstance(node, ast.ImportFrom):
            continue
        opening = f'"{ast.unparse(node)}" at {file.source.place(node.lineno)} replaces'
        # The grader imports nothing on a student's word. pylab passes NumPy's names on.
        library = sys.modules.get("numpy" if node.module == "pylab" else node.module or "")
        if hidden := [name for name in used if hasattr(library, name) and name[0] != "_"]:
            names = ", ".join(hidden)
            restore = compile_step(ast.parse(f"from builtins import {names}").body[0], path)
            cause = f"{opening} Python's own {names}. Import only the names that you need."
            yield Suspect(Cause(cause), _with(program, path, [*steps, restore]))
        others = [step for step in steps if step.line != node.lineno]
        cause = f"{opening} a name that your code uses. Import only the names that you need."
        yield Suspect(Cause(cause), _with(program, path, others))


def _with(program: Program, path: str, steps: list[Step]) -> Program:
    module = program.modules[path]._replace(steps=steps)
    return replace(program, modules=program.modules | {path: module})
