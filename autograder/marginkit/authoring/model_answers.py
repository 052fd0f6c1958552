"""Keeping solutions/answers.md true of the course's data.

    <!-- computed: W2 -->88                 the answer to a numeric question
    <!-- computed: W9.svm_test -->17.6      a figure among the findings of W9
    A sentence.<!-- true if: W9.close -->   a claim among them

Builds rewrite the numbers. They leave the sentences alone, and list those whose claim is false.
"""

import re

from marginkit.assignment.layout import Assignment
from marginkit.authoring.findings import Findings
from marginkit.errors import UserError

FILE = "answers.md"
_NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d+)?"
_FIGURES = re.compile(rf"(<!--\s*computed:\s*(\S+?)\s*-->){_NUMBER}((?:,\s+{_NUMBER})*)")
_CLAIM = re.compile(r"<!--\s*true\s+if:\s*(\S+?)\s*-->")
_BEFORE_A_SENTENCE = re.compile(r"[.!?](?:<!--.*?-->)?\s+|\n\s*\n")


def read(assignment: Assignment) -> str:
    path = assignment.solutions / FILE
    return path.read_bytes().decode(errors="surrogateescape") if path.is_file() else ""


def renewed(text: str, accepted: dict[str, list[float]], findings: Findings) -> str:
    def replacement(match: re.Match[str]) -> str:
        marker, name, further_numbers = match.groups()
        if values := accepted.get(name):
            return f"{marker}{values[0]:.10g}{further_numbers}"
        figure = _finding(name, findings)
        return match[0] if figure is None else f"{marker}{figure}"

    return _FIGURES.sub(replacement, text)


def doubts(assignment: Assignment, findings: Findings) -> list[str]:
    """A line about each sentence, and each whole answer, that a person has to reread."""
    text, shown = read(assignment), f"solutions/{FILE}"
    lines = [
        f"{shown}: the figures of {id} are not those of this data. {reason}"
        for id, reason in findings.failures.items()
    ]
    for claim in _CLAIM.finditer(text):
        if _finding(claim[1], findings) is False:
            before = _BEFORE_A_SENTENCE.split(text[: claim.start()])[-1]
            sentence = " ".join(re.sub(r"<!--.*?-->", "", before).split())
            line = text.count("\n", 0, claim.start()) + 1
            question = claim[1].rpartition(".")[0]
            lines.append(
                f'{shown}, line {line}: the data of {question} does not bear out "{sentence}"'
            )
    return lines


def _finding(name: str, findings: Findings) -> object:
    """None if its question is not set, or its findings could not be computed."""
    question, _, key = name.rpartition(".")
    if question not in findings.values:
        return None
    if key not in findings.values[question]:
        known = ", ".join(findings.values[question])
        raise UserError(
            f"solutions/{FILE} uses {name}, but the findings of {question} are {known}."
        )
    return findings.values[question][key]
