"""Making source text parse, so that a syntax error costs only the block that holds it.

Every repair keeps the line numbers.
"""

import ast
import re
import string
import warnings
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

MAX_EFFORT = 300_000  # the symbols that one file's repairs may parse in all
SYNTAX_ERROR_MARK = "__syntax_error__"

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation.replace("_", "") + "\n")
_BLOCK_START = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
# A bracket that was typed over the d of def, or before it, closes nothing.
_MISTYPED_DEF = re.compile(r"[)\]}]d?ef\s")
_DEFINITION = re.compile(r"(?:def|class)\s+([^\W\d]\w*)")
_MERGE_MARK = re.compile(r"<{7}|={7}|>{7}")
_INVISIBLE = {0xA0: " ", 0x200B: "", 0xFEFF: "", 0x1A: ""}
_COMMAND = "a notebook command"
_LINE_REPAIRS = [
    (re.compile(r"^(\s*)%run\s+(?:-\w\s+)*(\w+)(?:\.py)?\s*$"), r"\1from \2 import *", "%run"),
    (re.compile(r"^(\s*(?:\w+ ?= ?)?)%time\s+"), r"\1", _COMMAND),
    (
        re.compile(r"^(\s*)(?:(?:\w+ ?= ?)?[%!?].*|[\w.]+\?+|pip3? install .*)$"),
        r"\1pass",
        _COMMAND,
    ),
    (re.compile(r"^```\w*$"), "", "a Markdown fence"),
    (re.compile(r"^([^#'\"]*?)\bprint(?:\s+[^\s(=]|['\"]).*"), r"\1pass", "a Python 2 print"),
]


def size(text: str) -> int:
    """What parsing costs: words, punctuation marks and lines, and a little for length alone."""
    marks = len(text) - len(text.translate(_NO_PUNCTUATION))
    # Python 3.11 rereads an f-string for each of its fields.
    rereading = text.count("{") * len(text) // 20_000
    return len(text.split()) + marks + len(text) // 100 + rereading


def parse(text: str) -> ast.Module | SyntaxError:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        return SyntaxError("it is nested too deeply, or is not text")


class Broken(NamedTuple):
    """A definition that was dropped for a syntax error."""

    first: int  # these three are line numbers
    last: int
    line: int
    reason: str


class Repairs:
    """The repairs to one file, which may be made a cell at a time."""

    def __init__(self) -> None:
        self.effort = 0
        self.broken: dict[str, Broken] = {}  # by name
        self._lines_above = 0
        self._errors: list[str] = []
        self._worked_around: dict[str, list[str]] = defaultdict(list)  # places, by kind
        self._lines: list[str] = []
        self._place: Callable[[int], str] = str

    @property
    def notes(self) -> list[str]:
        return self._errors + [
            f"{first}: worked around {what}" + (f", and {len(rest)} more." if rest else ".")
            for what, (first, *rest) in self._worked_around.items()
        ]

    def apply(self, text: str, place: Callable[[int], str], lines_above: int = 0) -> str:
        """Return text that parses. `place` words a line number. `lines_above` is for a cell."""
        if isinstance(parse(text), ast.Module):
            return text
        self._lines, self._place, self._lines_above = text.split("\n"), place, lines_above
        start = 0
        while start < len(self._lines) and self.effort < MAX_EFFORT:
            start = self._settle_block(start)
        if start < len(self._lines):
            self._errors.append(f"{place(start + 1)}: too many syntax errors to read further.")
            self._lines[start:] = [""] * (len(self._lines) - start)
        return "\n".join(self._lines)

    def _settle_block(self, start: int) -> int:
        """Repair or drop the top-level block at `start`, and return where to carry on."""
        end = own_end = self._next_block(start)
        first_error = None
        while (error := self._error_in(self._lines[start:end])) and self.effort < MAX_EFFORT:
            at = min(start + (error.lineno or 1), end) - 1
            if self._repair_characters(start, at, end, error) or self._repair_line(at):
                continue
            if self._repair_indent(start, at, error):
                return start
            first_error = first_error or error
            if (further := self._run_on(start, end, error)) == end:
                self._drop(start, own_end, first_error)
                return own_end
            end = further
        return start if error else end

    def _next_block(self, start: int) -> int:
        lines = self._lines
        for index in range(start + 1, len(lines)):
            is_inside = _MERGE_MARK.match(lines[index]) and self._is_in_a_body(index)
            is_start = _BLOCK_START.match(lines[index]) or _MISTYPED_DEF.match(lines[index])
            if is_start and not is_inside:
                return index
        return len(lines)

    def _is_in_a_body(self, index: int) -> bool:
        following = (line for line in self._lines[index + 1 : index + 5] if line.strip())
        return next(following, "").startswith((" ", "\t"))

    def _error_in(self, lines: list[str]) -> SyntaxError | None:
        text = "\n".join(lines)
        self.effort += size(text) + 20
        parsed = parse(text)
        return parsed if isinstance(parsed, SyntaxError) else None

    def _run_on(self, start: int, end: int, error: SyntaxError) -> int:
        """A string, a bracket or a decorator carries a block past lines in the first column."""
        lines = self._lines
        if end == len(lines):
            return end
        if "triple-quoted" in error.msg:
            quoted = (i for i in range(end, len(lines)) if '"""' in lines[i] or "'''" in lines[i])
            return self._next_block(next(quoted, len(lines)))
        if "never closed" in error.msg:
            depth = _bracket_depth("".join(lines[start:end]))
            while end < len(lines) and not _DEFINITION.match(lines[end]):
                start, end = end, self._next_block(end)
                if (depth := depth + _bracket_depth("".join(lines[start:end]))) <= 0:
                    break
            return end
        is_continued = lines[end - 1].endswith("\\") and not _DEFINITION.match(lines[end])
        return self._next_block(end) if is_continued or lines[start].startswith("@") else end

    def _repair_line(self, at: int) -> bool:
        for pattern, replacement, what in _LINE_REPAIRS:
            if (repaired := pattern.sub(replacement, self._lines[at])) != self._lines[at]:
                return self._replace(at, [repaired], at, what)
        return False

    def _repair_characters(self, start: int, at: int, end: int, error: SyntaxError) -> bool:
        block = self._lines[start:end]
        if self._lines[at] != self._lines[at].translate(_INVISIBLE):
            visible = [line.translate(_INVISIBLE) for line in block]
            return self._replace(start, visible, at, "an invisible character")
        if isinstance(error, IndentationError) and any("\t" in line for line in block):
            for width in (4, 8, 2):
                spaced = [line.expandtabs(width) for line in block]
                if not isinstance(self._error_in(spaced), IndentationError):
                    return self._replace(start, spaced, at, f"a tab, read as {width} spaces")
        return False

    def _repair_indent(self, start: int, at: int, error: SyntaxError) -> bool:
        """A stray space before a top-level line must not cost the finished block above it."""
        line = self._lines[at]
        above = [text for text in self._lines[start:at] if text.partition("#")[0].strip()]
        if "unexpected indent" in error.msg:
            is_top_level = not above or not _indent(above[-1])
        elif "unindent" in error.msg and len(above) > 1:
            has_returned = above[-1].startswith(f"{_indent(above[1])}return")
            is_outside = len(_indent(line)) < len(_indent(above[1]))
            is_top_level = is_outside and (has_returned or bool(_DEFINITION.match(line.lstrip())))
        else:
            return False
        is_stray = is_top_level and line != line.lstrip()
        return is_stray and self._replace(at, [line.lstrip()], at, "a stray indent")

    def _replace(self, start: int, lines: list[str], at: int, what: str) -> bool:
        self._lines[start : start + len(lines)] = lines
        self._worked_around[what].append(self._place(at + 1))
        return True

    def _drop(self, start: int, end: int, error: SyntaxError) -> None:
        at = min(start + (error.lineno or 1), end) - 1
        # The parser's own line numbers count from the top of the block.
        reason = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
        if _MERGE_MARK.match(self._lines[at]):
            reason = "a merge conflict is unresolved"
        problem = f"{self._place(at + 1)}: {reason}"
        said = f"Syntax error in {problem}{'' if problem.endswith('?') else '.'}"
        defined = _DEFINITION.match(self._lines[start])
        self._lines[start:end] = [""] * (end - start)
        stand = defined and f"def {defined[1]}(*a, **{SYNTAX_ERROR_MARK}): raise SyntaxError"
        if defined and not self._error_in([f"{stand}"]):
            self._lines[start] = f"{stand}({problem!r})"
            first, last, line = (self._lines_above + n for n in (start + 1, end, at + 1))
            self.broken[defined[1]] = Broken(first, last, line, reason)
            self._errors.append(f"{said} It affects {defined[1]} alone.")
        else:
            self._errors.append(f"{said} That block was skipped.")


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _bracket_depth(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
