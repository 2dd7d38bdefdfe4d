"""The state of the walk over a PHP file, and PHP's rules for names, which need no other file."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    NULL,
    Arguments,
    Attr,
    Builtin,
    Expr,
    Instance,
    Namespace,
    Super,
    This,
)
from lain_server.languages.facts import UseKind
from lain_server.languages.syntax import text
from lain_server.languages.untyped import UntypedWalker
from lain_server.languages.walking import Handlers

NAMES = ("name", "qualified_name", "relative_name", "relative_scope")
SCALAR = Builtin("scalar")
_SCALARS = frozenset(
    ["string", "int", "integer", "float", "bool", "boolean", "true", "false", "resource"]
)
_ARRAYS = frozenset(["array", "[]", "list", "iterable", "non-empty-array", "non-empty-list"])
_ANYTHING = frozenset(["mixed", "object", "callable"])


def array(element: Expr) -> Expr:
    return Builtin("array", (element,))


class Reader(UntypedWalker):
    name_types = ("name",)

    def __init__(self, builder: FactsBuilder, handlers: Handlers) -> None:
        super().__init__(builder, handlers)
        self.aliases: dict[str, str] = {}
        """The full dotted name for each class or namespace that `use` brings in, in lower case."""
        self.templates: set[str] = set()
        """The type parameters that docblocks have declared."""
        self.documented: set[str] = set()
        """The variables whose next assignment has its type in a comment."""

    def qualified(self, written: str) -> Expr:
        """The class, or the name with a backslash in it, that is written so."""
        first, *rest = written.split("\\")
        own = self.builder.namespace
        start = {"": "", "namespace": own}.get(first, self.aliases.get(first.lower()))
        steps = [own, first, *rest] if start is None else [start, *rest]
        namespace, _, name = ".".join(filter(None, steps)).rpartition(".")
        return Attr(Namespace(namespace), name)

    def class_named(
        self, written: str, place: Node, kind: UseKind, arguments: Arguments | None = None
    ) -> Expr:
        if written == "parent":
            return Super()
        if written not in ("self", "static"):
            return self.builder.refer(self.qualified(written), place, kind, arguments)
        if arguments is not None and (name := self.definitions[self.enclosing_type].name):
            self.builder.refer(This(static=True), place, kind, arguments, name=name)
        return This(static=True)

    def class_of(
        self, node: Node | None, kind: UseKind = "value", arguments: Arguments | None = None
    ) -> Expr:
        """A class by its name, or by an expression."""
        if node and node.type in NAMES:
            return self.class_named(text(node), node, kind, arguments)
        return self.value(node)

    def global_named(
        self, node: Node, kind: UseKind = "value", arguments: Arguments | None = None
    ) -> Expr:
        """A function or a constant."""
        written = text(node)
        expr = self.qualified(written) if "\\" in written else written
        return self.builder.refer(expr, node, kind, arguments)

    def typed(self, written: str, arguments: tuple[Expr, ...], place: Node) -> Expr:
        """A value of the type that is written so, in code or in a docblock."""
        lower = written.lower()
        if lower in _ARRAYS:
            return array(arguments[-1] if arguments else None)
        if lower in ("null", "void", "never"):
            return NULL
        if lower in ("self", "static", "$this"):
            return This()
        if lower == "class-string" and arguments:
            return arguments[0]
        if lower in _ANYTHING or written.startswith("$"):
            return None
        if lower in _SCALARS or "-" in written or ":" in written:
            return SCALAR
        if written in self.templates:
            return Instance(written)
        return Instance(self.class_named(written, place, "type"), arguments)
