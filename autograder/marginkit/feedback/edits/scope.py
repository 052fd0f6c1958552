"""What is known of one function's names and expressions, from its text and from a trace."""

import ast
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property

from marginkit.feedback.own_code import Piece
from marginkit.sandbox.protocol import Note

MAX_NAMES = 30
MAX_SHORT_CHARS = 25
MAX_FIELDS = 8  # an object with more is no record
_BLOCKS = ("body", "orelse", "finalbody")
_LOOPS = (ast.For, ast.While)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.List)


class Scope:
    """`root` is a function, with those nested in it, or the assignment of a constant."""

    def __init__(self, piece: Piece, root: ast.stmt, notes: Mapping[ast.AST, Note]) -> None:
        self.piece, self.root, self._notes = piece, root, notes
        self.nodes = list(_editable(root))
        self.parent = {part: node for node in self.nodes for part in ast.iter_child_nodes(node)}
        self.reads = Counter(n.id for n in self.nodes if isinstance(n, ast.Name) and _is_read(n))
        self._kinds: dict[str, Note] = {}
        self._bound_at: dict[str, int] = {}
        self._bound_within: dict[str, list[ast.AST]] = {}
        self._loops: dict[str, list[ast.AST | None]] = {}  # around each binding of a name
        for node in self.nodes:
            if isinstance(node, ast.arg | ast.Name):
                self._learn(node, node.arg if isinstance(node, ast.arg) else node.id)

    def _learn(self, node: ast.arg | ast.Name, name: str) -> None:
        # An object may gain its fields only later, as a model does when it is fitted.
        note, known = self._notes.get(node), self._kinds.get(name)
        if note and (not known or len(note.attributes) > len(known.attributes)):
            self._kinds[name] = note
        if _is_read(node) or name == "_" or len(self._bound_within) >= MAX_NAMES:
            return
        owners = (*_COMPREHENSIONS, ast.Lambda, ast.FunctionDef)
        owner = next((up for up in self.ancestors(node) if isinstance(up, owners)), self.root)
        self._bound_within.setdefault(name, []).append(owner)
        line = owner.lineno - 1 if isinstance(owner, _COMPREHENSIONS) else node.lineno
        self._loops.setdefault(name, []).append(self.loop_around(node))
        self._bound_at[name] = min(self._bound_at.get(name, line), line)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parent:
            node = self.parent[node]
            yield node

    def loop_around(self, node: ast.AST) -> ast.AST | None:
        return next((up for up in self.ancestors(node) if isinstance(up, _LOOPS)), None)

    def is_left_over(self, name: str, node: ast.AST) -> bool:
        """Whether the name, at this node, only holds what some finished loop left in it."""
        around = {None, *self.ancestors(node)}
        return name in self._loops and around.isdisjoint(self._loops[name])

    def text(self, node: ast.expr) -> str:
        """In brackets where it needs them, so that it can be part of a larger expression."""
        text = self.piece.text_of(node)
        return text if isinstance(node, _ATOMS) and "\n" not in text else f"({text})"

    def note(self, node: ast.AST) -> Note | None:
        if isinstance(node, ast.Name) and node not in self._notes:
            return self._kinds.get(node.id)
        return self._notes.get(node)

    def has_run(self, node: ast.AST) -> bool:
        """Whether the statement that holds it was reached. A constant always is."""
        holder = next(up for up in (node, *self.ancestors(node)) if isinstance(up, ast.stmt))
        return holder is self.root or holder in self._notes

    def is_local(self, name: str) -> bool:
        return name in self._bound_within

    def names_at(self, node: ast.expr | ast.stmt) -> dict[str, Note | None]:
        """The local names that have a value there, each with its kind if that was seen."""
        around = {self.root, *self.ancestors(node)}
        return {
            name: self._kinds.get(name)
            for name, owners in self._bound_within.items()
            if around.intersection(owners)
            and self._bound_at[name] < node.lineno + (name in self.parameters)
        }

    def values_at(self, node: ast.expr | ast.stmt) -> dict[str, Note | None]:
        """Those names, and the fields of the records among them."""
        values = self.names_at(node)
        for name, note in list(values.items()):
            if note and len(note.attributes) <= MAX_FIELDS:
                values |= {f"{name}.{field}": None for field in note.attributes}
        return values

    def is_unused(self, value: str) -> bool:
        name, _, field = value.partition(".")
        return field not in self._attributes if field else not self.reads[name]

    def is_forgotten(self, value: str) -> bool:
        """Whether this is a local name, or a field of one, that is never read."""
        name, _, field = value.partition(".")
        if not self.is_local(name):
            return False
        fields = note.attributes if (note := self._kinds.get(name)) else []
        is_field = field in fields and len(fields) <= MAX_FIELDS and name in self.parameters
        return self.is_unused(value if is_field else name)

    @cached_property
    def _attributes(self) -> set[str]:
        return {node.attr for node in self.nodes if isinstance(node, ast.Attribute)}

    @cached_property
    def short_expressions(self) -> dict[str, ast.expr]:
        """Items, fields and calls whose values were seen, by their text."""
        kinds = (ast.Subscript, ast.Attribute, ast.Call)
        seen = [node for node in self.nodes if isinstance(node, kinds) and node in self._notes]
        short = [node for node in seen if len(self.text(node)) <= MAX_SHORT_CHARS]
        return {self.text(node): node for node in short[:MAX_NAMES]}

    @cached_property
    def parameters(self) -> list[str]:
        return [node.arg for node in self.nodes if isinstance(node, ast.arg)]

    def block_of(self, node: ast.stmt) -> list[ast.stmt]:
        blocks = (getattr(self.parent.get(node), field, None) for field in _BLOCKS)
        return next((block for block in blocks if isinstance(block, list) and node in block), [])


def called_name(node: ast.AST) -> str:
    """`sum` for sum(x), np.sum(x) and x.sum() alike."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


def is_a(note: Note | None, kind: str, dtypes: str = "biuf") -> bool:
    return note is not None and note.kind == kind and note.dtype in dtypes


def is_numeric(note: Note | None, dtypes: str = "biuf") -> bool:
    return is_a(note, "array", dtypes) or is_a(note, "number", dtypes)


def _is_read(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)


def _editable(node: ast.AST) -> Iterator[ast.AST]:
    """In the order of the text, without what has no bearing on the result."""
    match node:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print" | "breakpoint"))):
            return
        case ast.JoinedStr() | ast.Assert() | ast.Raise() | ast.pattern() | ast.expr_context():
            return
    yield node
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns", "decorator_list"):
            for part in value if isinstance(value, list) else [value]:
                if isinstance(part, ast.AST):
                    yield from _editable(part)
