"""What every student was given, which counts for nothing."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from marginkit.assignment.inputs import files_matching, solution_files
from marginkit.assignment.layout import Assignment
from marginkit.program.repair import Repairs, parse
from marginkit.similarity.operations import OperationReader, Value, imported_names
from marginkit.similarity.parts import phrases, word_pieces
from marginkit.similarity.submitted_code import SubmittedCode
from marginkit.written.texts import read_text

_FENCED = re.compile(r"^```[^\n]*\n(.*?)^```", re.MULTILINE | re.DOTALL)


class Handout(NamedTuple):
    provided: dict[str, bytes]
    shapes: frozenset[int]  # of its statements, whatever their variables are called
    phrases: frozenset[int]


def read_handout(assignment: Assignment) -> Handout:
    manifest = assignment.manifest
    provided = {name: (assignment.code / name).read_bytes() for name in manifest.code.provided}
    files = files_matching(assignment.root, ["student/**/*", *manifest.handout.files])
    prose = [question.wording for question in manifest.questions.values()]
    code = []
    for name, content in files.items():
        if text := read_text(name, content):
            prose += text.prose + text.code  # a template's docstrings are quoted too
            code += text.code
    for block in _FENCED.findall("\n".join(prose)):
        # Pseudocode is not Python, but some of its lines are.
        code += [block, *(line.strip() for line in block.split("\n"))]

    solutions = SubmittedCode(solution_files(assignment), manifest, provided, ())
    list(solutions.task_parts({id: t for id, t in manifest.tasks.items() if t.mode == "given"}))
    given_phrases = {phrase for text in prose for phrase, _ in phrases(word_pieces(text))}
    return Handout(
        provided, frozenset({*solutions.shapes, *_shapes(code)}), frozenset(given_phrases)
    )


def _shapes(blocks: list[str]) -> Iterator[int]:
    imported: dict[str, Value] = {}  # a later cell or example relies on an earlier one's imports
    for block in blocks:
        tree = parse(Repairs().apply(block, str))
        for node in tree.body if isinstance(tree, ast.Module) else []:
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported |= imported_names(node)
            reader = OperationReader(imported, (), ())
            reader.statement(node)
            yield from reader.shapes
