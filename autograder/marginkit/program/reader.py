"""From handed-in files to the program that a worker loads."""

import ast
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from marginkit.assignment.layout import Assignment
from marginkit.assignment.manifest import Task
from marginkit.intake.files import SubmissionFiles
from marginkit.program.choice import Definition, choose_definitions
from marginkit.program.modules import CodeFile, Modules
from marginkit.program.slicing import Slice
from marginkit.program.statements import Body, body_of
from marginkit.program.steps import Step
from marginkit.wording import counted

MAX_NOTES = 30
MAX_DATA_BYTES = 16 * 2**20


class Unreadable(Exception):
    """Nothing in the submission can be graded. The message says why."""


class Module(NamedTuple):
    text: str
    cells: list[tuple[int, int]]
    steps: list[Step]
    forwarded: list[str]  # task functions that are only stubs here, and written elsewhere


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
    work: SubmissionFiles,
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
    functions, notes = choose_definitions(manifest.tasks.values(), modules, prefer)
    homes = {name: chosen.path for name, chosen in functions.items() if chosen.body}
    if not homes:
        raise Unreadable(_why_nothing_was_found(work, modules))

    import_names = modules.import_names(set(homes.values()))
    for task in manifest.tasks.values():
        # A renamed file still answers to its old name, which the other files import.
        import_names.setdefault(task.module, _likeliest_file(task, manifest.tasks.values(), homes))
    needed = Slice(modules, import_names, homes)
    ids = manifest.tasks if tasks is None else {h for t in tasks for h in {t, *manifest.helpers(t)}}
    wanted = {manifest.tasks[id].function for id in ids}
    needed.follow((path, name) for name, path in homes.items() if name in wanted)
    for path in modules.read.keys() & provided:
        needed.kept[path] = set(range(len(modules.read[path].outline.statements)))

    loaded = {}
    for path, kept in sorted(needed.kept.items()):
        file = modules.read[path]
        stubs = [name for name, home in homes.items() if home != path and _is_stub(file, name)]
        steps = [file.step(index) for index in sorted(kept)]
        loaded[path] = Module(file.source.text, file.source.cells, steps, stubs)
        own = [name for name, home in homes.items() if home == path]
        notes += _notes_on(file, own, needed.skipped_lines(path) if tasks is None else [])
    return Program(
        loaded,
        import_names,
        functions,
        sorted(needed.libraries),
        _named_files(work, needed.words, modules, min(homes.values())),
        _shortened([*work.notes, *modules.notes, *notes]),
        modules,
    )


def _notes_on(file: CodeFile, functions: list[str], skipped_lines: list[int]) -> list[str]:
    place = file.source.place
    notes = file.source.notes + [
        f"Syntax error in {place(node.lineno)}: this return is outside its function. Indent it."
        for node in file.outline.statements
        if isinstance(node, ast.Return)
    ]
    notes += [
        f"Passed over the unfinished {name} at {place(line)}, for the finished one."
        for name in functions
        for line in file.outline.passed_over(name)
    ]
    if skipped_lines:
        count = counted(len(skipped_lines), "top-level statement")
        notes.append(f"Skipped {count} that no task needs, from {place(skipped_lines[0])}.")
    return notes


def _is_stub(file: CodeFile, function: str) -> bool:
    node = file.outline.definition(function)
    return node is not None and body_of(node) <= Body.BROKEN


def _likeliest_file(task: Task, tasks: Iterable[Task], homes: dict[str, str]) -> str:
    paths = Counter(homes[t.function] for t in tasks if t.file == task.file and t.function in homes)
    return paths.most_common(1)[0][0] if paths else ""


def _named_files(
    work: SubmissionFiles, words: set[str], modules: Modules, home: str
) -> dict[str, bytes]:
    """The data files that the code names, by their paths from the folder of `home`."""
    named = {word.rpartition("/")[2] for word in words}
    root = PurePosixPath(home).parent
    files, room = {}, MAX_DATA_BYTES
    for name, content in work.files.items():
        path = PurePosixPath(name)
        if path.name in named and name not in modules.files and len(content) <= room:
            files[str(path.relative_to(root)) if path.is_relative_to(root) else path.name] = content
            room -= len(content)
    return files


def _why_nothing_was_found(work: SubmissionFiles, modules: Modules) -> str:
    own = [path for path in modules.files if path not in modules.provided][:MAX_NOTES]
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
    shown = [note[:500] for note in notes[:MAX_NOTES]]
    if rest > 0:
        shown.append(f"And {rest} more.")
    return shown
