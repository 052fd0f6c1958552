"""What a comparison found, and the files in a gradebook's folder that hold it."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from marginkit.gradebook.grades import Grades
from marginkit.gradebook.outputs import Outputs
from marginkit.gradebook.store.database import open_gradebook
from marginkit.sheets.writing import csv_bytes
from marginkit.stamps import stamp_of_data

TABLE = "similarity.csv"
FOLDER = "similarity"
COLUMNS = ["student", "other", "strength", "cluster", "evidence"]

Shade = Literal["", "common", "rare"]  # not shared, shared by many, shared by few


class Extract(BaseModel):
    """A function by its lines, or an answer by its words."""

    place: str
    first_line: int
    pieces: list[tuple[str, Shade]]

    @property
    def runs(self) -> list[tuple[Shade, str]]:
        """Neighbouring pieces of one shade, joined."""
        by_shade = groupby(self.pieces, key=lambda piece: piece[1])
        return [(shade, "".join(text for text, _ in run)) for shade, run in by_shade]


class Comparison(BaseModel):
    """One task or answer of two pieces of work, side by side."""

    title: str
    kind: Literal["code", "text", "result"]
    strength: float
    others: int  # how many more have its typical rare trait
    left: list[Extract]
    right: list[Extract]


class Party(BaseModel):
    label: str
    is_source: bool = False
    partners: list[str] = []


class Match(BaseModel):
    number: int  # from 1, strongest first
    student: Party
    other: Party
    strength: float
    evidence: str


class Evidence(BaseModel):
    match: Match
    comparisons: list[Comparison]


class Cluster(BaseModel):
    """Two or more who share the same things."""

    number: int
    members: list[Party]
    matches: list[Match]


class UnearnedNumber(BaseModel):
    student: Party
    question: str
    evidence: str


class Findings(BaseModel):
    made_at: datetime
    stamp: str  # of the class as it was compared
    students: int
    sources: dict[str, int]  # how many pieces of work each --against path held
    threshold: float
    clusters: list[Cluster]
    numbers: list[UnearnedNumber]
    notices: list[str]


def class_stamp(grades: Grades) -> str:
    records = grades.records.values()
    return stamp_of_data(
        [(r.student, r.origin.group, r.code_key, r.digest, r.awaits_feedback) for r in records]
    )


def write_findings(folder: Path, findings: Findings, evidence: Iterator[Evidence]) -> list[Path]:
    """Returns the new names of files that had been edited, and so were kept."""
    numbers = [match.number for cluster in findings.clusters for match in cluster.matches]
    wanted = {_evidence_path(folder, number) for number in numbers}
    index = folder / FOLDER / "findings.json"
    with open_gradebook(folder, alone=False) as book:
        outputs = Outputs(book)
        outputs.claim([folder / TABLE, index, *wanted])
        try:
            for path in {index, *(folder / FOLDER).glob("pair-*[0-9].json")} - wanted:
                outputs.remove(path)
            for each in evidence:
                outputs.write(_evidence_path(folder, each.match.number), _json(each))
            outputs.write(index, _json(findings))
            outputs.write(folder / TABLE, csv_bytes([COLUMNS, *_rows(findings)], for_excel=True))
        finally:
            outputs.save()
    return outputs.kept


def read_findings(folder: Path) -> Findings | None:
    try:
        return Findings.model_validate_json((folder / FOLDER / "findings.json").read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def read_evidence(folder: Path, number: int) -> Evidence | None:
    try:
        return Evidence.model_validate_json(_evidence_path(folder, number).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def _evidence_path(folder: Path, number: int) -> Path:
    return folder / FOLDER / f"pair-{number}.json"


def _json(model: BaseModel) -> bytes:
    return model.model_dump_json().encode()


def _rows(findings: Findings) -> Iterator[list[str]]:
    matches = [(match, cluster) for cluster in findings.clusters for match in cluster.matches]
    for match, cluster in sorted(matches, key=lambda each: each[0].number):
        number = str(cluster.number) if len(cluster.members) > 2 else ""
        evidence = match.evidence + _partners(match.student) + _partners(match.other)
        yield [match.student.label, match.other.label, f"{match.strength:.1f}", number, evidence]
    for found in findings.numbers:
        yield [found.student.label, "", "", "", found.evidence + _partners(found.student)]


def _partners(party: Party) -> str:
    return f" {party.label} handed in with {', '.join(party.partners)}." if party.partners else ""
