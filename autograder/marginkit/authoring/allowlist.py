"""Which files, of the engine and of the assignment, students get. No other file reaches them."""

import ast
import re
from collections.abc import Iterator

from marginkit.assignment.inputs import Files, files_matching, read_inputs
from marginkit.assignment.layout import ENGINE, Assignment
from marginkit.checking.suite import collect
from marginkit.errors import UserError
from marginkit.program.names import needs
from marginkit.program.notebooks import read_cells
from marginkit.program.repair import Repairs

# All that `check`, `pack` and `report` run.
STUDENT_ENGINE = (
    "*.py",
    "assignment/*.py",
    "intake/*.py",
    "program/*.py",
    "sandbox/**/*.py",
    "checking/*.py",
    "feedback/**/*.py",
    "grading/*.py",
    "written/*.py",
    "student/*.py",
    *(f"cli/{name}.py" for name in ("__init__", "_options", "check", "pack", "report")),
)
# The modules among those that need the solutions, or that confine other people's code.
STAFF_ENGINE = (
    "stamps.py",
    "assignment/computing.py",
    "assignment/inputs.py",
    "sandbox/worker/confine.py",
    "feedback/catalogue.py",
    "grading/solutions.py",
    "written/key.py",
)
PUBLIC_CHECKS = ("checks/__init__.py", "checks/conftest.py", "checks/public/**/*.py")
# For an assignment that has no checks/conftest.py of its own.
CONFTEST = '''"""Lets plain `pytest` run these checks."""

from pathlib import Path

from marginkit.student.pytest_plugin import Plugin


def pytest_configure(config):
    config.pluginmanager.register(Plugin(Path(__file__).resolve().parent))
'''


def student_engine() -> Files:
    files = files_matching(ENGINE, STUDENT_ENGINE)
    return {f"marginkit/{name}": files[name] for name in files if name not in STAFF_ENGINE}


def staff_only_files(assignment: Assignment) -> Files:
    entry_points, patterns = (
        assignment.manifest.entry_points,
        [*assignment.manifest.handout.staff_only],
    )
    for module in (entry_points.answers, entry_points.findings):
        stem = module.replace(".", "/")
        patterns += [f"{stem}.py", f"{stem}/**/*"]
    return files_matching(assignment.root, patterns)


def allowed_files(assignment: Assignment, generated: Files) -> Files:
    """The public checks, what the manifest lists, and the modules that handed-out code imports."""
    manifest, staff_only = assignment.manifest, staff_only_files(assignment)
    listed = files_matching(assignment.root, manifest.handout.files)
    files = {name: content for name, content in listed.items() if name not in staff_only}
    files |= _public_checks(assignment)

    # By the name of its module, each file that an import may bring along.
    importable = {
        _module_name(name): (name, content)
        for name, content in read_inputs(assignment).files.items()
        if name.endswith(".py") and not name.startswith(("solutions/", "autograder/"))
    }
    entry_points = (manifest.entry_points.report, manifest.entry_points.load_data)
    wanted = [(point.partition(":")[0], "The manifest's entry point") for point in entry_points]
    for name, content in (generated | files).items():
        wanted += [(module, name) for module in _imports(name, content)]
    for module, importer in wanted:  # it grows as imports are followed
        if "." in module:
            wanted.append((module.rpartition(".")[0], importer))
        name, content = importable.get(module, ("", b""))
        if name in staff_only:
            raise UserError(f"{importer} is handed out, and imports {name}, which is for staff.")
        if name and name not in files:
            files[name] = content
            wanted += [(imported, name) for imported in _imports(name, content)]
    return files


def _public_checks(assignment: Assignment) -> Files:
    """For a homework, without the files of other tasks' checks, or what only those import."""
    files = files_matching(assignment.autograder, PUBLIC_CHECKS)
    files.setdefault("checks/conftest.py", CONFTEST.encode())
    if assignment.homework is None:
        return files
    own: set[str] = set()
    others: set[str] = set()
    for id, checks in collect(assignment, with_hidden=False).items():
        file_names = {check.name.partition("::")[0] for check in checks}
        names = {name for name in files if name.rpartition("/")[2] in file_names}
        (own if id in assignment.manifest.scored_tasks else others).update(names)
    unneeded = _with_imports(others, files) - _with_imports(own, files)
    return {name: content for name, content in files.items() if name not in unneeded}


def _with_imports(start: set[str], files: Files) -> set[str]:
    """Those files, and all among `files` that they import, directly or not."""
    reached = list(start)
    for importer in reached:  # it grows as imports are followed
        modules = [_module_name(importer), *_imports(importer, files[importer])]
        for name in files.keys() - set(reached):
            if any(f"{module}.".startswith(f"{_module_name(name)}.") for module in modules):
                reached.append(name)
    return set(reached)


def _module_name(path: str) -> str:
    return re.sub(r"(/__init__)?\.py$", "", path).replace("/", ".")


def _imports(name: str, content: bytes) -> Iterator[str]:
    """The full name of each module that a script or a notebook may import."""
    if name.endswith(".ipynb"):
        cells = [cell.source for cell in read_cells(content) if cell.kind == "code"]
        tree = ast.parse("\n".join(Repairs().apply(cell, str) for cell in cells))
    elif name.endswith(".py"):
        try:
            tree = ast.parse(content)
        except SyntaxError as error:
            raise UserError(f"{name}, line {error.lineno}: {error.msg}") from None
    else:
        return
    for node in needs(tree).imports:
        start = []
        if isinstance(node, ast.ImportFrom):
            package = name.split("/")[: -node.level] if node.level else []
            start = [*package, node.module] if node.module else package
        for alias in node.names:
            yield ".".join([*start, alias.name])
