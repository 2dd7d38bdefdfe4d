"""Parses Kotlin, working around what the grammar refuses."""

import re

from tree_sitter import Node

from lain_server.languages.syntax import errors, parse

_GRAMMAR = "tree_sitter_kotlin"
_BEFORE_CLOSING_BRACE = re.compile(rb"(?<=[^\s{,;])(?<!->) (?=\})")


def parse_kotlin(source: bytes) -> Node:
    """The grammar wants a member ended before `}`, which `class A { fun f() {} }` does not do."""
    root = parse(source, _GRAMMAR)
    if not root.has_error or (ended := _BEFORE_CLOSING_BRACE.sub(b";", source)) == source:
        return root
    return min(root, parse(ended, _GRAMMAR), key=_damage)


def _damage(root: Node) -> int:
    return sum(each.end_byte - each.start_byte + 1 for each in errors(root))
