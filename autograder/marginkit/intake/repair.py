"""Making source text parse, so that a syntax error costs only the block that holds it.

Every repair keeps the line numbers.
"""

import ast
import re
import warnings
from collections.abc import Callable

# Parsing stops once it has read this many characters in all, however the text is broken.
PARSE_BUDGET = 10_000_000
SYNTAX_ERROR_MARK = "__syntax_error__"

_BLOCK_START = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_DEFINITION = re.compile(r"(?:def|class)\s+([^\W\d]\w*)")
_LINE_REPAIRS = [
    (re.compile(r"^(\s*)%run\s+(?:-\w\s+)*(\w+)(?:\.py)?\s*$"), r"\1from \2 import *", "%run"),
    (re.compile(r"^(\s*)%time\s+"), r"\1", "a notebook command"),
    (re.compile(r"^(\s*)(?:[%!?].*|[\w.]+\?+|pip3? install .*)$"), r"\1pass", "a notebook command"),
    (re.compile(r"\bprint(?:\s+[^\s(=]|['\"]).*"), "pass", "a Python 2 print"),
    (re.compile("[\u00a0\u200b\ufeff]"), " ", "an invisible character"),
]


def parse(text: str) -> ast.Module | SyntaxError:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        return SyntaxError("it is nested too deeply, or is not text")


def repair(text: str, place: Callable[[int], str]) -> tuple[str, list[str]]:
    """Return text that parses, and notes on what changed. `place` words a line number."""
    if isinstance(parse(text), ast.Module):
        return text, []
    return _Repair(text, place).run()


class _Repair:
    def __init__(self, text: str, place: Callable[[int], str]) -> None:
        self.lines = text.split("\n")
        self.place = place
        self.notes: list[str] = []
        self.budget = PARSE_BUDGET

    def run(self) -> tuple[str, list[str]]:
        start = 0
        while start < len(self.lines) and self.budget > 0:
            start = self._settle_block(start)
        if start < len(self.lines):
            self.notes.append(f"{self.place(start + 1)}: too many syntax errors to read further.")
            self.lines[start:] = [""] * (len(self.lines) - start)
        return "\n".join(self.lines), self.notes

    def _settle_block(self, start: int) -> int:
        """Repair or drop the top-level block at `start`, and return where the next one starts."""
        end = own_end = self._next_block(start)
        first_error = None
        while (error := self._error_in(self.lines[start:end])) and self.budget > 0:
            if self._repair_line(start, end, error) or self._repair_tabs(start, end, error):
                continue
            first_error = first_error or error
            if end == len(self.lines) or not self._runs_on(end, error):
                self._drop(start, own_end, first_error)
                return own_end
            end = self._next_block(end)
        return start if error else end

    def _next_block(self, start: int) -> int:
        later = range(start + 1, len(self.lines))
        return next((i for i in later if _BLOCK_START.match(self.lines[i])), len(self.lines))

    def _error_in(self, lines: list[str]) -> SyntaxError | None:
        text = "\n".join(lines)
        self.budget -= len(text) + 50
        parsed = parse(text)
        return parsed if isinstance(parsed, SyntaxError) else None

    def _runs_on(self, end: int, error: SyntaxError) -> bool:
        """Whether the block may go on past a line that starts in the first column."""
        if "triple-quoted" in error.msg or self.lines[end - 1].startswith("@"):
            return True
        is_open = "never closed" in error.msg or self.lines[end - 1].endswith("\\")
        return is_open and not _DEFINITION.match(self.lines[end])

    def _repair_line(self, start: int, end: int, error: SyntaxError) -> bool:
        index = min(start + (error.lineno or 1), end) - 1
        for pattern, replacement, what in _LINE_REPAIRS:
            repaired = pattern.sub(replacement, self.lines[index])
            if repaired != self.lines[index]:
                self.lines[index] = repaired
                self.notes.append(f"{self.place(index + 1)}: worked around {what}.")
                return True
        return False

    def _repair_tabs(self, start: int, end: int, error: SyntaxError) -> bool:
        if not isinstance(error, IndentationError):
            return False
        for width in (4, 8, 2):
            spaced = [line.expandtabs(width) for line in self.lines[start:end]]
            if not isinstance(self._error_in(spaced), IndentationError):
                self.lines[start:end] = spaced
                self.notes.append(f"{self.place(start + 1)}: read each tab as {width} spaces.")
                return True
        return False

    def _drop(self, start: int, end: int, error: SyntaxError) -> None:
        # The parser's own line numbers count from the top of the block.
        reason = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
        problem = f"{self.place(min(start + (error.lineno or 1), end))}: {reason}"
        defined = _DEFINITION.match(self.lines[start])
        self.lines[start:end] = [""] * (end - start)
        stand = defined and f"def {defined[1]}(*a, **{SYNTAX_ERROR_MARK}): raise SyntaxError"
        if defined and not self._error_in([f"{stand}"]):
            self.lines[start] = f"{stand}({problem!r})"
            self.notes.append(f"Syntax error in {problem}. It affects {defined[1]} alone.")
        else:
            self.notes.append(f"Syntax error in {problem}. That block was skipped.")
