"""The students' .py files, made from solutions/ by the manifest alone.

A template starts empty. It gains each task, as a stub or (if given) in full, and then only the
definitions and imports that those need. Nothing else of the reference is handed out.
"""

import ast
import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field

from marginkit.assignment.layout import Assignment
from marginkit.assignment.manifest import Manifest, Task
from marginkit.authoring.solution_files import Import, SolutionFile, imports_in
from marginkit.errors import UserError
from marginkit.program.names import needs

LINE_LENGTH = 100


def template_files(assignment: Assignment) -> dict[str, str]:
    """The text of each .py file that students receive, by its name."""
    return _Templates(assignment).render()


def worth(points: float, mode: str) -> str:
    """What a task or a question counts for, in words."""
    if mode == "given":
        return "given"
    return f"{points:g} {'bonus ' if mode == 'bonus' else ''}point{'' if points == 1 else 's'}"


def callable_helpers(manifest: Manifest, task: Task) -> list[Task]:
    return [manifest.tasks[id] for id in task.may_call if manifest.tasks[id].mode != "omitted"]


@dataclass
class _Template:
    imports: set[Import] = field(default_factory=set)
    statements: dict[ast.stmt, str] = field(default_factory=dict)


class _Templates:
    def __init__(self, assignment: Assignment) -> None:
        self.folder = assignment.solutions
        self.manifest = assignment.manifest
        self.sources = {path.stem: SolutionFile(path) for path in sorted(self.folder.glob("*.py"))}
        self.provided = {name.removesuffix(".py") for name in self.manifest.code.provided}
        self.task_ids = {(t.module, t.function): id for id, t in self.manifest.tasks.items()}
        self.templates: dict[str, _Template] = defaultdict(_Template)

    def render(self) -> dict[str, str]:
        files = {}
        for name in self.manifest.code.provided:
            if not name.endswith(".py") or name.removesuffix(".py") not in self.sources:
                raise UserError(f"code.provided: {self.folder} has no Python file {name}")
            files[name] = self.sources[name.removesuffix(".py")].text
        tasks = {id: task for id, task in self.manifest.tasks.items() if task.mode != "omitted"}
        for id, task in tasks.items():
            self._add_task(id, task)
        for task in self.manifest.scored_tasks.values():
            self._add_useful_imports(task)
        return files | {f"{module}.py": self._text(module) for module in self.templates}

    def _add_task(self, id: str, task: Task) -> None:
        if task.module not in self.sources:
            raise UserError(f'tasks."{id}".file: {self.folder} has no {task.file}')
        if task.module in self.provided:
            raise UserError(
                f'tasks."{id}".file: {task.file} is in code.provided, which is handed out whole. '
                "Move the task to another file."
            )
        source = self.sources[task.module]
        if any(isinstance(s, ast.ClassDef) and s.name == task.function for s in source.tree.body):
            raise UserError(
                f'tasks."{id}".function: {task.function} is a class, and tasks are functions. '
                "Set a function that uses it, or one for each of its methods."
            )
        if (function := source.functions.get(task.function)) is None:
            raise UserError(
                f'tasks."{id}".function: {self.folder / task.file} defines no {task.function}. '
                f"It defines: {', '.join(source.functions) or 'no functions'}."
            )
        if task.mode == "given":
            subject = "This function" if id in self.manifest.borrowed_tasks else f"Task {id}"
            lines = [f"# {subject} is given: read it, and use it.", source.whole(function)]
        else:
            heading = f"# Task {id} ({worth(task.points, task.mode)})"
            body = [
                source.docstring(function),
                f'raise NotImplementedError("Task {id}: write this function")',
            ]
            lines = [
                f"{heading}. Check it with: python -m marginkit check {id}",
                source.signature(function),
                *(f"    {line}" for line in body if line),
            ]
        self._add(task.module, function, "\n".join(lines), id)

    def _add(self, module: str, statement: ast.stmt, text: str, task_id: str) -> None:
        """Put this text in the statement's place, along with whatever it needs."""
        self.templates[module].statements[statement] = text
        tree = ast.parse(text)
        found = needs(tree, with_annotations=True)
        used = found.names
        for name in sorted(used):
            self._need(module, name, task_id)
        at_top = [i for i in self.sources[module].imports if i.bound_name in used]
        for imported in at_top + imports_in(found.imports):
            for name in [imported.name] if imported.name else _attributes(tree, imported):
                self._need(imported.module, name, task_id)

    def _need(self, module: str, name: str, task_id: str) -> None:
        if module not in self.sources or module in self.provided:
            return
        if other := self.task_ids.get((module, name)):
            if self.manifest.tasks[other].mode == "omitted":
                raise UserError(
                    f'tasks."{other}".mode: it cannot be "omitted", because what is handed out for '
                    f'task {task_id} calls {name}. Make it "given" or "graded".'
                )
            return  # it is there in its own right, and a stub must stay a stub
        source, template = self.sources[module], self.templates[module]
        for imported in source.imports:
            if imported.name == "*" and self.manifest.tasks[task_id].mode == "given":
                raise UserError(
                    f'tasks."{task_id}".mode: `from {imported.module} import *` in {module}.py '
                    'hides what a "given" task needs. Import the names themselves.'
                )
            if imported.bound_name == name and imported not in template.imports:
                template.imports.add(imported)
                self._need(imported.module, imported.name or "", task_id)
        for statement, names in source.definitions.items():
            if name in names and statement not in template.statements:
                self._add(module, statement, source.whole(statement), task_id)

    def _add_useful_imports(self, task: Task) -> None:
        """Whole libraries, the provided files, what the docstring names, and the task's helpers."""
        source, template = self.sources[task.module], self.templates[task.module]
        named = re.findall(r"\w+", source.docstring(source.functions[task.function]))
        for imported in source.imports:
            if imported.module in self.sources:
                useful = imported.module in self.provided
            elif imported.name is None and "." not in imported.module:
                useful = imported.module not in self.manifest.code.forbidden
            else:
                useful = imported.bound_name in named
            if useful:
                template.imports.add(imported)
        for helper in callable_helpers(self.manifest, task):
            if not self._reaches(helper.module, task.module):  # else the imports would be circular
                template.imports.add(Import(helper.module, helper.function))

    def _reaches(self, start: str, goal: str) -> bool:
        reached = [start]
        for module in reached:
            if module in self.templates:
                reached += {i.module for i in self.templates[module].imports} - set(reached)
        return goal in reached

    def _text(self, module: str) -> str:
        source, template = self.sources[module], self.templates[module]
        imports = template.imports | {i for i in source.imports if i.module == "__future__"}
        sections: list[list[Import]] = [[], [], [], []]
        future, standard, libraries, own = sections
        for i in imports:
            if i.module == "__future__":
                future.append(i)
            elif i.module in self.sources:
                own.append(i)
            elif i.module.partition(".")[0] in sys.stdlib_module_names:
                standard.append(i)
            else:
                libraries.append(i)
        head = "\n\n".join(filter(None, [source.docstring(source.tree), *map(_lines, sections)]))
        body = [template.statements[s] for s in source.tree.body if s in template.statements]
        return "\n\n\n".join(filter(None, [head, *body])) + "\n"


def _attributes(tree: ast.AST, imported: Import) -> list[str]:
    """The names that the code takes from a module that it imported whole."""
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute))
    return [node.attr for node in nodes if ast.unparse(node.value) == imported.bound_name]


def _lines(imports: list[Import]) -> str:
    """Import statements in isort's order, so that students start from files that lint clean."""
    plain, names = [], defaultdict(list)
    for i in sorted(imports, key=lambda i: (i.module.lower(), i.bound_name)):
        renamed = f" as {i.alias}" if i.alias else ""
        if i.name is None:
            plain.append(f"import {i.module}{renamed}")
        else:
            names[i.module].append(i.name + renamed)
    for module, taken in names.items():
        taken.sort(key=lambda name: (not name.isupper(), not name[0].isupper(), name.lower()))
        line = f"from {module} import {', '.join(taken)}"
        wrapped = "\n".join([f"from {module} import (", *(f"    {name}," for name in taken), ")"])
        plain.append(line if len(line) <= LINE_LENGTH else wrapped)
    return "\n".join(plain)
