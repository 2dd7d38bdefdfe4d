"""Read the calls around given words of a file.

Text finds the candidates and the syntax tree decides, so a file with no candidate is never
parsed.
"""

import re
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice, pairwise

from tree_sitter import Node

from lain_server.impact.dispatch.dialects import dialect_of, patterns_by_name, spellings
from lain_server.impact.dispatch.effort import check_effort
from lain_server.impact.dispatch.forms import (
    ASSIGN,
    Call,
    Form,
    Many,
    Pair,
    each_once,
    folded,
    label,
)
from lain_server.impact.dispatch.lowering import Lowering
from lain_server.impact.dispatch.source import WHOLE_FILE, Span, find_word, source_of
from lain_server.index.graph import Graph
from lain_server.languages import syntax
from lain_server.languages.dispatching.patterns import Dialect, Pattern
from lain_server.languages.registry import extension_of

_CALL_LIKE = frozenset({"call", "index", "member", "assignment", "loop"})
_RECEIVER_REACH = 120
_WORD = re.compile(rb"\w+")
_MAX_CLIMB = 40
_SMALL_FUNCTION_LINES = 2


def calls_around(
    graph: Graph, path: str, words: Collection[str], span: Span = WHOLE_FILE
) -> list[Call]:
    """Every call, lookup, assignment and loop that has one of these words in it."""

    def read() -> list[Call]:
        source = source_of(graph, path)
        return _calls_at(
            path, source, [at for word in words for at in find_word(source, word, span)]
        )

    return graph.remember(("dispatch.around", path, frozenset(words), span), read)


def calls_marked(graph: Graph, path: str, marks: re.Pattern[bytes], span: Span) -> list[Call]:
    source = source_of(graph, path)
    return _calls_at(path, source, [found.start() for found in marks.finditer(source, *span)])


def calls_for(graph: Graph, path: str, patterns: Sequence[Pattern]) -> list[Call]:
    """At least the calls that match these patterns."""
    source = source_of(graph, path)
    wanted: dict[str, list[Pattern]] = {}
    for pattern in patterns:
        for word in spellings(pattern.names):
            wanted.setdefault(word, []).append(pattern)
    offsets = [
        at
        for word, candidates in wanted.items()
        for at in find_word(source, word)
        if any(_may_match(source, at, at + len(word), each) for each in candidates)
    ]
    return _calls_at(path, source, offsets)


def calls_on_line(graph: Graph, path: str, line: int) -> list[Call]:
    def line_starts() -> Sequence[int]:
        return array("L", accumulate(map(len, source_of(graph, path).splitlines(True)), initial=0))

    def read() -> list[Call]:
        starts = graph.remember(("dispatch.lines", path), line_starts)
        span = (starts[line - 1], starts[line]) if line < len(starts) else (0, 0)
        return calls_marked(graph, path, _WORD, span)

    return graph.remember(("dispatch.line", path, line), read)


def lines_with_value(graph: Graph, path: str, string: str) -> list[int]:
    """Where a literal is exactly this string, and is used rather than just standing there."""
    source, dialect = source_of(graph, path), dialect_of(path)
    if not (source and dialect):
        return []
    root, lowering = _parsed(dialect, path, source)
    lines = []
    for at in find_word(source, string):
        for node, parent in pairwise(islice(_ancestors(root, at), 4)):
            shape = dialect.shapes.get(node.type)
            if shape and shape.kind == "string" and label(lowering.form(node)) == string:
                if parent.type != "expression_statement":
                    lines.append(syntax.line(node))
                break
    return lines


def _may_match(source: bytes, start: int, end: int, pattern: Pattern) -> bool:
    if pattern.opening and not re.match(
        rf"(?:<[^()]*>)?\(?(?:{pattern.opening})", source[end : end + 200].decode(errors="replace")
    ):
        return False
    if not pattern.receiver:
        return True
    before = source[max(start - _RECEIVER_REACH, 0) : start].decode(errors="replace").rstrip()
    operator = next((each for each in (".", "->", "::") if before.endswith(each)), "")
    before = before.removesuffix(operator).rstrip("?! \t\n") if operator else ""
    words = re.findall(r"\w+", before)
    # Of a call's result, as in `bind(token).to(...)`, any word nearby may be the name.
    names = words if before.endswith(")") else words[-1:] or [""]
    return any(re.search(pattern.receiver, name, re.IGNORECASE) for name in names)


@lru_cache(maxsize=12)
def _parsed(dialect: Dialect, path: str, source: bytes) -> tuple[Node, Lowering]:
    grammar = dialect.grammars.get(extension_of(path), dialect.grammars[""])
    return syntax.parse(source, *grammar), Lowering(dialect, path, source)


def _ancestors(root: Node, offset: int) -> Iterator[Node]:
    """From the inside out. A comment has none."""
    node = root.descendant_for_byte_range(offset, offset + 1)
    for _ in range(_MAX_CLIMB):
        if node is None or (node.is_extra and not node.is_error):
            return
        yield node
        node = node.parent


def _calls_at(path: str, source: bytes, offsets: Iterable[int]) -> list[Call]:
    dialect = dialect_of(path)
    if not (dialect and (offsets := sorted(offsets))):
        return []
    root, lowering = _parsed(dialect, path, source)
    visited: set[int] = set()
    calls: list[Call] = []
    for offset in offsets:
        check_effort()
        for node in _ancestors(root, offset):
            shape = dialect.shapes.get(node.type)
            # A small anonymous function may only pass the call on, as `lambda: ship()` does.
            is_long = node.end_point[0] - node.start_point[0] > _SMALL_FUNCTION_LINES
            if node.id in visited or (shape and shape.kind == "function" and is_long):
                break
            visited.add(node.id)
            form: Form = None
            if node.type in dialect.decorators or (shape and shape.kind in _CALL_LIKE):
                form = lowering.form(node)
            elif shape and shape.kind == "pair":
                form = _keyed_call(dialect, lowering, node)
            if isinstance(form, Call):
                calls.append(form)
    targets = [each.receiver for each in calls if each.name == ASSIGN]
    stored = {each.place for each in targets if isinstance(each, Call)}
    # An outer node can be the same call in full, as a decorator is, and then takes its place.
    return [call for call in each_once(calls) if call.place not in stored]


def _keyed_call(dialect: Dialect, lowering: Lowering, node: Node) -> Call | None:
    """`{name: value, ...}` as a call of `name:`, with the other entries as named arguments."""
    entry = lowering.form(node)
    if not isinstance(entry, Pair):
        return None
    name = label(entry.key) + ":"
    whole = lowering.form(node.parent) if folded(name) in patterns_by_name(dialect) else None
    if not isinstance(whole, Many):
        return None
    return Call(lowering.name(name, node), (entry.value, *whole.items), node.end_point[0] + 1)
