"""A file's facts as bytes. A question needs few of them, so each part is decoded when needed."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import TypeVar

import msgspec
from msgspec import Raw
from msgspec.msgpack import Decoder, encode

from lain_server.common.lazy import lazy
from lain_server.languages.expressions import Expr
from lain_server.languages.facts import FILE, Definition, Demand, FileFacts, Outline, Reference

T = TypeVar("T")
Locals = list[tuple[int, Expr]]
_LOCALS_PER_CHUNK = 16
_OUTLINE, _REFERENCES, _LOCALS, _DEMANDS = range(4)
_GROWTH = (11, 5, 4, 12)
"""Bytes of objects for each stored byte of a part, as measured on large Python and Java code."""

_parts_decoder = Decoder(list[memoryview])
_outline_decoder = Decoder(Outline)
_names_decoder: Decoder[dict[str, Raw]] = Decoder(dict[str, Raw])
_chunks_decoder: Decoder[list[Raw]] = Decoder(list[Raw])
_references_decoder = Decoder(list[Reference])
_demands_decoder = Decoder(list[Demand])
_locals_decoder: Decoder[Locals] = Decoder(Locals)


def store(facts: FileFacts) -> bytes:
    named: dict[str, list[Reference]] = {}
    for reference in facts.references:
        named.setdefault(reference.name, []).append(reference)
    starts = range(0, len(facts.locals), _LOCALS_PER_CHUNK)
    chunks = [facts.locals[start : start + _LOCALS_PER_CHUNK] for start in starts]
    outline = Outline(*(getattr(facts, field) for field in Outline.__struct_fields__))
    parts = outline, named, chunks, facts.demands
    return encode([_compressed(encode(part)) for part in parts])


class Stored(Mapping[str, list[Reference]]):
    """Reads what `store` wrote. As a mapping, it has the references by name."""

    def __init__(self, body: bytes, grown: Callable[[int], None]) -> None:
        """`grown` is told about how many bytes of memory each decoded part takes."""
        self._body, self._grown = body, grown
        self.outline_bytes = 0

    def outline_only(self) -> "Stored":
        """The same facts, with no other part decoded."""
        light = Stored(self._body, self._grown)
        light._outline, light.outline_bytes = self._outline, self.outline_bytes
        return light

    @lazy
    def outline(self) -> Outline:
        whole = Definition("", "file", FILE, "", 1, 1, 1, (0, 0))
        return self._outline or Outline([whole], error_line=1 if self._body else 0)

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
        return (self._part(_DEMANDS, _demands_decoder) or []) if self._outline else []

    def whole(self) -> FileFacts:
        return FileFacts(
            **msgspec.structs.asdict(self.outline),
            references=[each for named in self.values() for each in named],
            locals=[each for chunk in range(len(self._locals)) for each in self._chunk(chunk)],
            demands=self.demands(),
        )

    @lazy
    def _outline(self) -> Outline | None:
        return self._part(_OUTLINE, _outline_decoder) if self._body else None

    @lazy
    def _references(self) -> dict[str, Raw | list[Reference]]:
        return {**(self._part(_REFERENCES, _names_decoder) or {})} if self._outline else {}

    @lazy
    def _locals(self) -> list[Raw | Locals]:
        chunks = self._part(_LOCALS, _chunks_decoder) if self._body else []
        return list(chunks or ())

    def _part(self, number: int, decoder: Decoder[T]) -> T | None:
        data = zlib.decompress(_parts_decoder.decode(self._body)[number])
        self._grown(size := len(data) * _GROWTH[number])
        if number == _OUTLINE:
            self.outline_bytes = size
        return _decoded(decoder, data)

    def _chunk(self, number: int) -> Locals:
        found = self._locals[number] if self._locals else []
        if isinstance(found, Raw):
            found = self._locals[number] = _decoded(_locals_decoder, found) or []
        return found


@lru_cache(maxsize=4)  # An edit often leaves some of a file's parts as they were.
def _compressed(data: bytes) -> bytes:
    """Most parts are small, and setting up zlib's usual tables would take longer than the work."""
    compressor = zlib.compressobj(1, wbits=13, memLevel=7)
    return compressor.compress(data) + compressor.flush()


def _decoded(decoder: Decoder[T], data: Raw | bytes) -> T | None:
    try:
        return decoder.decode(data)
    except RecursionError:  # a worker's stack is deeper than ours
        return None
