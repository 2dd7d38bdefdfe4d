"""Reads Rust's patterns, and binds the variables in them."""

from tree_sitter import Node

from lain_server.languages.expressions import (
    Arguments,
    Attr,
    Builtin,
    Call,
    Each,
    Expr,
    Instance,
    Item,
    Special,
    Text,
)
from lain_server.languages.facts import BUILT, GIVEN
from lain_server.languages.rust.path_reader import PathReader
from lain_server.languages.syntax import parts, text

_TRANSPARENT = frozenset(
    {"mut_pattern", "ref_pattern", "reference_pattern", "captured_pattern", "or_pattern"}
)
_GAP = "remaining_field_pattern"
_MATCHED = {"Some": Builtin("Option"), "Ok": Builtin("Result"), "Err": Builtin("Result")}


class PatternReader(PathReader):
    def bind(self, pattern: Node | None, value: Expr) -> None:
        pending = [(pattern, value)] if pattern else []
        while pending:
            node, value = pending.pop()
            if node.type not in ("identifier", "shorthand_field_identifier"):
                pending += reversed(self._inside(node, self.builder.shared(value)))
            elif (name := text(node))[:1].isupper():  # a constant or a unit variant
                self.path(node)
            else:
                self.builder.bind(name, value)

    def built(self, shape: Expr, fields: Arguments, node: Node) -> None:
        """A literal or a pattern, either of which must account for every field."""
        self.builder.demand(BUILT, Call(Instance(Special("type", (shape,))), fields), node)
        references = self.builder.facts.references
        own = next((each for each in reversed(references[-200:]) if each.expr is shape), None)
        if own and isinstance(shape, Attr):  # a variant's fields are its parameters
            own.arguments = fields

    def _inside(self, node: Node, value: Expr) -> list[tuple[Node, Expr]]:
        """A pattern's own patterns, each with the part of `value` that it gets."""
        kind, inner = node.type, [each for each in node.children if _is_pattern(each)]
        if kind in _TRANSPARENT:
            return [(each, value) for each in inner]
        if kind == "slice_pattern":
            return [(each, value and Each(value)) for each in inner]
        has_gap = any(each.type == _GAP for each in inner)
        if kind == "tuple_pattern":
            if not has_gap:
                self.builder.unpack(value, len(inner), node)
            return [(each, value and key and Item(value, int(key))) for each, key in _places(inner)]
        if kind not in ("tuple_struct_pattern", "struct_pattern") or not inner:
            if kind != "self":
                self.value(node)
            return []
        shape = self.path(inner[0])
        if kind == "tuple_struct_pattern":
            keyed = _places(inner[1:])
            if isinstance(shape, str) and shape in _MATCHED:
                self.builder.demand(GIVEN, value, node, _MATCHED[shape])
            elif not has_gap:
                self.built(shape, Arguments((None,) * len(keyed)), node)
            return [
                (each, key and Special("part", (shape, value, Text(key)))) for each, key in keyed
            ]
        found: list[tuple[Node, Expr]] = []
        for field in inner[1:]:
            if name := field.child_by_field_name("name"):
                part = Special("part", (shape, value, Text(text(name))))
                self.field_of(Instance(Special("type", (shape,))), name)
                found.append((parts(field)[-1] if field.children[-1].is_named else field, part))
        names = (text(each.child_by_field_name("name")) for each in inner[1:])
        fields = tuple([(name, None) for name in names if name])
        self.built(shape, Arguments(keywords=fields, keyword_spread=has_gap), node)
        return [(each, part) for each, part in found if each.type != "field_pattern"]


def _is_pattern(node: Node) -> bool:
    return node.type == "_" or (node.is_named and not node.is_extra)


def _places(patterns: list[Node]) -> list[tuple[Node, str | None]]:
    """Each with its position, which is not known after a `..`."""
    gap = next((at for at, each in enumerate(patterns) if each.type == _GAP), len(patterns))
    return [(each, str(at) if at < gap else None) for at, each in enumerate(patterns)]
