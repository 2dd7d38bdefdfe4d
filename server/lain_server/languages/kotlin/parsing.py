"""Parses Kotlin, working around what the grammar refuses or misreads."""

import re

from tree_sitter import Node

from lain_server.languages.nominal.parsing import reparsed
from lain_server.languages.syntax import parse

_GRAMMAR = "tree_sitter_kotlin"
_MAX_ROUNDS = 4
_BRACKETS = rb"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_ANNOTATION = re.compile(rb"((?:\s|//.*\n)*)@([\w.]+(?:%s)?)( ?)" % _BRACKETS)
_BEFORE_CLOSING_BRACE = re.compile(rb"(?<=[^\s{,;])(?<!->) (?=\})")
_CONSTRUCTOR_BELOW = re.compile(
    rb"\bclass \w+(?:<[^{}()\n]*>)?"
    rb"(?:\s+(?:@[\w.]+(?:%s)?|private|internal|public|protected|actual))*\s+constructor\b"
    % _BRACKETS
)


def parse_kotlin(source: bytes) -> Node:
    root, mended = parse(source, _GRAMMAR), source
    if b"constructor" in source:
        # A primary constructor on a line of its own is taken for a statement.
        mended = _CONSTRUCTOR_BELOW.sub(lambda match: match[0].replace(b"\n", b" "), mended)
    if root.has_error:
        # A member must be ended before `}`, which `class A { fun f() {} }` does not do.
        mended = _BEFORE_CLOSING_BRACE.sub(b";", mended)
    root = reparsed(root, source, mended, _GRAMMAR)
    for _ in range(_MAX_ROUNDS):  # mending one declaration may expose the next
        if (detached := _with_annotations_detached(root, mended)) == mended:
            break
        root, mended = reparsed(root, source, detached, _GRAMMAR), detached
    return root


def _with_annotations_detached(root: Node, source: bytes) -> bytes:
    """`@A annotation class B` may be misread as an expression. `A; annotation class B` is not."""
    mended = bytearray(source)
    for node in root.children:
        start = node.start_byte
        while node.type == "annotated_expression" and (match := _ANNOTATION.match(source, start)):
            mended[start : match.end()] = b"%s %s%s" % (match[1], match[2], match[3] and b";")
            start = match.end()
    return bytes(mended)
