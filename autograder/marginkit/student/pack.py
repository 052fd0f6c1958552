"""The archive to hand in."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from marginkit.assignment.layout import Assignment
from marginkit.intake.files import SubmissionFiles
from marginkit.written.marking import mark_answers

_EMPTY_NOTEBOOK = {"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def write_archive(files: Mapping[str, bytes], path: Path) -> None:
    # Otter accepts several scripts only beside exactly one notebook.
    first, *others = [name for name in files if name.endswith(".ipynb") and "/" not in name] or [""]
    named = {f"notebooks/{name}" if name in others else name: data for name, data in files.items()}
    if not first:
        named["empty.ipynb"] = json.dumps(_EMPTY_NOTEBOOK).encode()
    unfinished = path.with_name(f".{path.name}.part")
    with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in named.items():
            archive.writestr(name, content)
    unfinished.replace(path)


def answer_warnings(assignment: Assignment, work: SubmissionFiles) -> Iterator[str]:
    answers = mark_answers(assignment, work)
    if blank := [answer.id for answer in answers if answer.status == "missing"]:
        yield f"These written answers are blank: {', '.join(blank)}."
    for answer in answers:
        if answer.status != "missing" and answer.message:
            yield f"{answer.id}: {answer.message}"
