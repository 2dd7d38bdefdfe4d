"""Parse with tree-sitter-bash, and regroup its tree into the pipelines that bash would run.

The grammar hangs a redirection on a whole list, puts the rest of a line inside its heredoc, and
at times runs two lines together. Its tokens are right, so they are flattened and grouped again.
"""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_FLATTENED = {
    *("list", "pipeline", "redirected_statement", "negated_command", "ERROR"),
    *("command", "command_name", "variable_assignments", "declaration_command", "unset_command"),
}
_COMPOUND = {
    *("subshell", "compound_statement", "do_group", "function_definition", "test_command"),
    *("if_statement", "elif_clause", "else_clause", "case_statement", "case_item"),
    *("for_statement", "c_style_for_statement", "while_statement"),
}
_REDIRECTS = {"file_redirect", "herestring_redirect", "heredoc_redirect"}
_HEREDOC_PARTS = {"heredoc_start", "heredoc_body", "heredoc_end"}
_SEPARATORS = {";", "&", "&&", "||", "|", "|&", ";;"}
_UNNAMED_TOKENS = {
    *_SEPARATORS,
    "export",
    "declare",
    "local",
    "readonly",
    "typeset",
    "unset",
    "==",
    "=~",
}

# The grammar's scanner indexes a C table by code point, which can crash beyond ASCII.
_TO_ASCII = bytes(byte if 0 < byte < 128 and byte != 13 else ord("x") for byte in range(256))
_HEREDOC_START = re.compile(rb"(?<!<)<<(?!<)-?[ \t]*(?:['\"]([^'\"\n]*)|\\?([^\s;&|<>()]*))")
# It also overruns its 1 KiB of state when the delimiters of open heredocs do not fit.
_HEREDOC_STATE_BYTES = 900
_MAX_PARSE_SECS = 0.25
_CLOBBERS = re.compile(rb"(>&?(?=!)|>>(?=\|)).")
"""zsh's `>!`, `>&!` and `>>|`, which write as they would without their last character."""
_LINE_BREAK = re.compile(rb"(?<!\\)\n")


class TooComplexError(Exception):
    """The command is past a limit on size, nesting or expansion."""


@dataclass(slots=True)
class Redirect:
    operator: str
    descriptor: str
    target: Node | None
    """A file's name, a here-string, or a heredoc's body."""
    literal: bool = False


@dataclass(slots=True)
class Stage:
    """One command of a pipeline."""

    words: list[Node] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)
    compound: Node | None = None


@dataclass(slots=True)
class Pipeline:
    stages: list[Stage] = field(default_factory=lambda: [Stage()])
    followed_by: str = ";"


class Script:
    def __init__(self, text: str) -> None:
        self._source = text.encode(errors="replace")
        self.root = _parse(_safe_to_parse(self._source))

    def text(self, node: Node) -> str:
        return self.between(node.start_byte, node.end_byte)

    def between(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")

    def pipelines(self, nodes: Iterable[Node]) -> Iterator[Pipeline]:
        pipeline, end = Pipeline(), None
        for node, redirect in self._tokens(nodes):
            stage = pipeline.stages[-1]
            started = stage.words or stage.redirects or stage.compound
            broke = end is not None and _LINE_BREAK.search(self._source, end, node.start_byte + 1)
            if started and (broke or (stage.compound and not redirect and node.is_named)):
                yield pipeline
                pipeline = Pipeline()
                stage = pipeline.stages[-1]
            end = node.end_byte
            if redirect and redirect.target and redirect.target.type != "heredoc_body":
                end = redirect.target.end_byte
            if redirect:
                stage.redirects.append(redirect)
            elif node.type in ("|", "|&"):
                pipeline.stages.append(Stage())
            elif node.type in _SEPARATORS:
                pipeline.followed_by = node.type
                yield pipeline
                pipeline = Pipeline()
            elif node.type in _COMPOUND:
                stage.compound = node
            else:
                stage.words.append(node)
        yield pipeline

    def _tokens(self, nodes: Iterable[Node]) -> Iterator[tuple[Node, Redirect | None]]:
        pending = list(nodes)[::-1]
        while pending:
            node = pending.pop()
            if node.type in _FLATTENED:
                pending += node.children[::-1]
            elif node.type in _REDIRECTS:
                operator, redirect, rest = self._redirect(node)
                yield operator, redirect
                pending += rest[::-1]
            elif node.type in _UNNAMED_TOKENS or (node.is_named and node.type != "comment"):
                yield node, None

    def _redirect(self, node: Node) -> tuple[Node, Redirect, list[Node]]:
        """The operator, its redirection, and what the grammar took for a part of it."""
        rest = list(node.children)
        descriptor = self.text(rest.pop(0)) if rest[0].type == "file_descriptor" else ""
        operator = rest.pop(0)
        if node.type != "heredoc_redirect":
            target = rest.pop(0) if rest and not operator.type.endswith("-") else None
            return operator, Redirect(operator.type, descriptor, target), rest
        parts = {part.type: part for part in rest if part.type in _HEREDOC_PARTS}
        delimiter = self.text(parts["heredoc_start"]) if "heredoc_start" in parts else ""
        literal = any(quote in delimiter for quote in "'\"\\")
        redirect = Redirect(operator.type, descriptor, parts.get("heredoc_body"), literal)
        return operator, redirect, [part for part in rest if part.type not in _HEREDOC_PARTS]


def _parse(source: bytes) -> Node:
    """Recovering from errors can take quadratic time, so the input is cut off at a deadline."""
    from tree_sitter import Parser

    deadline = time.thread_time() + _MAX_PARSE_SECS

    def read(offset: int, _point: object) -> bytes:
        return source[offset : offset + 256] if time.thread_time() < deadline else b""

    root = Parser(_bash()).parse(read).root_node
    if time.thread_time() >= deadline:
        raise TooComplexError
    return root


@cache
def _bash() -> Language:
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _safe_to_parse(source: bytes) -> bytes:
    """The same offsets, without what the scanner cannot take."""
    source = _CLOBBERS.sub(rb"\1 ", source.translate(_TO_ASCII))
    lines = {line.strip(b' \t)"') for line in source.split(b"\n")} - {b""}
    state = 0

    def keep_real_heredoc(start: re.Match[bytes]) -> bytes:
        nonlocal state
        delimiter = start[1] or start[2] or b""
        if delimiter not in lines:
            return b"< " + start[0][2:]
        state += len(delimiter) + 8
        if state > _HEREDOC_STATE_BYTES:
            raise TooComplexError
        return start[0]

    return _HEREDOC_START.sub(keep_real_heredoc, source)
