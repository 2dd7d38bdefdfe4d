"""Reads Rust's paths and types. A reference is read as what it refers to."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    NULL,
    Arguments,
    Attr,
    Builtin,
    Expr,
    Instance,
    Lambda,
    Special,
    This,
    either,
)
from lain_server.languages.facts import UseKind
from lain_server.languages.syntax import child, parts, text
from lain_server.languages.walking import Walker

FIELD = "."
"""Starts the name in a field's `Attr`, since a type may have a method of the same name."""
KEYWORDS = frozenset({"self", "super", "crate", "$crate"})
_SCOPED = frozenset({"scoped_identifier", "scoped_type_identifier"})
_GENERIC = frozenset({"generic_type", "generic_type_with_turbofish"})
_SEGMENTS = frozenset({"identifier", "type_identifier", "primitive_type", "metavariable"})
_PRELUDE = frozenset({"Some", "None", "Ok", "Err"})
_MAX_SEGMENTS = 32


class PathReader(Walker):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.on("type_identifier scoped_type_identifier generic_type", self.named_type)
        self.on("primitive_type", lambda node: Builtin(text(node)))
        self.on("reference_type pointer_type dynamic_type abstract_type type_binding", self._inner)
        self.on("higher_ranked_trait_bound", self._inner)
        self.on("bounded_type trait_bounds", self._bounds)
        self.on("array_type", self._array_type)
        self.on("tuple_type", self.tuple_of)
        self.on("function_type", self._function_type)
        self.on("unit_type never_type lifetime removed_trait_bound", lambda _: NULL)

    def path(self, node: Node, kind: UseKind = "value", given: Arguments | None = None) -> Expr:
        segments = []
        while node.type in _SCOPED or node.type in _GENERIC:
            if node.type in _GENERIC:
                self.field(node, "type_arguments")
                node = node.children[0]
                continue
            segments.append(node.children[-1])
            if (prefix := node.child_by_field_name("path")) is None:
                return self.segments(segments[::-1], kind, given, "extern")
            node = prefix
        if node.type in _SEGMENTS or node.type in KEYWORDS:
            return self.segments([node, *segments[::-1]], kind, given)
        base = self._qualified_type(node) if node.type == "bracketed_type" else self.value(node)
        if base is None and segments:
            return self.builder.member(None, segments[0], kind, given)
        return self.segments(segments[::-1], kind, given, Special("type", (base,))) or base

    def segments(
        self, nodes: list[Node], kind: UseKind, given: Arguments | None = None, base: Expr = None
    ) -> Expr:
        """Records `a::b::c`, of which only the last is used as `kind`."""
        if not nodes:
            return None
        builder, name = self.builder, text(nodes[-1])
        if len(nodes) > 1 or base is not None:
            expr: Expr = Attr(self.prefixes(nodes[:-1], "type", base), name)
        elif name in builder.variables:
            return builder.variables[name]
        elif name == "Self" or name in _PRELUDE:
            return This(static=True) if name == "Self" else name
        else:
            expr = name
        return expr if name in KEYWORDS else builder.refer(expr, nodes[-1], kind, given, name=name)

    def prefixes(self, nodes: list[Node], kind: UseKind, base: Expr = None) -> Expr:
        """Records modules and types, which have a namespace of their own apart from functions."""
        for node in nodes[-_MAX_SEGMENTS:]:
            name = text(node).lstrip("$")
            expr: Expr = name if base is None else Attr(base, name)
            if name == "Self":
                expr = This(static=True)
            elif name not in KEYWORDS:
                self.builder.refer(Special("prefix", (expr,)), node, kind, name=name)
            base = Special("type", (expr,)) if name[:1].isupper() else expr
        return base

    def field_of(self, base: Expr, name: Node, kind: UseKind = "value") -> Expr:
        field = Attr(base, FIELD + text(name))
        if name.type != "integer_literal":
            self.builder.refer(field, name, kind, name=text(name))
        return field

    def named_type(self, node: Node, kind: UseKind = "type") -> Expr:
        if node.type in _GENERIC:
            arguments = self.type_arguments(node)
            return Instance(self.path(node.children[0], kind), arguments)
        if node.type == "type_identifier":
            name = text(node)
            if name in ("Self", "_"):
                return This() if name == "Self" else None
            return Instance(self.builder.refer(name, node, kind, name=name))
        return Instance(self.path(node, kind)) if node.type in _SCOPED else self.value(node)

    def type_arguments(self, node: Node) -> tuple[Expr, ...]:
        written = parts(node.child_by_field_name("type_arguments"))
        return tuple([self.value(each) for each in written if each.type != "lifetime"])

    def type_parameters(self, node: Node) -> tuple[tuple[str, Expr], ...]:
        """Each with its bounds, those of the `where` clause too."""
        bounds: dict[str, Expr] = {}
        declared = parts(node.child_by_field_name("type_parameters"))
        for each in declared + parts(child(node, "where_clause")):
            name = each.child_by_field_name("name") or each.child_by_field_name("left")
            bound = self.field(each, "bounds")
            self.field(each, "default_type")
            if name and name.type in ("type_identifier", "identifier"):
                known = filter(None, (bounds.get(text(name)), bound))
                bounds[text(name)] = either(*known)
            elif name:
                self.value(name)
        return tuple([(name, None if each == NULL else each) for name, each in bounds.items()])

    def tuple_of(self, node: Node) -> Expr:
        return Builtin("tuple", tuple([self.value(each) for each in parts(node)]))

    def _qualified_type(self, node: Node) -> Expr:
        """`<T as Trait>`."""
        inner = child(node, "qualified_type")
        if inner is None:
            return self.last(node)
        type_, trait = self.field(inner, "type"), self.field(inner, "alias")
        return type_ or trait

    def _inner(self, node: Node) -> Expr:
        return self.value(node.children[-1])

    def _bounds(self, node: Node) -> Expr:
        return either(*map(self.value, parts(node)))

    def _array_type(self, node: Node) -> Expr:
        self.field(node, "length")
        return Builtin("slice", (self.field(node, "element"),))

    def _function_type(self, node: Node) -> Expr:
        parameters = [
            self.last(each) if each.type == "parameter" else self.value(each)
            for each in parts(node.child_by_field_name("parameters"))
        ]
        return Lambda(self.field(node, "return_type"), tuple(parameters))
