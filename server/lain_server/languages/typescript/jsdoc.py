"""Reads the types that JavaScript declares in comments."""

import re
from dataclasses import dataclass, field

from tree_sitter import Node

from lain_server.languages.doctypes import read_type
from lain_server.languages.expressions import NULL, Attr, Builtin, Expr
from lain_server.languages.facts import FILE
from lain_server.languages.syntax import text
from lain_server.languages.typescript.annotations import applied
from lain_server.languages.typescript.forms import array
from lain_server.languages.typescript.reader import Reader
from lain_server.languages.walking import Handlers

_TAG = re.compile(r"@(\w+)\s*\{((?:[^{}]|\{[^{}]*\})*)\}[ \t]*(\[?)([\w$.]*)")
_IMPORT_TAG = re.compile(r"""@import\s*\{([^{}]*)\}\s*from\s*["']([^"']+)""")
_IMPORT_TYPE = re.compile(r"""import\(["']([^"']*)["']\)\.?(.*)""")
_REFERENCE = re.compile(r"""///\s*<reference\s+path=["']([^"']+)""")
_PRIMITIVES = frozenset(["string", "number", "boolean", "symbol", "bigint"])
_CARRIERS = frozenset(
    [
        "export_statement",
        "expression_statement",
        "lexical_declaration",
        "variable_declaration",
        "variable_declarator",
        "assignment_expression",
        "field_definition",
        "pair",
    ]
)


@dataclass
class Documentation:
    parameters: dict[str, Expr] = field(default_factory=dict)
    optional: set[str] = field(default_factory=set)
    returns: Expr = None
    type: Expr = None


_NOTHING = Documentation()


def documentation(reader: Reader, node: Node) -> Documentation:
    """What the comment above `node`, or above the statement that holds it, declares."""
    if not reader.documented:
        return _NOTHING
    while (parent := node.parent) and parent.type in _CARRIERS:
        node = parent
    comment = node.prev_named_sibling
    if comment is None or comment.type != "comment":
        return _NOTHING
    found = Documentation()
    for tag, written, bracket, name in _TAG.findall(text(comment)):
        if tag in ("param", "arg"):
            found.parameters[name] = _type(reader, written, comment)
            if bracket or written.endswith("="):
                found.optional.add(name)
        elif tag in ("return", "returns"):
            found.returns = _type(reader, written, comment)
        elif tag == "type":
            found.type = _type(reader, written, comment)
    return found


def _type(reader: Reader, written: str, comment: Node) -> Expr:
    builder = reader.builder

    def named(name: str, arguments: tuple[Expr, ...]) -> Expr:
        if name == "[]":
            return array(arguments[0])
        if name in ("null", "undefined", "void"):
            return NULL
        if name in _PRIMITIVES or name.lower() in ("any", "object", "function", "unknown"):
            return Builtin(name) if name in _PRIMITIVES else None
        if imported := _IMPORT_TYPE.fullmatch(name):
            first, *rest = (imported[2] or "default").split(".")
            expr = builder.add_import(imported[1], first, "", comment)
        else:
            first, *rest = name.split(".")
            expr = builder.refer(first, comment, "type")
        for part in rest:
            expr = builder.refer(Attr(expr, part), comment, "type")
        return applied(expr, arguments)

    return read_type(written, named)


def _comment(reader: Reader, node: Node) -> Expr:
    """A comment at the top of a file may import types, or name them."""
    if reader.builder.scope != FILE or not reader.at_top:
        return None
    written = text(node)
    if reference := _REFERENCE.match(written):
        reader.builder.add_import("./" + reference[1], "", "", node)
    if not reader.documented:
        return None
    for names, module in _IMPORT_TAG.findall(written):
        for words in filter(None, map(str.split, names.replace("*", " ").split(","))):
            reader.builder.add_import(module, words[0], words[-1], node)
    for tag, type_, _, name in _TAG.findall(written):
        imported = _IMPORT_TYPE.fullmatch(type_.strip())
        if tag == "typedef" and imported and imported[2].isidentifier():
            reader.builder.add_import(imported[1], imported[2], name, node)
    return None


HANDLERS: Handlers = {"comment": _comment}
