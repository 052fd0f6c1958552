"""The figures and claims that the model answers rest on, kept in solutions/ between builds."""

from pydantic import BaseModel, ValidationError

from marginkit.assignment import computing
from marginkit.assignment.layout import Assignment
from marginkit.assignment.manifest import Manifest
from marginkit.errors import UserError
from marginkit.stamps import stamp_of_data

FINDINGS_FILE = "findings.json"


class Findings(BaseModel):
    values: dict[str, dict[str, bool | str]] = {}  # by question: claims, and figures as text
    failures: dict[str, str] = {}  # by question: why its data gave none
    asked: dict[str, str] = {}  # a stamp of each question's function and data set
    sources: dict[str, str] = {}  # the stamp of each file that was read


def current_findings(assignment: Assignment) -> Findings:
    if stored := stored_findings(assignment):
        return stored
    manifest, what = assignment.manifest.model_dump_json(), "The model answers' figures"
    return Findings.model_validate_json(
        computing.compute_apart(_compute, assignment.root, manifest, what)
    )


def stored_findings(assignment: Assignment) -> Findings | None:
    """Those of the questions that are set, unless they are out of date."""
    if not (asked := _asked(assignment.manifest)):
        return Findings()
    module = assignment.manifest.entry_points.findings
    if not assignment.has_module(module):
        return Findings(failures=dict.fromkeys(asked, f"There is no module {module}."))
    try:
        stored = Findings.model_validate_json((assignment.solutions / FINDINGS_FILE).read_bytes())
    except (OSError, ValidationError):
        return None
    is_current = computing.are_current(stored.sources, module, assignment)
    if not (is_current and stored.asked.items() >= asked.items()):
        return None
    stored.values = {id: values for id, values in stored.values.items() if id in asked}
    stored.failures = {id: reason for id, reason in stored.failures.items() if id in asked}
    return stored


def _asked(manifest: Manifest) -> dict[str, str]:
    asked = {}
    for id, question in manifest.scored_questions.items():
        if question.findings:
            if question.data is None:
                raise UserError(f"questions.{id}.data: name the data set for its findings")
            spec = manifest.data[question.data].model_dump(exclude_defaults=True)
            asked[id] = stamp_of_data([question.findings, spec])
    return asked


def _compute(assignment: Assignment) -> Findings:
    manifest, name = assignment.manifest, assignment.manifest.entry_points.findings
    findings = Findings(asked=_asked(manifest))
    module, load = assignment.import_module(name), assignment.entry_point("load_data")
    data_sets = {key: load(assignment.root, spec) for key, spec in manifest.data.items()}
    for id in findings.asked:
        question = manifest.questions[id]
        function = getattr(module, str(question.findings), None)
        if not callable(function):
            raise UserError(f"questions.{id}.findings: {name} defines no {question.findings}")
        try:
            values = function(data_sets[str(question.data)])
        except Exception as error:  # data that is too small for an experiment must not stop a build
            findings.failures[id] = f"{question.findings} raised {error!r}."
        else:
            findings.values[id] = {
                key: value if isinstance(value, bool) else str(value)
                for key, value in values.items()
            }
    findings.sources = computing.stamps_of_sources(assignment)
    return findings
