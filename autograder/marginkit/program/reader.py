"""From handed-in files to the program that a worker loads."""

import ast
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from marginkit.assignment.layout import Assignment
from marginkit.assignment.manifest import Task
from marginkit.intake.files import SubmissionFiles
from marginkit.program.choice import Definition, choose_definitions
from marginkit.program.modules import CodeFile, Modules
from marginkit.program.places import path_from
from marginkit.program.slicing import Slice
from marginkit.program.statements import Body, Extent, body_of
from marginkit.program.steps import Step
from marginkit.wording import counted

MAX_NOTES = 30
MAX_DATA_BYTES = 16 * 2**20
MAX_UNNAMED_FILES = 200
NOT_NEEDED = "that no task needs"


class Unreadable(Exception):
    """Nothing in the submission can be graded. The message says why."""


class Module(NamedTuple):
    text: str
    cells: list[tuple[int, int]]
    steps: list[Step]
    forwarded: list[str]  # task functions that are only stubs here, and written elsewhere
    file: str  # its path in the scratch folder, which has the layout of the tasks' folder


@dataclass(frozen=True)
class Program:
    import_names: dict[str, str]
    functions: dict[str, Definition]  # every task's function
    sources: Modules
    work: SubmissionFiles
    modules: dict[str, Module] = field(default_factory=dict)  # by path
    libraries: list[str] = field(default_factory=list)
    data_files: dict[str, bytes] = field(
        default_factory=dict
    )  # by their paths in the scratch folder
    notes: list[str] = field(default_factory=list)

    def reached_from(self, function: str) -> Slice:
        reached = Slice(self.sources, self.import_names, {})
        reached.follow([(self.functions[function].path, function)])
        return reached

    def names_used_by(self, function: str) -> set[str]:
        reached = self.reached_from(function)
        return reached.words | {name for _, name in reached.seen}

    def is_written(self, function: str) -> bool:
        return self.functions[function].body > Body.STUB


def read_program(
    work: SubmissionFiles,
    assignment: Assignment,
    tasks: Iterable[str] | None = None,
    prefer: str | None = None,
    extent: Extent = Extent.NEEDED,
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
    homes = _homes(functions)
    if not homes:
        raise Unreadable(_why_nothing_was_found(work, modules))

    import_names = modules.import_names(set(homes.values()))
    for task in manifest.tasks.values():
        # A renamed file still answers to its old name, which the other files import.
        import_names.setdefault(task.module, _likeliest_file(task, manifest.tasks.values(), homes))
    ids = manifest.tasks if tasks is None else {h for t in tasks for h in {t, *manifest.helpers(t)}}
    wanted = {manifest.tasks[id].function for id in ids}
    program = with_statements(Program(import_names, functions, modules, work), wanted, extent)
    for path in program.modules:
        own = [name for name, home in homes.items() if home == path]
        notes += _notes_on(modules.read[path], own)
    notes += [note for note in program.notes if tasks is None or NOT_NEEDED not in note]
    return replace(program, notes=_shortened([*work.notes, *modules.notes, *notes]))


def with_statements(program: Program, functions: Collection[str], extent: Extent) -> Program:
    """The program with the statements that `extent` runs for these functions."""
    modules, homes = program.sources, _homes(program.functions)
    needed = Slice(modules, program.import_names, homes)
    needed.follow((path, name) for name, path in homes.items() if name in functions)
    for path in modules.read.keys() & modules.provided:
        needed.kept[path] = set(range(len(modules.read[path].outline.statements)))
    optional = needed.widen(extent) if extent else {}

    root = min([homes[name] for name in functions if name in homes] or [""]).rpartition("/")[0]
    loaded, notes = {}, []
    for path, kept in sorted(needed.kept.items()):
        file = modules.read[path]
        steps = []
        for index in sorted(kept | optional.get(path, set())):
            step = file.step(index)._replace(is_optional=index not in kept)
            if extent >= Extent.IMPORTED and step.binds == ["*"]:
                step = step._replace(binds=[])  # so that it may replace the student's own names
            steps.append(step)
        stubs = [name for name, home in homes.items() if home != path and _is_stub(file, name)]
        loaded[path] = Module(
            file.source.text, file.source.cells, steps, stubs, path_from(root, path)
        )
        if not extent and (lines := needed.skipped_lines(path)):
            count = counted(len(lines), "top-level statement")
            notes.append(f"Skipped {count} {NOT_NEEDED}, from {file.source.place(lines[0])}.")
    notes += _in_another_case(program.work, needed.words)
    return replace(
        program,
        modules=loaded,
        libraries=sorted(needed.libraries),
        data_files=_data_files(program, needed.words, root, only_named=not extent),
        notes=notes,
    )


def _homes(functions: dict[str, Definition]) -> dict[str, str]:
    return {name: chosen.path for name, chosen in functions.items() if chosen.body}


def _notes_on(file: CodeFile, functions: list[str]) -> list[str]:
    place = file.source.place
    notes = file.source.notes + [
        f"Syntax error in {place(node.lineno)}: this return is outside its function. Indent it."
        for node in file.outline.statements
        if isinstance(node, ast.Return)
    ]
    return notes + [
        f"Passed over the unfinished {name} at {place(line)}, for the finished one."
        for name in functions
        for line in file.outline.passed_over(name)
    ]


def _is_stub(file: CodeFile, function: str) -> bool:
    node = file.outline.definition(function)
    return node is not None and body_of(node) <= Body.BROKEN


def _likeliest_file(task: Task, tasks: Iterable[Task], homes: dict[str, str]) -> str:
    paths = Counter(homes[t.function] for t in tasks if t.file == task.file and t.function in homes)
    return paths.most_common(1)[0][0] if paths else ""


def _data_files(program: Program, words: set[str], root: str, only_named: bool) -> dict[str, bytes]:
    """The files that the code names. Then, since a name can be computed, any others that fit."""
    named = {word.rpartition("/")[2] for word in words}
    handed_in = program.work.files
    names = [name for name in handed_in if name.rpartition("/")[2] in named]
    if not only_named:
        others = (
            handed_in.keys() - program.sources.files.keys() - {*names, *program.sources.provided}
        )
        names += sorted(others, key=lambda name: (len(handed_in[name]), name))[:MAX_UNNAMED_FILES]
    files: dict[str, bytes] = {}
    room = MAX_DATA_BYTES
    for name in names:
        if len(handed_in[name]) <= room:
            files.setdefault(path_from(root, name), handed_in[name])
            room -= len(handed_in[name])
    return files


def _in_another_case(work: SubmissionFiles, words: set[str]) -> list[str]:
    """Such code passes on a Mac or on Windows, so the student must be told before grading."""
    names = {name.rpartition("/")[2] for name in work.files}
    by_lower_case = {name.lower(): name for name in sorted(names) if "." in name}
    return [
        f"The code names {word}, and the file is {by_lower_case[word.lower()]}. Use the same case."
        for word in sorted({word.rpartition("/")[2] for word in words} - names)
        if word.lower() in by_lower_case
    ]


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
