"""The reference's modules, read as text: what each statement defines, and what it uses."""

import ast
import io
import tokenize
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from marginkit.errors import UserError
from marginkit.program.names import binds


@dataclass(frozen=True)
class Import:
    """One imported name: `import module`, or `from module import name`."""

    module: str
    name: str | None = None
    alias: str | None = None

    @property
    def bound_name(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]


def imports_in(statements: Iterable[ast.Import | ast.ImportFrom]) -> list[Import]:
    found = []
    for node in statements:
        if isinstance(node, ast.Import):
            found += [Import(alias.name, None, alias.asname) for alias in node.names]
        else:
            found += [Import(node.module or "", alias.name, alias.asname) for alias in node.names]
    return found


class SolutionFile:
    """One file of solutions/."""

    def __init__(self, path: Path) -> None:
        try:
            with tokenize.open(path) as file:
                self.text = file.read()
            self.tree = ast.parse(self.text)
        except (SyntaxError, UnicodeDecodeError) as error:
            raise UserError(f"{path} is not valid Python: {error}") from None
        self.imports: list[Import] = []
        self.definitions: dict[ast.stmt, set[str]] = {}
        for statement in self.tree.body:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                self.imports += imports_in([statement])
            elif not (isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test)):
                self.definitions[statement] = {*binds(statement), *_alters(statement)}
        self.functions = {s.name: s for s in self.tree.body if isinstance(s, ast.FunctionDef)}

    def whole(self, statement: ast.stmt) -> str:
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
        return "\n".join(self.text.split("\n")[first - 1 : statement.end_lineno])

    def signature(self, function: ast.FunctionDef) -> str:
        """From `def` to the colon, laid out as it was written, without comments."""
        text = ast.get_source_segment(self.text, function) or ""
        lines, depth = text.split("\n"), 0
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            row, column = token.start
            if token.type == tokenize.COMMENT:
                lines[row - 1] = lines[row - 1][:column].rstrip()
            depth += (token.string in ("(", "[", "{")) - (token.string in (")", "]", "}"))
            if token.string == ":" and depth == 0:
                break
        return "\n".join(filter(None, [*lines[: row - 1], lines[row - 1][: column + 1]]))

    def docstring(self, node: ast.Module | ast.FunctionDef) -> str:
        """The docstring as it was written, quotes included, or "" if there is none."""
        if ast.get_docstring(node) is None:
            return ""
        return ast.get_source_segment(self.text, node.body[0]) or ""


def _alters(statement: ast.stmt) -> Iterator[str]:
    """The names whose objects a statement may change, as `TABLE[0] = 1` or `TABLE.sort()` do."""
    for node in ast.walk(statement):
        target: ast.expr
        match node:
            case ast.Expr(value=ast.Call(func=target)):
                pass
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                target = node
            case _:
                continue
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
            if isinstance(target, ast.Name):
                yield target.id
