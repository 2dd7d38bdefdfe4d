"""Reads the preprocessor's directives. Macros are definitions, and are not expanded."""

import re

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import Attr, Text
from lain_server.languages.facts import FILE, Parameter, Reference
from lain_server.languages.syntax import child, line, parts, text

INCLUDE = "include "
"""With a file's name, the note of a file that includes one so named."""
PASTED = "pasted"
"""The note of the fixed parts of names that `##` builds."""

_TOKEN = re.compile(
    r"""//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\d\w*"""
    r"|(?P<before>\.|->|\#\#)?[ ]*(?P<name>[^\W\d]\w*)(?=[ ]*(?P<after>\(|\#\#)?)"
)
_KEYWORD = re.compile(
    r"break|case|char|const|defined|do|double|else|extern|float|for|if|inline|int|long|return"
    r"|short|sizeof|static|struct|switch|unsigned|void|while|__VA_ARGS__"
)
_STRING = re.compile(r'"([^"\\]{0,200})"')


def read_include(builder: FactsBuilder, node: Node) -> None:
    """The import's module keeps its quotes or angle brackets."""
    path = text(node.child_by_field_name("path")).replace("\\", "/")
    if path.startswith(('"', "<")):
        builder.add_import(path, "", "", node)
        builder.facts.notes[INCLUDE + path[1:-1].rpartition("/")[2]] = []


def read_macro(builder: FactsBuilder, node: Node, is_header: bool) -> None:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("value")
    if name is None or (body is None and _is_guard(builder, node, name)):
        return
    written = node.child_by_field_name("parameters")
    names = [text(each) for each in parts(written)]
    index = builder.define(name, "function" if written else "variable", node, body=body, owner=FILE)
    with builder.inside(index) as macro:
        macro.namespace, macro.exported = "", is_header
        if written:
            rest = [Parameter("", "variadic", True)] if child(written, "...") else []
            macro.parameters = (*map(Parameter, names), *rest)
        elif literal := _STRING.fullmatch(text(body).strip()):
            macro.type = Text(literal[1])
        if body:
            # The grammar ends a body at a comment, though a backslash may carry it on.
            read_words(builder, _body_from(builder.source, body.start_byte), line(body), names)


def read_words(builder: FactsBuilder, code: str, first_line: int, hidden: list[str]) -> None:
    """Records the names in code that was not parsed."""
    number, counted = first_line, 0
    for found in _TOKEN.finditer(code):
        name, before, after = found["name"], found["before"], found["after"]
        if not name or name in hidden or _KEYWORD.fullmatch(name):
            continue
        if "##" in (before, after):
            builder.facts.notes.setdefault(PASTED, []).append(name)
            continue
        number, counted = number + code.count("\n", counted, found.start()), found.start()
        expr = Attr(None, name) if before else name
        builder.facts.references.append(
            Reference(name, expr, number, builder.scope, "call" if after else "value")
        )


def _body_from(source: bytes, start: int) -> str:
    end = source.find(b"\n", start)
    while end > 0 and source[end - 1 : end] == b"\\":
        end = source.find(b"\n", end + 1)
    return source[start : end if end > 0 else None].decode(errors="replace")


def _is_guard(builder: FactsBuilder, node: Node, name: Node) -> bool:
    before = builder.source[max(node.start_byte - 200, 0) : node.start_byte]
    return before.split()[-2:] == [b"#ifndef", name.text]
