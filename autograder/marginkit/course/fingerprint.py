"""Stamps of everything, besides the submission, that a result depends on."""

import sys

from marginkit.assignment.inputs import Inputs, files_matching
from marginkit.assignment.layout import ENGINE
from marginkit.gradebook.records import Stamps
from marginkit.sandbox.host.policies import installed_libraries
from marginkit.stamps import stamp_of_data, stamps_of_files

_GRADING_PACKAGES = ("intake", "program", "sandbox", "checking", "feedback", "grading", "written")


def assignment_stamps(inputs: Inputs) -> Stamps:
    """Points, titles, prompts and rubrics are left out: a change to those needs no grading."""
    manifest = inputs.manifest
    tasks = {
        id: [task.file, task.function, task.may_call, id in manifest.scored_tasks]
        for id, task in manifest.tasks.items()
    }
    rules = manifest.model_dump(mode="json", include={"code", "limits", "data"})
    keys = {
        id: question.model_dump(
            mode="json", include={"number", "tolerance", "choices", "correct", "data"}
        )
        for id, question in manifest.scored_questions.items()
    }
    return Stamps(
        checks=stamp_of_data([tasks, rules, stamps_of_files(inputs.files)]),
        questions=stamp_of_data([keys, manifest.entry_points.answers]),
    )


def without_checks(inputs: Inputs) -> Inputs:
    """What is left bears on every task. An edit to the checks' code may bear on only a few."""
    files = {
        name: content
        for name, content in inputs.files.items()
        if not (name.startswith("autograder/checks/") and name.endswith(".py"))
    }
    return Inputs(inputs.manifest, files)


def fingerprint(inputs: Inputs, libraries: tuple[str, ...] = ("",)) -> str:
    """Changes whenever the same submission could get a different code result.

    `libraries` are the starts of the names of those that count. By default all do, as a student
    may import any.
    """
    engine = files_matching(ENGINE, [f"{package}/**/*.py" for package in _GRADING_PACKAGES])
    parts = [
        assignment_stamps(inputs).checks,
        sys.version_info[:2],
        [name for name in installed_libraries() if name.startswith(libraries)],
        stamps_of_files(engine),
    ]
    return stamp_of_data(parts)
