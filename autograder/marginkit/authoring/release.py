"""handout.zip for students, and autograder.zip for Otter and Gradescope."""

import json
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path, PurePosixPath

import jinja2
import tomli_w

from marginkit.assignment.layout import ENGINE, HANDOUT_MANIFEST, STAFF_MANIFEST, Assignment
from marginkit.assignment.manifest import Manifest
from marginkit.authoring import requirements
from marginkit.authoring.handout import student_files
from marginkit.authoring.leaks import STAFF_REPORT_FILES, find_leaks
from marginkit.checking.answer_key import KEY_FILE, answer_key
from marginkit.checking.bench import RECORDING
from marginkit.checking.catalogue import solution_files
from marginkit.checking.fingerprint import grading_files
from marginkit.checking.stations import Station
from marginkit.errors import UserError
from marginkit.intake.work import Work
from marginkit.platforms import gradescope
from marginkit.sandbox.policy import policy_for
from marginkit.student.folder import HANDED_OUT

Files = dict[str, bytes]

# The allowlist. Nothing reaches the handout unless it is generated, or matches one of these.
STUDENT_ENGINE = (
    *("*.py", "assignment/*.py", "intake/*.py", "sandbox/*.py", "checking/*.py", "student/*.py"),
    *(f"cli/{name}.py" for name in ("__init__", "_options", "check", "pack", "report")),
)
PUBLIC_CHECKS = ("checks/__init__.py", "checks/conftest.py", "checks/public/**/*.py")
EXPERIMENTS = ("data/**/*.py", "reports/**/*.py", "reports/templates/*")
PYTEST_SETTINGS = "[pytest]\ntestpaths = checks\naddopts = -p no:cacheprovider\n"
SHARING = (
    "\nIf students may see that code, keep it in checks/public/ alone, "
    "and have the hidden check call it."
)


def release(assignment: Assignment, output: Path) -> list[Path]:
    """Nothing is written if the handout would leak."""
    handout = handout_files(assignment)
    if leaks := find_leaks(assignment, handout):
        finds = "\n  ".join(["The handout would leak, so nothing was written:", *leaks])
        raise UserError(finds + SHARING * any("checks/hidden/" in leak for leak in leaks))
    archives = {"handout.zip": handout, "autograder.zip": autograder_files(assignment)}
    output.mkdir(parents=True, exist_ok=True)
    return [_write_zip(files, output / name) for name, files in archives.items()]


def handout_files(assignment: Assignment) -> Files:
    manifest, data = _with_data_inside(assignment)
    experiments = _matching(assignment.root, EXPERIMENTS)
    student = student_files(assignment)
    files = {
        **student,
        **_matching(ENGINE, STUDENT_ENGINE, "marginkit/"),
        **_matching(assignment.autograder, PUBLIC_CHECKS),
        **{name: file for name, file in experiments.items() if name not in STAFF_REPORT_FILES},
        **data,
        HANDOUT_MANIFEST: _toml(manifest, {"questions": {"__all__": {"rubric", "correct"}}}),
        "requirements.txt": requirements.for_students().encode(),
        "pytest.ini": PYTEST_SETTINGS.encode(),
    }
    for id, task in manifest.scored_tasks.items():
        files[f"tests/{id}.py"] = _render("otter_public_test.py", id=id, points=task.points)
    policy = policy_for(assignment, "if-available")
    with closing(Station(assignment, policy, public_only=True)) as station:
        files[RECORDING] = station.bench.recording()
        station.open_hidden_checks()
        if (result := station.grade(Work(solution_files(assignment)))).status != "graded":
            raise UserError(result.message)
    to_work_on = [n for n in student if n.endswith((".py", ".ipynb")) or n == "answers.md"]
    files[HANDED_OUT] = "\n".join(sorted(files.keys() - to_work_on)).encode()
    return files


def autograder_files(assignment: Assignment) -> Files:
    manifest, data = _with_data_inside(assignment)
    kit = {
        **grading_files(assignment),
        **_matching(ENGINE, (*STUDENT_ENGINE, "platforms/*.py"), "autograder/marginkit/"),
        **_matching(assignment.root, EXPERIMENTS),
        **data,
        STAFF_MANIFEST: _toml(manifest, {}),
        f"solutions/{KEY_FILE}": answer_key(assignment).model_dump_json().encode(),
    }
    # Under tests/, since Otter mixes files/ with the student's own.
    files = {f"tests/kit/{name}": content for name, content in kit.items()}
    automatic = {id: q for id, q in manifest.scored_questions.items() if q.is_automatic}
    for id, points in [(id, t.points) for id, t in manifest.scored_tasks.items()] + [
        (id, question.points) for id, question in automatic.items()
    ]:
        is_task = id not in automatic
        files[f"tests/{id}.py"] = _render("otter_test.py", id=id, points=points, is_task=is_task)
    failure = json.dumps(gradescope.failed("The grader did not start, or was killed."))
    otter = {"plugins": ["marginkit.platforms.otter.Plugin"], "show_hidden": True, "logo": False}
    return files | {
        "setup.sh": _render("setup.sh", python=requirements.PYTHON),
        "run_autograder": _render("run_autograder", failure=failure),
        "requirements.txt": requirements.for_the_autograder(manifest.code.preload).encode(),
        "otter_config.json": json.dumps(otter).encode(),
    }


def _with_data_inside(assignment: Assignment) -> tuple[Manifest, Files]:
    """The data files, and a manifest that finds them all under data/, wherever they are kept."""
    files, specs = {}, {}
    for name, spec in assignment.manifest.data.items():
        moves = {}
        for key, file in spec:
            if file in spec.files:
                path = PurePosixPath(file.replace("\\", "/"))
                is_inside = path.parts[0] == "data" and ".." not in path.parts
                moves[key] = file if is_inside else f"data/{name}/{key}/{path.name}"
                if not (assignment.root / file).is_file():
                    raise UserError(f"data.{name}.{key}: there is no file {assignment.root / file}")
                files[moves[key]] = (assignment.root / file).read_bytes()
        specs[name] = spec.model_copy(update=moves)
    return assignment.manifest.model_copy(update={"data": specs}), files


def _matching(folder: Path, patterns: Iterable[str], prefix: str = "") -> Files:
    paths = [path for pattern in patterns for path in folder.glob(pattern) if path.is_file()]
    return {prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _toml(manifest: Manifest, without: dict[str, dict[str, set[str]]]) -> bytes:
    kept = manifest.model_dump(mode="json", exclude_none=True, exclude={"late": True, **without})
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
