"""Conditional compilation. Any branch may be built, but the grammar reads only the first."""

import re

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import Attr
from lain_server.languages.facts import Reference
from lain_server.languages.syntax import line, parse, text

_GRAMMAR = "tree_sitter_c_sharp"
_ALTERNATIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*el")
_CONDITION = re.compile(rb"(?m)^[ \t]*#[ \t]*(?:if|elif|else|endif)\b.*")
_NAME = re.compile(r'"(?:\\.|[^"\\])*"|//.*|^\s*#.*|(\.?)([^\W\d]\w*)')


def parse_csharp(source: bytes) -> Node:
    """All branches one after another, if they make sense that way."""
    if _ALTERNATIVE.search(source):
        root = parse(_CONDITION.sub(lambda match: b" " * len(match[0]), source), _GRAMMAR)
        if not root.has_error:
            return root
    return parse(source, _GRAMMAR)


def mention_skipped(builder: FactsBuilder, branch: Node) -> None:
    """In a branch that was not parsed, a name is looked up and a member's receiver is unknown."""
    for number, written in enumerate(text(branch).split("\n"), line(branch)):
        for dot, name in _NAME.findall(written):
            if name and (dot or name not in builder.variables):
                expr = Attr(None, name) if dot else name
                builder.facts.references.append(Reference(name, expr, number, builder.scope))
