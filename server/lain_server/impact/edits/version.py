"""One version of a file, as definitions whose code can be compared."""

from functools import cached_property

from lain_server.index.graph import Graph
from lain_server.languages.extraction import code_in, digest_of
from lain_server.languages.facts import CALLABLES
from lain_server.languages.symbols import Symbol

Group = list[Symbol]
"""The definitions of one qualified name: overloads, or a getter and its setter."""

_DATA = frozenset({"variable", "field"})


class Version:
    def __init__(self, graph: Graph, path: str, source: bytes | None) -> None:
        """A file that does not exist counts as an empty one."""
        self.exists = source is not None
        held = graph.file(path)
        is_held = held is not None and held.digest == digest_of(source or b"")
        self.file = held if held and is_held else graph.parse(path, source or b"")
        self.source = b"" if self.file.packed.skipped else code_in(path, source or b"").text
        self._lexicon = self.file.language.lexicon

    @cached_property
    def groups(self) -> dict[str, Group]:
        groups: dict[str, Group] = {}
        for symbol in self.file.symbols:
            groups.setdefault(symbol.qualified, []).append(symbol)
        return groups

    def is_embedded(self, group: Group) -> bool:
        """Written inside a function, as a local is, or a field that a method assigns."""
        start, end = group[0].definition.span
        return any(low < start and end <= high for low, high in self._function_spans)

    def whole_text(self, group: Group) -> bytes:
        return b"\n".join([self._text(symbol) for symbol in group])

    def own_text(self, group: Group) -> bytes:
        """A class without its members; a function with everything in it."""
        return b"\n".join(self._own_text(symbol) for symbol in group)

    def own_tokens(self, group: Group) -> list[str]:
        return self._tokens(self.own_text(group))

    def whole_tokens(self, group: Group) -> list[str]:
        return self._tokens(self.whole_text(group))

    def header(self, symbol: Symbol) -> tuple[str, ...]:
        """The signature's tokens. The value of a variable is not part of it."""
        definition = symbol.definition
        text = self._text(symbol).decode(errors="replace")
        tokens = self._lexicon.tokens(_as_written(definition.signature, text))
        if definition.kind in _DATA and "=" in tokens:
            del tokens[tokens.index("=") :]
        return tuple(token for token in tokens if not token.isspace())

    def _tokens(self, text: bytes) -> list[str]:
        return self._lexicon.tokens(text.decode(errors="replace"))

    def _text(self, symbol: Symbol) -> bytes:
        start, end = symbol.definition.span
        return self.source[start:end]

    def _own_text(self, symbol: Symbol) -> bytes:
        if symbol.definition.kind in CALLABLES:
            return self._text(symbol)
        position, end = symbol.definition.span
        pieces = []
        for inner_start, inner_end in self._member_spans.get(symbol, ()):
            if position <= inner_start and inner_end <= end:
                pieces.append(self.source[position:inner_start].rstrip())
                position = inner_end
        pieces.append(self.source[position:end].rstrip())
        return b"\n".join(piece for piece in pieces if piece.strip(b";, \t\n"))

    @cached_property
    def _function_spans(self) -> list[tuple[int, int]]:
        return [
            each.span
            for each in self.file.facts.definitions
            if each.name and each.kind in CALLABLES
        ]

    @cached_property
    def _member_spans(self) -> dict[Symbol | None, list[tuple[int, int]]]:
        spans: dict[Symbol | None, list[tuple[int, int]]] = {}
        for symbol in sorted(self.file.symbols, key=lambda each: each.definition.span):
            owner = next((each for each in list(symbol.outward())[1:] if each.name), self.file.top)
            spans.setdefault(owner, []).append(symbol.definition.span)
        return spans


def _as_written(signature: str, text: str) -> str:
    """The signature with its line breaks back, so that a comment in it ends where it did."""
    words = signature.split()
    start = end = text.find(words[0]) if words else -1
    for word in words:
        position = text.find(word, end)
        if position < 0 or text[end:position].strip():
            return signature
        end = position + len(word)
    return text[start:end]
