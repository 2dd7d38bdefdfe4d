"""Takes apart the declarators of C and C++, which wrap a name inside out."""

from typing import NamedTuple

from tree_sitter import Node

from lain_server.languages.syntax import parts, text

_FUNCTIONS = frozenset({"function_declarator", "abstract_function_declarator"})
_INDIRECT = frozenset({"pointer_declarator", "array_declarator", "reference_declarator"})
_TEMPLATES = frozenset({"template_type", "template_function", "template_method"})


class Declarator(NamedTuple):
    name: Node | None
    call: Node | None
    """The function declarator nearest to the name, whether of a function or a pointer to one."""
    is_function: bool
    is_indirect: bool
    """A pointer, a reference or an array, so that declaring it runs no constructor."""
    extents: list[Node]
    """What else names things: the sizes of arrays, and further lists of parameters."""


def declarator(node: Node | None) -> Declarator:
    call, is_function, is_indirect = None, False, False
    extents: list[Node] = []
    while node and node.type.endswith("declarator") and "binding" not in node.type:
        if node.type in _FUNCTIONS:
            extents += call.children_by_field_name("parameters") if call else ()
            call, is_function = node, True
        elif node.type in _INDIRECT:
            is_function, is_indirect = False, True
            extents += node.children_by_field_name("size")
        inner = (each for each in parts(node) if each.type.endswith(("declarator", "identifier")))
        node = node.child_by_field_name("declarator") or next(inner, None)
    last = path_of(node)[-1] if node else None
    if last and last.type == "operator_cast":
        call, is_function = declarator(last.child_by_field_name("declarator")).call, True
    return Declarator(node, call, is_function, is_indirect, extents)


def path_of(node: Node) -> list[Node]:
    """The steps of `a::b<T>::c`, outermost first."""
    steps = []
    while node.type == "qualified_identifier" and (name := node.child_by_field_name("name")):
        steps += node.children_by_field_name("scope")
        node = name
    return [*steps, node]


def bare(step: Node) -> Node:
    """A step without `template` before it or arguments after it."""
    if step.type == "dependent_name":
        step = step.children[-1]
    return step.children[0] if step.type in _TEMPLATES else step


def spelling(step: Node) -> str:
    name = text(bare(step))
    if step.type == "operator_cast":
        return " ".join(name.partition("(")[0].split())
    return "".join(name.split())
