"""From handed-in files to the program that a worker loads."""

import ast
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from marginkit.assignment.layout import Assignment
from marginkit.assignment.manifest import Task
from marginkit.intake.modules import Modules
from marginkit.intake.slicing import Slice
from marginkit.intake.statements import Body, Function, body_of
from marginkit.intake.steps import Step, compile_step
from marginkit.intake.work import Work

MAX_NOTES = 30
MAX_DATA_BYTES = 16 * 2**20


class Unreadable(Exception):
    """Nothing in the submission can be graded. The message says why."""


class Module(NamedTuple):
    text: str
    cells: list[tuple[int, int]]
    steps: list[Step]
    forwarded: list[str]  # task functions that are only stubs here, and written elsewhere


class Definition(NamedTuple):
    path: str
    body: Body
    parameters: list[str]


@dataclass(frozen=True)
class Program:
    modules: dict[str, Module]  # by path
    import_names: dict[str, str]
    functions: dict[str, Definition]  # every task's function
    libraries: list[str]
    data_files: dict[str, bytes]  # the student's own files that their code names
    notes: list[str]
    sources: Modules

    def names_used_by(self, function: str) -> set[str]:
        reached = Slice(self.sources, self.import_names, {})
        reached.follow([(self.functions[function].path, function)])
        return reached.words | {name for _, name in reached.seen}

    def is_written(self, function: str) -> bool:
        return self.functions[function].body > Body.STUB


def read_program(
    work: Work,
    assignment: Assignment,
    tasks: Iterable[str] | None = None,
    prefer: str | None = None,
) -> Program:
    """Find each task's function, and all that it needs.

    `tasks` limits the loading to those and their helpers. Real bodies in `prefer` beat all others.
    """
    if work.unreadable:
        raise Unreadable(work.unreadable)
    manifest = assignment.manifest
    provided = {name: (assignment.code / name).read_bytes() for name in manifest.code.provided}
    modules = Modules(work.files, manifest, provided)
    notes: list[str] = []
    holders = _holders(modules, {task.file for task in manifest.tasks.values()})
    functions = {
        task.function: _choose(task, modules, holders.get(task.function, []), prefer, notes)
        for task in manifest.tasks.values()
    }
    found = {name: chosen.path for name, chosen in functions.items() if chosen.body}
    if not found:
        raise Unreadable(_why_nothing_was_found(work, modules, provided))

    import_names = modules.import_names(set(found.values()))
    for task in manifest.tasks.values():
        # A renamed file still answers to its old name, which the other files import.
        import_names.setdefault(task.module, _likeliest_file(task, manifest.tasks.values(), found))
    needed = Slice(modules, import_names, found)
    ids = manifest.tasks if tasks is None else {h for t in tasks for h in {t, *manifest.helpers(t)}}
    wanted = {manifest.tasks[id].function for id in ids}
    needed.follow((path, name) for name, path in found.items() if name in wanted)
    for path in provided:
        if outline := modules.outline(path):
            needed.kept[path] = set(range(len(outline.statements)))

    loaded = {}
    for path, kept in needed.kept.items():
        source = modules.sources[path]
        stubs = [name for name in found if found[name] != path and _is_stub(modules, path, name)]
        steps = [compile_step(modules.statement(path, index), path) for index in sorted(kept)]
        loaded[path] = Module(source.text, source.cells, steps, stubs)
        notes += source.notes
        notes += [
            f"Passed over the unfinished {name} at {source.place(line)}, for the one above it."
            for name, home in found.items()
            if home == path and (outline := modules.outline(path))
            for line in outline.passed_over(name)
        ]
        if tasks is None and (lines := needed.skipped_lines(path)):
            count = f"{len(lines)} top-level statement{'s' * (len(lines) > 1)}"
            notes.append(f"Skipped {count} that no task needs, from {source.place(lines[0])}.")
    return Program(
        loaded,
        import_names,
        functions,
        sorted(needed.libraries),
        _named_files(work, needed.words, modules),
        _shortened(
            [*work.notes, *modules.notes, *_moves(manifest.tasks.values(), functions), *notes]
        ),
        modules,
    )


def _holders(modules: Modules, expected: set[str]) -> dict[str, list[str]]:
    """The files that mention each function. Only those are worth parsing."""
    mention = re.compile("|".join(sorted(modules.functions, key=len, reverse=True)).encode())
    holders: dict[str, list[str]] = {}
    for path in sorted(modules.files, key=lambda path: PurePosixPath(path).name not in expected):
        # Without its zero bytes, UTF-16 can be searched too.
        for name in set(mention.findall(modules.files[path].replace(b"\0", b""))):
            holders.setdefault(name.decode(), []).append(path)
    return holders


def _choose(
    task: Task, modules: Modules, paths: list[str], prefer: str | None, notes: list[str]
) -> Definition:
    candidates = []
    for path in paths:
        outline = modules.outline(path)
        if not outline or not (node := outline.definition(task.function)):
            continue
        if isinstance(node, ast.Import | ast.ImportFrom):
            # Elsewhere an import only uses the function. In its own file it can supply it.
            is_renaming = node.names[0].asname not in (None, node.names[0].name)
            if not is_renaming and PurePosixPath(path).name != task.file:
                continue
        elif not isinstance(node, Function) and _is_a_result(node, task.function):
            continue
        candidates.append(Definition(path, body_of(node), outline.parameters(task.function)))

    def rank(candidate: Definition) -> tuple[int, ...]:
        name = PurePosixPath(candidate.path).name.lower()
        # A browser or a course site numbers later copies: stumps-1.py, stumps (2).py.
        copy = re.search(r"(?:-|\()(\d{1,4})\)?\.", name)
        return (
            candidate.body,
            candidate.path == prefer,
            name == task.file,
            task.module in name,
            -candidate.path.count("/"),
            int(copy[1]) if copy else 0,
        )

    chosen = max(candidates, key=rank, default=Definition("", Body.ABSENT, []))
    rivals = [c.path for c in candidates if c is not chosen and c.body in (Body.REAL, Body.BROKEN)]
    if rivals:
        notes.append(f"Used {task.function} from {chosen.path}, not from {', '.join(rivals[:3])}.")
    return chosen


def _is_a_result(node: ast.stmt, function: str) -> bool:
    """True of the scratch line `posterior = boosting.posterior(scores)`."""
    match node:
        case ast.Assign(value=ast.Call(func=ast.Name(called) | ast.Attribute(attr=called))):
            return called == function
    return isinstance(node, ast.For | ast.While)


def _is_stub(modules: Modules, path: str, function: str) -> bool:
    outline = modules.outline(path)
    node = outline.definition(function) if outline else None
    return node is not None and body_of(node) <= Body.BROKEN


def _likeliest_file(task: Task, tasks: Iterable[Task], found: dict[str, str]) -> str:
    homes = Counter(found[t.function] for t in tasks if t.file == task.file and t.function in found)
    return homes.most_common(1)[0][0] if homes else ""


def _moves(tasks: Iterable[Task], functions: dict[str, Definition]) -> list[str]:
    moved: dict[str, list[str]] = {}
    for task in tasks:
        path, body, _ = functions[task.function]
        if body > Body.STUB and PurePosixPath(path).name != task.file:
            moved.setdefault(path, []).append(task.function)
    return [f"Found in {path}: {', '.join(names)}." for path, names in moved.items()]


def _named_files(work: Work, words: set[str], modules: Modules) -> dict[str, bytes]:
    named = {PurePosixPath(word).name for word in words}
    root = PurePosixPath(min(modules.sources, key=lambda path: path not in work.files)).parent
    files, room = {}, MAX_DATA_BYTES
    for name, content in work.files.items():
        path = PurePosixPath(name)
        if path.name in named and name not in modules.files and len(content) <= room:
            files[str(path.relative_to(root)) if path.is_relative_to(root) else path.name] = content
            room -= len(content)
    return files


def _why_nothing_was_found(work: Work, modules: Modules, provided: Iterable[str]) -> str:
    own = [path for path in modules.files if path not in provided][:MAX_NOTES]
    for path in own:
        modules.outline(path)
    if modules.notes:
        return " ".join(_shortened(modules.notes))
    if own and not any(modules.files[path].strip() for path in own):
        return f"{', '.join(own)} {'is' if len(own) == 1 else 'are'} empty."
    if own:
        return f"None of the assignment's functions is defined in {', '.join(own)}."
    return f"There is no Python file or notebook among: {', '.join(list(work.files)[:10])}."


def _shortened(notes: list[str]) -> list[str]:
    rest = len(notes) - MAX_NOTES
    return [note[:500] for note in notes[:MAX_NOTES]] + [f"And {rest} more."] * (rest > 0)
