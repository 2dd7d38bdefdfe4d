"""A file's facts as bytes. A question needs few of its references, so they are decoded by name."""

import zlib
from collections.abc import Iterator, Mapping
from typing import TypeVar

import msgspec
from msgspec import Raw
from msgspec.msgpack import Decoder, encode

from lain_server.languages.expressions import Expr
from lain_server.languages.facts import FILE, Definition, Demand, FileFacts, Outline, Reference

T = TypeVar("T")
_LOCALS_PER_CHUNK = 16


class _Layout(msgspec.Struct, array_like=True):
    outline: Raw
    references: dict[str, Raw]
    locals: list[Raw]
    demands: Raw


_layout_decoder = Decoder(_Layout)
_outline_decoder = Decoder(Outline)
_references_decoder = Decoder(list[Reference])
_demands_decoder = Decoder(list[Demand])
_locals_decoder: Decoder[list[tuple[int, Expr]]] = Decoder(list[tuple[int, Expr]])


def store(facts: FileFacts) -> bytes:
    named: dict[str, list[Reference]] = {}
    for reference in facts.references:
        named.setdefault(reference.name, []).append(reference)
    starts = range(0, len(facts.locals), _LOCALS_PER_CHUNK)
    chunks = [facts.locals[start : start + _LOCALS_PER_CHUNK] for start in starts]
    outline = Outline(*(getattr(facts, field) for field in Outline.__struct_fields__))
    return zlib.compress(encode((outline, named, chunks, facts.demands)), 1)


class Stored(Mapping[str, list[Reference]]):
    """Reads what `store` wrote. As a mapping, it has the references by name."""

    def __init__(self, body: bytes) -> None:
        empty = Outline([Definition("", "file", FILE, "", 1, 1, 1, (0, 0))])
        layout = _decoded(_layout_decoder, zlib.decompress(body)) if body else None
        outline = _decoded(_outline_decoder, layout.outline) if layout else None
        self.outline = outline or msgspec.structs.replace(empty, error_line=1 if body else 0)
        self._references: dict[str, Raw | list[Reference]] = {}
        self._locals: list[Raw | list[tuple[int, Expr]]] = []
        self._demands = layout.demands if layout and outline else None
        if layout and outline:
            self._references.update(layout.references)
            self._locals += layout.locals

    def __getitem__(self, name: str) -> list[Reference]:
        found = self._references[name]
        if isinstance(found, Raw):
            found = self._references[name] = _decoded(_references_decoder, found) or []
        return found

    def __contains__(self, name: object) -> bool:
        return name in self._references

    def __iter__(self) -> Iterator[str]:
        return iter(self._references)

    def __len__(self) -> int:
        return len(self._references)

    def local(self, index: int) -> tuple[int, Expr]:
        """An entry of `FileFacts.locals`."""
        chunk, position = divmod(index, _LOCALS_PER_CHUNK)
        found = self._chunk(chunk)
        return found[position] if found else (FILE, None)

    def demands(self) -> list[Demand]:
        return (self._demands and _decoded(_demands_decoder, self._demands)) or []

    def whole(self) -> FileFacts:
        return FileFacts(
            **msgspec.structs.asdict(self.outline),
            references=[each for named in self.values() for each in named],
            locals=[each for chunk in range(len(self._locals)) for each in self._chunk(chunk)],
            demands=self.demands(),
        )

    def _chunk(self, number: int) -> list[tuple[int, Expr]]:
        found = self._locals[number]
        if isinstance(found, Raw):
            found = self._locals[number] = _decoded(_locals_decoder, found) or []
        return found


def _decoded(decoder: Decoder[T], data: Raw | bytes) -> T | None:
    try:
        return decoder.decode(data)
    except RecursionError:  # a worker's stack is deeper than ours
        return None
