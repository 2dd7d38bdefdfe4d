"""Read the calls around given words of a file.

Text finds the candidates and the syntax tree decides, so a file with no candidate is never
parsed. Nor is one that the index could not parse.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise

from tree_sitter import Node

from lain_server.impact.dispatch.dialects import dialect_of, patterns_by_name, spellings
from lain_server.impact.dispatch.forms import ASSIGN, Call, Form, Many, Pair, folded, label
from lain_server.impact.dispatch.lowering import Lowering
from lain_server.index.graph import Graph
from lain_server.languages import syntax
from lain_server.languages.dispatching.patterns import Dialect, Pattern
from lain_server.languages.registry import extension_of

Span = tuple[int, int]
WHOLE_FILE: Span = (0, 1 << 31)
_CALL_LIKE = frozenset({"call", "index", "member", "assignment", "loop"})
_WORD_BYTES = frozenset(b"_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
_RECEIVER = re.compile(rb"(\w+|\))[\s?!]*(?:\.|->|::)\s*$")
_MAX_CLIMB = 40
_SMALL_FUNCTION_LINES = 2


def calls_around(
    graph: Graph, path: str, words: Collection[str], span: Span = WHOLE_FILE
) -> list[Call]:
    """Every call, lookup, assignment and loop that has one of these words in it."""

    def read() -> list[Call]:
        source = _source(graph, path)
        return _calls_at(path, source, [at for word in words for at in _find(source, word, span)])

    return graph.remember(("dispatch.around", path, frozenset(words), span), read)


def calls_marked(graph: Graph, path: str, marks: re.Pattern[bytes], span: Span) -> list[Call]:
    source = _source(graph, path)
    return _calls_at(path, source, [found.start() for found in marks.finditer(source, *span)])


def calls_for(graph: Graph, path: str, patterns: Sequence[Pattern]) -> list[Call]:
    """At least the calls that match these patterns."""
    source = _source(graph, path)
    wanted: dict[str, list[Pattern]] = {}
    for pattern in patterns:
        for word in spellings(pattern.names):
            wanted.setdefault(word, []).append(pattern)
    offsets = [
        at
        for word, candidates in wanted.items()
        for at in _find(source, word, WHOLE_FILE)
        if any(_may_match(source, at, at + len(word), each) for each in candidates)
    ]
    return _calls_at(path, source, offsets)


def calls_on_line(graph: Graph, path: str, line: int) -> list[Call]:
    source = _source(graph, path)
    starts = graph.remember(
        ("dispatch.lines", path),
        lambda: [0, *(found.end() for found in re.finditer(b"\n", source)), len(source)],
    )
    span = (starts[line - 1], starts[line]) if line < len(starts) else (0, 0)
    return calls_marked(graph, path, re.compile(rb"\w+"), span)


def lines_with_value(graph: Graph, path: str, string: str) -> list[int]:
    """Where a literal is exactly this string, and is used rather than just standing there."""
    source, dialect = _source(graph, path), dialect_of(path)
    if not (source and dialect):
        return []
    root, lowering = _parsed(dialect, path, source)
    lines = []
    for at in _find(source, string, WHOLE_FILE):
        for node, parent in pairwise(islice(_ancestors(root, at), 4)):
            shape = dialect.shapes.get(node.type)
            if shape and shape.kind == "string" and label(lowering.form(node)) == string:
                if parent.type != "expression_statement":
                    lines.append(syntax.line(node))
                break
    return lines


def _source(graph: Graph, path: str) -> bytes:
    file = graph.file(path)
    return graph.text(path).encode(errors="replace") if file and not file.packed.skipped else b""


def _find(source: bytes, word: str, span: Span) -> Iterator[int]:
    needle = word.encode(errors="replace")
    at = source.find(needle, *span) if needle else -1
    while at >= 0:
        end = at + len(needle)
        if _WORD_BYTES.isdisjoint(source[max(at - 1, 0) : at] + source[end : end + 1]):
            yield at
        at = source.find(needle, end, span[1])


def _may_match(source: bytes, start: int, end: int, pattern: Pattern) -> bool:
    if pattern.opening and not re.match(
        rf"(?:<[^()]*>)?\(?(?:{pattern.opening})", source[end : end + 200].decode(errors="replace")
    ):
        return False
    receiver = pattern.receiver and _RECEIVER.search(source[max(start - 60, 0) : start])
    if not receiver or receiver[1] == b")":
        return True
    return bool(re.search(pattern.receiver, receiver[1].decode(), re.IGNORECASE))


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
    # An outer node can be the same call in full, as a decorator is, so it takes the inner's place.
    calls: dict[tuple[int, str], Call] = {}
    for offset in offsets:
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
                calls[_place(form)] = form
    stored = {_place(each.receiver) for each in calls.values() if each.name == ASSIGN}
    return [call for place, call in calls.items() if place not in stored]


def _place(form: Form) -> tuple[int, str]:
    if not isinstance(form, Call):
        return -1, ""
    return form.callee.offset, form.name.lstrip("@") + label(form.receiver)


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
