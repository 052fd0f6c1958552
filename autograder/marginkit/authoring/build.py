"""Bringing the generated files up to date: student/, and the figures in solutions/."""

import itertools
import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from marginkit.assignment.homeworks import cut
from marginkit.assignment.layout import Assignment
from marginkit.authoring import model_answers
from marginkit.authoring.findings import FINDINGS_FILE, Findings, current_findings, stored_findings
from marginkit.authoring.handout import student_files
from marginkit.authoring.html_page import same_page
from marginkit.errors import UserError
from marginkit.stamps import stamp, stamps_of_files, with_unix_lines
from marginkit.written import handed_out
from marginkit.written.key import KEY_FILE, AnswerKey, answer_key, stored_key

LEDGER = ".generated.json"  # the stamp of each file in student/, as the last build left it


@dataclass
class Changes:
    writes: dict[Path, bytes] = field(default_factory=dict)
    removals: list[Path] = field(default_factory=list)
    edited: list[Path] = field(default_factory=list)  # those of the above that no build made


def drift(assignment: Assignment) -> list[Path]:
    """The generated files that are out of date. Nothing is computed, and nothing is written."""
    changes = _student_changes(assignment)
    key, findings = stored_key(assignment), stored_findings(assignment)
    if key and findings:
        answers = list(_answer_writes(assignment, key, findings))
    else:
        answers = [assignment.solutions / (FINDINGS_FILE if key else KEY_FILE)]
    return [*changes.writes, *changes.removals, *answers]


def build(assignment: Assignment) -> list[str]:
    """Update the generated files, and return a line about each change."""
    changes = _student_changes(assignment)
    changes.writes |= _answer_writes(
        assignment, answer_key(assignment), current_findings(assignment)
    )

    def shown(path: Path) -> str:
        return path.relative_to(assignment.root).as_posix()

    lines = []
    for path in changes.edited:
        names = (path.with_name(f"{path.name}.edited-{n}") for n in itertools.count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        lines.append(f"kept     {shown(kept)}: it was changed by hand. Make edits in solutions/.")
    for path in changes.removals:
        path.unlink(missing_ok=True)
        lines.append(f"removed  {shown(path)}")
    for path, content in changes.writes.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        lines.append(f"wrote    {shown(path)}")
    return lines


def _student_changes(assignment: Assignment) -> Changes:
    folder, wanted, changes = assignment.root / "student", student_files(assignment), Changes()
    present = {p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()}
    try:
        made: dict[str, str] = dict(json.loads((folder / LEDGER).read_bytes()))
    except (OSError, ValueError, TypeError):
        made = {}  # then every file that differs counts as someone's own

    for name in sorted({*wanted, *made.keys() & present}):
        path, new = folder / name, wanted.get(name)
        old = with_unix_lines(path.read_bytes()) if name in present else None
        if (
            old is not None
            and new is not None
            and (old == with_unix_lines(new) or same_page(old, new))
        ):
            wanted[name] = old
            continue
        if old is not None and stamp(old) != made.get(name):
            changes.edited.append(path)
        if new is None:
            changes.removals.append(path)
        else:
            changes.writes[path] = new
    if (ledger := stamps_of_files(wanted)) != made:
        changes.writes[folder / LEDGER] = (json.dumps(ledger, indent=2) + "\n").encode()

    # Students hand in the wording of an earlier handout, or a homework's. It is not their answer.
    edited = {path.relative_to(folder).as_posix() for path in changes.edited}
    earlier = {name: (folder / name).read_bytes() for name in (made.keys() & present) - edited}
    recorded = handed_out.recorded_stamps(assignment)
    elsewhere = handed_out.stamps_of(earlier) | _stamps_of_homeworks(assignment)
    if gone := elsewhere - handed_out.stamps_of(wanted) - recorded:
        changes.writes[handed_out.record_path(assignment)] = handed_out.as_record(recorded | gone)
    return changes


def _stamps_of_homeworks(assignment: Assignment) -> set[str]:
    stamps: set[str] = set()
    for name in assignment.manifest.homeworks:
        with suppress(UserError):  # a course that has outgrown a homework is told if it sets that
            homework = replace(assignment, manifest=cut(assignment.manifest, name))
            stamps |= handed_out.stamps_of(student_files(homework))
    return stamps


def _answer_writes(assignment: Assignment, key: AnswerKey, findings: Findings) -> dict[Path, bytes]:
    """The key, the findings, and the model answers with their numbers renewed."""
    texts = {}
    if key != stored_key(assignment):
        texts[KEY_FILE] = key.model_dump_json(indent=2) + "\n"
    if findings != stored_findings(assignment):
        texts[FINDINGS_FILE] = findings.model_dump_json(indent=2) + "\n"
    old = model_answers.read(assignment)
    if (new := model_answers.renewed(old, key.accepted, findings)) != old:
        texts[model_answers.FILE] = new
    return {
        assignment.solutions / name: text.encode(errors="surrogateescape")
        for name, text in texts.items()
    }
