"""String literals, with their interpolations and placeholders as holes."""

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from lain_server.impact.dispatch.forms import Form, Pair, Text, label
from lain_server.languages import syntax

_CONTENT = re.compile(r"content|fragment|_text|escape")
_DELIMITER = re.compile(r"_(start|end|quote)$")
_PLACEHOLDER = re.compile(r"%(?:\((\w+)\))?[-+\d.]*[sdvirq@]|\{(\w*)[^{}]*\}")


def string_form(
    node: Node, lower: Callable[[Node], Form], name: Callable[[str, Node], Form]
) -> Text:
    children = syntax.parts(node)
    if not children:
        return Text((syntax.text(node).lstrip(":").strip("\"'` "),))
    parts: list[str | Form] = []
    for before, child in zip([None, *children], children, strict=False):
        # One grammar leaves `$name` as two pieces of text.
        if (
            parts
            and syntax.text(before) == "$"
            and (variable := re.match(r"\w+", syntax.text(child)))
        ):
            head = str(parts.pop()).removesuffix("$")
            parts += [head, name(variable[0], child), variable.string[variable.end() :]]
        elif _CONTENT.search(child.type):
            joined = parts.pop() if parts and isinstance(parts[-1], str) else ""
            parts.append(f"{joined}{syntax.text(child)}")
        elif not _DELIMITER.search(child.type):
            parts.append(lower(child))
    return Text(tuple(parts) or ("",))


def filled(template: Text, arguments: Sequence[Form]) -> Text:
    """`"a%s" % b` and `"a{}".format(b)` as if they were interpolated."""
    named = {label(each.key): each.value for each in arguments if isinstance(each, Pair)}
    waiting = (each for each in arguments if not isinstance(each, Pair))
    parts: list[str | Form] = []
    for part in template.parts:
        if not isinstance(part, str):
            parts.append(part)
            continue
        start = 0
        for hole in _PLACEHOLDER.finditer(part):
            name = hole[1] or hole[2] or ""
            value = named.get(name) if name.isidentifier() else next(waiting, None)
            parts += [part[start : hole.start()], value]
            start = hole.end()
        parts.append(part[start:])
    return Text(tuple(part for part in parts if part != "") or ("",))
