"""Takes values apart as destructuring patterns say."""

from collections.abc import Callable, Iterator

from tree_sitter import Node

from lain_server.languages.expressions import NULL, Attr, Expr, Item, Opaque, either
from lain_server.languages.facts import DROPPED
from lain_server.languages.syntax import parts, text
from lain_server.languages.typescript.reader import Reader, key_name

SHORTHAND = "shorthand_property_identifier_pattern"
_NAMES = ("identifier", SHORTHAND)
_WITH_DEFAULT = ("assignment_pattern", "object_assignment_pattern")


def bound_names(pattern: Node | None) -> Iterator[Node]:
    pending = [pattern]
    while pending:
        if (node := pending.pop()) is None:
            continue
        if node.type in _NAMES:
            yield node
        elif node.type in _WITH_DEFAULT or node.type == "pair_pattern":
            pending.append(node.child_by_field_name("left") or node.child_by_field_name("value"))
        else:
            pending += parts(node)


def destructure(
    reader: Reader, pattern: Node | None, whole: Expr, bind: Callable[[Node, Expr], None]
) -> None:
    """Hands each name, or other target, to `bind` with its part of `whole`."""
    pending = [(pattern, whole)]
    while pending:
        node, value = pending.pop()
        if node is None:
            continue
        form = node.type
        if form in _WITH_DEFAULT:
            default = reader.field(node, "right")
            value = value if default == NULL else either(value, default)
            pending.append((node.child_by_field_name("left"), value))
        elif form == "rest_pattern":
            pending += [(each, value) for each in parts(node)]
        elif form == "object_pattern":
            value = reader.builder.shared(value)
            pending += reversed([_property(reader, each, value) for each in parts(node)])
        elif form == "array_pattern":
            elements = list(_elements(node, reader.builder.shared(value)))
            for _, element in elements[-1:]:
                reader.builder.demand(DROPPED, element, node)
            pending += reversed(elements)
        else:
            bind(node, value)


def bind_locals(
    reader: Reader,
    pattern: Node | None,
    whole: Expr,
    *,
    annotated: bool = False,
    hoisted: bool = False,
) -> None:
    def bind(target: Node, value: Expr) -> None:
        name = text(target)
        if value is None and not hoisted and name not in reader.builder.variables.maps[0]:
            reader.builder.bind(name, Opaque(name))
            return
        slot = reader.reserve(name, followed=target.type == SHORTHAND, hoisted=hoisted)
        reader.fill(slot, value, annotated=annotated)

    if pattern and pattern.type == "identifier":
        bind(pattern, whole)
    else:
        destructure(reader, pattern, whole, bind)


def _property(reader: Reader, node: Node, whole: Expr) -> tuple[Node | None, Expr]:
    if node.type == "rest_pattern":
        return node, whole
    key = node.child_by_field_name("key")
    target = node.child_by_field_name("value") if key else node
    key = key or node.child_by_field_name("left") or node
    if key.type == "computed_property_name":
        reader.value(key)
        return target, Item(whole)
    return target, reader.builder.refer(Attr(whole, key_name(key)), key)


def _elements(pattern: Node, whole: Expr) -> Iterator[tuple[Node, Expr]]:
    position = 0
    for each in pattern.children:
        if each.type == ",":
            position += 1
        elif each.is_named and not each.is_extra:
            yield each, whole if each.type == "rest_pattern" else whole and Item(whole, position)
