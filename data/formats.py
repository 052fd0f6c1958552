"""Telling a file's format from its content, and handing it to the right reader."""

import codecs
from dataclasses import replace
from pathlib import Path

from data.cells import tidy
from data.dataset import MOST_MB, BadDataFile, Rows
from data.grid import read_grid
from data.libsvm import is_libsvm, read_libsvm
from data.matrices import as_grid, as_labels, read_variables
from data.table import read_table
from data.variables import is_octave, read_mat, read_octave
from marginkit.assignment.manifest import DataSet
from marginkit.intake.text import decode
from records import Array

REFUSED = {
    (b"PK\3\4", b"\xd0\xcf\x11\xe0"): "it is a workbook or an archive. Save the table as CSV.",
    (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ"): "it is compressed. Unpack it first.",
    (b"Octave-1-",): "it is in Octave's binary format. Save it with `save -v7`.",
}


def read_rows(path: Path, spec: DataSet, labels: list[str] | None) -> Rows:
    """Read a file. `labels` are given where they come from another file."""
    kind, content = _open(path)
    if isinstance(content, dict) and len(content) == 1:
        return read_table(as_grid(content, kind), spec, labels)
    if isinstance(content, str) and not is_libsvm(content):
        return read_table(read_grid(content), spec, labels)
    if labels is not None:
        raise BadDataFile("--label-file goes with a table or a single matrix of features alone.")
    if isinstance(content, dict):
        return _dropped(read_variables(content, spec, kind), spec)
    if spec.label is not None:
        raise BadDataFile("in LIBSVM's format each row starts with its label. Leave out --label.")
    return _dropped(read_libsvm(content), spec)


def read_labels(path: Path) -> list[str]:
    """Read a file that holds nothing but labels: one vector, or one label on each line."""
    _, content = _open(path)
    if isinstance(content, str):
        labels = [cell for line in content.split("\n") if (cell := tidy(line).strip('"'))]
        has_title = len(set(labels[1:])) == 2 and labels[0] not in labels[1:]
        return labels[has_title:]
    if len(content) != 1:
        raise BadDataFile(f"a file of labels must hold one vector, and it holds {len(content)}.")
    ((name, array),) = content.items()
    return as_labels(array, name)


def _open(path: Path) -> tuple[str, str | dict[str, Array]]:
    """The kind of file, in words, and its text or its variables."""
    if not path.is_file():
        raise BadDataFile(f"there is no such file in {path.parent}.")
    if path.stat().st_size > MOST_MB * 2**20:
        raise BadDataFile(f"it is larger than the limit of {MOST_MB} MB. Keep fewer rows.")
    content = path.read_bytes()
    for signatures, reason in REFUSED.items():
        if content.startswith(signatures):
            raise BadDataFile(reason)
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if (b"\0\0" in content[:200] and not is_utf16) or content.startswith(b"MATLAB "):
        # Version 4 has no signature, but starts with small binary numbers.
        return "A MAT file", read_mat(path)
    text = decode(content)
    return ("An Octave text file", read_octave(text)) if is_octave(text) else ("Text", text)


def _dropped(rows: Rows, spec: DataSet) -> Rows:
    """Remove the features that --drop names, in a format whose columns have only numbers."""
    first = 1 if rows.first_index is None else rows.first_index
    numbers = [str(j + first) for j in range(rows.X.shape[1])]
    unwanted = set(map(str, spec.drop))
    if unknown := unwanted - set(numbers):
        raise BadDataFile(f"--drop {min(unknown)} is no feature. Give {first} to {numbers[-1]}.")
    if not unwanted:
        return rows
    kept = [j for j, number in enumerate(numbers) if number not in unwanted]
    note = f"Left out feature {', '.join(sorted(unwanted))}, as asked."
    names = tuple(f"feature {numbers[j]}" for j in kept)
    return replace(rows, X=rows.X[:, kept], features=names, notes=[*rows.notes, note])
