"""Running the chosen sections, and writing report.html and report.json."""

import functools
import importlib
import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from data import Dataset, load
from marginkit.assignment.layout import Assignment
from marginkit.assignment.manifest import DataSet, Manifest
from marginkit.errors import UserError
from reports.context import Context
from reports.facade import Gap, TaskFunctions
from reports.page import Section, draw_panels, render
from reports.threads import thread_pool

# The functions that each section is about. Its module in sections/ has a TITLE, run(context) and
# show(result, context), and is imported only when it is used: a homework hands out just its own.
SECTIONS = {
    "comparison": ("train_svm", "adaboost"),
    "kernel": ("train_svm",),
    "selection": ("cv_grid",),
    "adaboost": ("adaboost",),
    "committee": ("fit_med",),
}


def write_report(
    assignment: Assignment,
    functions: object,
    output: Path,
    *,
    sections: Sequence[str] = (),
    data: DataSet | None = None,
    seed: int = 0,
    conclusions: bool,
    reference: bool = False,
    author: str = "",
    announce: Callable[[str], object] = lambda line: None,
) -> Path:
    """Write the report on `functions` into the folder `output`, and return the page's path.

    `data` stands in for every data set, with paths from the working folder. `reference` says that
    the functions are the staff's own, and so are quick. They are called from several threads.
    """
    manifest = assignment.manifest
    tasks = {id: task for id, task in manifest.tasks.items() if task.mode != "omitted"}
    names = _chosen(sections, manifest)
    code = TaskFunctions(functions, manifest.tasks if reference else tasks)
    used: dict[DataSet | None, Dataset] = {}

    def source(name: str) -> Dataset:
        if (spec := data or manifest.data.get(name)) is None:
            raise Gap("unsuitable", f"The assignment has no [data.{name}] table.")
        if spec not in used:
            used[spec] = load(Path() if data else assignment.root, spec)
        return used[spec]

    if data:
        for note in source("").notes:
            announce(note)
    new_context = functools.partial(Context, code, source, seed, data is not None, reference)
    finished: list[Section] = []
    drawings = []

    def make(name: str) -> Section:
        return _section(name, new_context(), conclusions)

    with ThreadPoolExecutor(1) as drawer, thread_pool(2) as pool:
        # Those that wait longest on LIBSVM come last, so that the others are drawn meanwhile.
        order = reversed(names)
        # A submission runs in other processes, so a second section can use the idle cores.
        for section in map(make, order) if reference else pool.map(make, order):
            finished.insert(0, section)
            drawings.append(drawer.submit(draw_panels, section.blocks))
            gaps = "".join(f"\n  {gap}" for gap in section.gaps)
            announce(f"{section.name}: {section.status}{gaps}")
    data_sets = [
        used[spec] for spec in dict.fromkeys([data, *manifest.data.values()]) if spec in used
    ]
    pictures = {key: png for drawing in drawings for key, png in drawing.result().items()}
    if all(section.status == "not run" for section in finished):
        raise UserError("There is nothing to report on this data.")

    numbers = {
        "seed": seed,
        "data": [{"file": d.name, "shape": d.X.shape, "notes": d.notes} for d in data_sets],
        **{section.name: section.as_json() for section in finished},
    }
    author = author or ("the reference solution" if reference else "a submission")
    page = render(manifest.title, finished, pictures, data_sets, seed, author, data is not None)
    output.mkdir(parents=True, exist_ok=True)
    (output / "report.json").write_text(json.dumps(numbers, indent=1), encoding="utf-8")
    (output / "report.html").write_text(page, encoding="utf-8", errors="replace")
    return output / "report.html"


def _chosen(asked: Sequence[str], manifest: Manifest) -> list[str]:
    present = {task.function for task in manifest.tasks.values() if task.mode != "omitted"}
    borrowed = {task.function for task in manifest.borrowed_tasks.values()}
    usual = [
        name for name, about in SECTIONS.items() if present >= {*about} and {*about} - borrowed
    ]
    offered = usual if manifest.homework else list(SECTIONS)
    wanted = {name.casefold() for name in asked}
    if unknown := wanted - set(offered):
        raise UserError(f"There is no section {min(unknown)}. Choose from {', '.join(offered)}.")
    return [name for name in offered if name in (wanted or usual)]


def _section(name: str, context: Context, conclusions: bool) -> Section:
    module = importlib.import_module(f"reports.sections.{name}")
    section = Section(name, module.TITLE, context.notes, context.gaps)
    if (result := context.attempt(lambda: module.run(context))) is not None:
        section.numbers, section.blocks = result.numbers(), list(module.show(result, context))
        if conclusions:  # they answer the written questions, so the handout has no such module
            section.conclusions = getattr(importlib.import_module("reports.conclusions"), name)(
                result
            )
    if section.blocks:
        section.gaps = [gap for gap in context.gaps if gap.status != "omitted"]
    return section
