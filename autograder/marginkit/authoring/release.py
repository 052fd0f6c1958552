"""handout.zip for students, and autograder.zip for Otter and Gradescope."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import tomli_w

from marginkit.assignment.inputs import (
    Files,
    files_matching,
    read_data_sets,
    read_inputs,
    solution_files,
)
from marginkit.assignment.layout import ENGINE, HANDOUT_MANIFEST, STAFF_MANIFEST, Assignment
from marginkit.assignment.manifest import Manifest
from marginkit.authoring import allowlist, requirements
from marginkit.authoring.handout import student_files
from marginkit.authoring.leaks import find_leaks
from marginkit.errors import UserError
from marginkit.grading.mode import Mode
from marginkit.grading.recording import RECORDING
from marginkit.grading.solutions import LiveSolutions
from marginkit.grading.start import open_grader
from marginkit.intake.files import SubmissionFiles
from marginkit.platforms import gradescope
from marginkit.sandbox.host.policies import policy_for
from marginkit.student.folder import HANDED_OUT
from marginkit.written.handed_out import RECORD, as_record, handed_out, stamps_of
from marginkit.written.key import KEY_FILE, answer_key

PYTEST_SETTINGS = "[pytest]\ntestpaths = checks\naddopts = -p no:cacheprovider\n"
SHARING = (
    "\nIf students may see that code, keep it in checks/public/ alone, "
    "and have the hidden check call it."
)


def release(assignment: Assignment, output: Path) -> list[Path]:
    """Nothing is written if the handout would leak."""
    student = student_files(assignment)
    handout = _handout_files(assignment, student)
    if leaks := find_leaks(assignment, handout):
        finds = "\n  ".join(["The handout would leak, so nothing was written:", *leaks])
        shares_code = any("checks/hidden/" in leak for leak in leaks)
        raise UserError(finds + SHARING if shares_code else finds)
    archives = {"handout.zip": handout, "autograder.zip": _autograder_files(assignment, student)}
    output.mkdir(parents=True, exist_ok=True)
    return [_write_zip(files, output / name) for name, files in archives.items()]


def _handout_files(assignment: Assignment, student: Files) -> Files:
    manifest, data = read_data_sets(assignment)
    files = {
        **student,
        **allowlist.student_engine(),
        **allowlist.allowed_files(assignment, student),
        **data,
        HANDOUT_MANIFEST: _students_manifest(manifest),
        "requirements.txt": requirements.for_students().encode(),
        "pytest.ini": PYTEST_SETTINGS.encode(),
    }
    for id, task in manifest.scored_tasks.items():
        files[f"tests/{id}.py"] = _render("otter_public_test.py", id=id, points=task.points)
    files[RECORDING] = _record_and_prove(assignment)
    files[f"marginkit/{RECORD}"] = _handout_stamps(assignment, student)
    to_work_on = [n for n in student if n.endswith((".py", ".ipynb")) or n == "answers.md"]
    files[HANDED_OUT] = "\n".join(sorted(files.keys() - to_work_on)).encode()
    return files


def _handout_stamps(assignment: Assignment, student: Files) -> bytes:
    return as_record(handed_out(assignment).stamps | stamps_of(student))


def _record_and_prove(assignment: Assignment) -> bytes:
    """The handout's recording, once the reference has passed every check."""
    with open_grader(assignment, policy_for(assignment, "if-available"), Mode.PUBLIC) as public:
        assert isinstance(public.solutions, LiveSolutions)
        recording = public.solutions.recording()
        with public.in_mode(Mode.FULL) as full:
            result = full.grade(SubmissionFiles(solution_files(assignment)))
    if result.status != "graded":
        raise UserError(result.message)
    return recording


def _autograder_files(assignment: Assignment, student: Files) -> Files:
    manifest, inputs = read_inputs(assignment)
    engine = files_matching(ENGINE, (*allowlist.STUDENT_ENGINE, "platforms/*.py"))
    kit = {
        **inputs,
        **{f"autograder/marginkit/{name}": content for name, content in engine.items()},
        STAFF_MANIFEST: _toml(manifest, {}),
        f"solutions/{KEY_FILE}": answer_key(assignment).model_dump_json().encode(),
        f"solutions/{RECORD}": _handout_stamps(assignment, student),
    }
    # Under tests/, since Otter mixes files/ with the student's own.
    files = {f"tests/kit/{name}": content for name, content in kit.items()}
    for id, task in manifest.scored_tasks.items():
        files[f"tests/{id}.py"] = _render("otter_test.py", id=id, points=task.points, is_task=True)
    for id, question in manifest.scored_questions.items():
        points = question.points if question.is_automatic else 0  # a person's marks come on top
        files[f"tests/{id}.py"] = _render("otter_test.py", id=id, points=points, is_task=False)
    failure = json.dumps(gradescope.failed("The grader did not start, or was killed."))
    plugin = "marginkit.platforms.otter.OtterPlugin"
    otter = {"plugins": [plugin], "show_hidden": True, "logo": False}
    return files | {
        "setup.sh": _render("setup.sh", python=requirements.PYTHON),
        "run_autograder": _render("run_autograder", failure=failure),
        "requirements.txt": requirements.for_the_autograder(manifest.code.preload).encode(),
        "otter_config.json": json.dumps(otter).encode(),
    }


def _students_manifest(manifest: Manifest) -> bytes:
    """Without the marking scheme, and without a word of any other homework."""
    if manifest.homework is not None:
        present = {id: task for id, task in manifest.tasks.items() if task.mode != "omitted"}
        tasks = {
            id: task.model_copy(update={"may_call": tuple(filter(present.get, task.may_call))})
            for id, task in present.items()
        }
        manifest = manifest.model_copy(update={"tasks": tasks})
    return _toml(manifest, {"questions": {"__all__": {"rubric", "correct", "findings"}}})


def _toml(manifest: Manifest, without: dict[str, Any]) -> bytes:
    without = {"late": True, "homeworks": {"__all__": {"late"}}, **without}
    kept = manifest.model_dump(mode="json", exclude_none=True, exclude=without)
    return tomli_w.dumps(kept).encode()


def _render(name: str, **values: object) -> bytes:
    text = (ENGINE / "platforms/files" / f"{name}.jinja").read_text(encoding="utf-8")
    return jinja2.Environment(keep_trailing_newline=True).from_string(text).render(values).encode()


def _write_zip(files: Mapping[str, bytes], path: Path) -> Path:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)  # undated, so that the same files give the same archive
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path
