"""Each student's code as plain Python files, for other similarity tools or an editor."""

import ast
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from marginkit.errors import UserError
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.outputs import Outputs
from marginkit.intake.kinds import is_code, is_notebook
from marginkit.intake.text import decode
from marginkit.lms.submission import file_key, slug, unused_name
from marginkit.program.notebooks import read_cells
from marginkit.program.repair import parse
from marginkit.similarity.works import NOT_KEPT, class_works
from marginkit.wording import kept_copies, some


class CodeExport(NamedTuple):
    folder: Path
    students: int
    remarks: list[str]


def export_code(grades: Grades, output: Path) -> CodeExport:
    """A folder for each hand-in. A group's is named for its first member."""
    folder, works = output / "code", class_works(grades)
    if not works:
        raise UserError(NOT_KEPT.format(folder=grades.book.folder))
    outputs, written, without_code = Outputs(grades.book), set[Path](), []
    try:
        for work in works:
            scripts = dict(_scripts(work.load().files, grades.manifest.code.provided))
            paths = {folder / work.label / name: text for name, text in scripts.items()}
            outputs.claim(paths)
            for path, text in paths.items():
                outputs.write(path, text.encode(errors="replace"))
            written.update(paths)
            if not paths:
                without_code.append(work.label)
        for path in set(folder.glob("*/*.py")) - written:
            outputs.remove(path)
    finally:
        outputs.save()
    remarks = kept_copies(outputs.kept)
    if without_code:
        remarks.append(f"No code was found for: {some(without_code)}.")
    return CodeExport(folder, len(works) - len(without_code), remarks)


def _scripts(files: Mapping[str, bytes], provided: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Flat, under names that any system takes, since a student chose them."""
    code = {
        PurePosixPath(name): content
        for name, content in sorted(files.items())
        if is_code(name, content) and not _is_ours(PurePosixPath(name), provided)
    }
    taken: set[str] = set()
    for path, content in sorted(code.items(), key=lambda item: len(item[0].parts)):
        stem = unused_name(slug(path.name.partition(".")[0]), taken)
        taken.add(file_key(stem))
        text = _as_script(content) if is_notebook(path.name, content) else decode(content)
        yield f"{stem}.py", text


def _is_ours(path: PurePosixPath, provided: tuple[str, ...]) -> bool:
    """Some students hand in the whole handout, with its checks."""
    return path.name in provided or "checks" in path.parts[:-1]


def _as_script(notebook: bytes) -> str:
    try:
        cells = [cell for cell in read_cells(notebook) if cell.kind == "code"]
    except ValueError as reason:
        return f"# This notebook could not be read: {reason}.\n"
    return "\n".join(
        f"# %% cell {cell.number}\n{_without_commands(cell.source)}\n" for cell in cells
    )


def _without_commands(source: str) -> str:
    """Jupyter's own commands would stop a Python parser, so they become comments."""
    if isinstance(parse(source), ast.Module):
        return source
    return re.sub(r"(?m)^([ \t]*)([%!].*)", r"\1pass  # \2", source)
