"""Picks a grammar, and works around the syntax that it lacks."""

import re

from tree_sitter import Node

from lain_server.languages import syntax

TYPED = ("ts", "tsx", "mts", "cts")
_UNKNOWN_WORDS = re.compile(
    rb"(?<=\bexport )type(?= \*)"
    rb"|(?:(?<=<)|(?<=, )|(?<=  )|(?<=\t))(?:in out|in|out)(?= [A-Z]\w*(?:[,>\n]| extends| =))"
    rb"|\baccessor(?= [#\w])"
)
_IMPORT_ARGUMENT = re.compile(rb"""(?<=<)typeof import\(["'][^"'\n]*["']\)""")
# Without a semicolon, a generic call signature is taken for type arguments of the line above.
_BEFORE_SIGNATURE = re.compile(
    rb"([\w>)\]}'\"](?:\s*+(?://.*+|/\*(?:[^*]|\*(?!/))*+\*/))*+\s*\n[ \t]*)[ \t](?=<[A-Z\nc])"
)


def parse(source: bytes, extension: str) -> Node:
    """Every rewrite keeps each byte's position, so that spans and lines stay true."""
    entry = "language_typescript" if extension in ("ts", "mts", "cts") else "language_tsx"
    if extension in TYPED:
        root = syntax.parse(source, "tree_sitter_typescript", entry)
    else:
        root = syntax.parse(source, "tree_sitter_javascript")
    if not root.has_error:
        return root
    simpler = _UNKNOWN_WORDS.sub(lambda found: b" " * len(found[0]), source)
    simpler = _IMPORT_ARGUMENT.sub(lambda found: b"any".ljust(len(found[0])), simpler)
    simpler = _BEFORE_SIGNATURE.sub(rb"\1;", simpler)
    if simpler == source and extension in TYPED:
        return root
    # JavaScript is retried as TypeScript, which reads most of Flow's annotations too.
    return min(root, syntax.parse(simpler, "tree_sitter_typescript", entry), key=_lost_bytes)


def _lost_bytes(root: Node) -> int:
    return sum(1 + error.end_byte - error.start_byte for error in syntax.errors(root))
