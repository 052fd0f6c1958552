"""The reference's modules, read as text: what each statement defines, and what it uses."""

import ast
import io
import symtable
import tokenize
from dataclasses import dataclass
from pathlib import Path

from marginkit.errors import UserError


@dataclass(frozen=True)
class Import:
    """One imported name: `import module`, or `from module import name`."""

    module: str
    name: str | None = None
    alias: str | None = None

    @property
    def bound_name(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]


def imports_in(node: ast.AST) -> list[Import]:
    found = []
    for inner in ast.walk(node):
        if isinstance(inner, ast.Import):
            found += [Import(alias.name, None, alias.asname) for alias in inner.names]
        elif isinstance(inner, ast.ImportFrom):
            found += [Import(inner.module or "", alias.name, alias.asname) for alias in inner.names]
    return found


def names_used(code: str) -> set[str]:
    """The module-level names that this code reads. Its own local variables are left out."""
    names, scopes = set(), [symtable.symtable(code, "<solution>", "exec")]
    for scope in scopes:
        names |= {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
        scopes += scope.get_children()
    return names


def names_defined(statement: ast.stmt) -> set[str]:
    """The names that a top-level statement binds, or fills in, as `TABLE[key] = value` does."""
    if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Subscript):
        return {ast.unparse(statement.targets[0].value)}
    symbols = symtable.symtable(ast.unparse(statement), "<solution>", "exec").get_symbols()
    return {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}


class Source:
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
                self.imports += imports_in(statement)
            elif not (isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test)):
                self.definitions[statement] = names_defined(statement)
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
