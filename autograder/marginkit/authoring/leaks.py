"""Searching a handout for anything that students must not have."""

import ast
import itertools
import re
from collections.abc import Iterator, Mapping

from marginkit.assignment.inputs import files_matching, solution_files
from marginkit.assignment.layout import Assignment
from marginkit.authoring.allowlist import staff_only_files
from marginkit.intake.files import SubmissionFiles
from marginkit.intake.text import decode
from marginkit.program.reader import read_program
from marginkit.written.key import answer_key

# Shorter than these, a match could be chance.
CODE_CHARS = 60
PHRASE_WORDS = 10


def find_leaks(assignment: Assignment, handout: Mapping[str, bytes]) -> list[str]:
    """A line for each find. Code is matched whatever its spacing, and prose whatever its markup."""
    code, phrases = dict(_secret_code(assignment)), dict(_secret_phrases(assignment))
    for question in assignment.manifest.questions.values():
        for phrase in _phrases(question.wording):
            phrases.pop(phrase, None)  # an answer may quote its question
    numbers = {
        rf"\b{re.escape(id)}\b[^\d\n]{{0,30}}\n*\W*{value:g}(?![.\d]*\d| (bonus )?points?\b)": id
        for id, values in answer_key(assignment).accepted.items()
        for value in values
    }
    leaks = []
    for name, content in handout.items():
        text = content.decode(errors="replace")
        squeezed = _squeeze(
            text.replace("\\n", "\n") + (_unparsed(text) if name.endswith(".py") else "")
        )
        found = {what for secret, what in code.items() if secret in squeezed}
        found |= {phrases[phrase] for phrase in _phrases(text) if phrase in phrases}
        found |= {f"the answer to {id}" for told, id in numbers.items() if re.search(told, text)}
        leaks += [f"{name} holds {what}" for what in sorted(found)]
    return leaks


def _secret_code(assignment: Assignment) -> Iterator[tuple[str, str]]:
    root, manifest = assignment.root, assignment.manifest
    program = read_program(SubmissionFiles(solution_files(assignment)), assignment)
    given = [task.function for task in manifest.tasks.values() if task.mode == "given"]
    handed_out = {name for function in given for name in program.names_used_by(function)}
    handed_out -= {task.function for task in manifest.scored_tasks.values()}
    folders = [
        assignment.autograder / name for name in ("checks/hidden", "mistakes", "alternatives")
    ]
    paths = [
        path
        for path in assignment.solutions.glob("*.py")
        if path.name not in manifest.code.provided
    ]
    paths += [path for folder in folders for path in folder.rglob("*.py")]
    paths += [root / name for name in staff_only_files(assignment) if name.endswith(".py")]
    secrets: dict[str, str] = {}
    public: set[str] = set()
    for path in paths:
        is_solution = path.parent == assignment.solutions
        for node in ast.parse(path.read_bytes()).body:
            name = getattr(node, "name", "")
            what = f"code of {name or 'a table'} from {path.relative_to(root).as_posix()}"
            runs = _runs(node, CODE_CHARS // 2 if is_solution else CODE_CHARS)
            if is_solution and name in handed_out:
                public.update(runs)
            elif name or not is_solution:
                secrets |= dict.fromkeys(runs, what)
    yield from ((run, what) for run, what in secrets.items() if run not in public)


def _runs(node: ast.stmt, enough: int) -> Iterator[str]:
    """Pairs of neighbouring statements, and any statement that is a whole body."""
    for block in ast.walk(node):
        body = (
            [block]
            if block is node and isinstance(node, ast.Assign)
            else getattr(block, "body", [])
        )
        if isinstance(body, list) and not isinstance(block, ast.ClassDef):
            lines = [_squeeze(ast.unparse(s)) for s in body if not _is_docstring(s)]
            is_whole = len(lines) == 1 and isinstance(block, ast.FunctionDef | ast.Assign)
            is_whole = is_whole and not isinstance(body[-1], ast.Expr)  # that only passes a call on
            for run in lines if is_whole else map("".join, itertools.pairwise(lines)):
                if len(run) >= enough:
                    yield run


def _secret_phrases(assignment: Assignment) -> Iterator[tuple[str, str]]:
    for id, question in assignment.manifest.questions.items():
        for item in question.rubric:
            yield from ((phrase, f"the rubric of {id}") for phrase in _phrases(item.text))
    patterns = ["solutions/answers.md", *assignment.manifest.handout.staff_only]
    for name, content in files_matching(assignment.root, patterns).items():
        if name.endswith(".py"):
            values = [n.value for n in ast.walk(ast.parse(content)) if isinstance(n, ast.Constant)]
            passages = [value for value in values if isinstance(value, str)]
        else:
            passages = re.split(r"(?m)^#.*$", decode(content))
        for passage in passages:
            yield from ((phrase, f"text from {name}") for phrase in _phrases(passage))


def _phrases(text: str) -> Iterator[str]:
    words = re.findall(r"[a-z]+", text.replace("\\n", " ").lower())
    return (" ".join(words[i : i + PHRASE_WORDS]) for i in range(len(words) - PHRASE_WORDS + 1))


def _squeeze(code: str) -> str:
    return re.sub(r"[\s\"'\\,]", "", code)


def _unparsed(text: str) -> str:
    """Without comments, which could come between two statements."""
    try:
        return ast.unparse(ast.parse(text))
    except SyntaxError:
        return ""


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
