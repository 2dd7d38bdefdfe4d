"""Read the next version of a long file by what changed. The facts are those of a full reading."""

from bisect import bisect_right
from dataclasses import dataclass
from operator import attrgetter

from tree_sitter import Parser, Tree

from lain_server.common.spans import shared_ends
from lain_server.languages import syntax
from lain_server.languages.facts import FileFacts
from lain_server.languages.python.annotations import GRAMMAR
from lain_server.languages.python.statements import Pieces, extract, extract_with

_MIN_BYTES, _KEPT_BYTES, _KEPT_FILES = 2000, 200_000, 8
"""Of source. A version that is kept takes about 40 times as much memory."""


@dataclass(slots=True)
class _Version:
    source: bytes
    tree: Tree
    pieces: Pieces


class Rereader:
    """The facts that it returns are good only until its next call."""

    def __init__(self) -> None:
        self._versions: list[_Version] = []

    def extract(self, source: bytes, extension: str) -> FileFacts:
        if len(source) < _MIN_BYTES:
            return extract(source)
        parser, earlier = Parser(syntax.grammar(GRAMMAR)), self._take_nearest(source)
        tree = parser.parse(source, _edited(earlier, source)) if earlier else None
        if tree is None or tree.root_node.has_error:  # Recovery depends on the way there.
            tree = parser.parse(source)
        facts, pieces = extract_with(source, tree.root_node, earlier.pieces if earlier else {})
        if not tree.root_node.has_error:
            self._keep(_Version(source, tree, pieces))
        return facts

    def _take_nearest(self, source: bytes) -> _Version | None:
        """No path is given, so a file is known by how it starts and ends."""
        shared = [sum(shared_ends(each.source, source)) for each in self._versions]
        if max(shared, default=0) * 4 < len(source):
            return None
        return self._versions.pop(shared.index(max(shared)))

    def _keep(self, version: _Version) -> None:
        versions = self._versions = [*self._versions, version][-_KEPT_FILES:]
        while versions[1:] and sum(len(each.source) for each in versions) > _KEPT_BYTES:
            del versions[0]


def _edited(earlier: _Version, source: bytes) -> Tree:
    """Whole top-level statements are marked as changed, and one more on each side.

    Indentation makes the end of a block depend on what follows it.
    """
    old, (start, tail) = earlier.source, shared_ends(earlier.source, source)
    starts = list(map(attrgetter("start_byte"), earlier.tree.root_node.named_children))
    first, last = bisect_right(starts, start) - 2, bisect_right(starts, len(old) - tail) + 1
    start = starts[first] if first >= 0 else 0
    old_end = starts[last] if last < len(starts) else len(old)
    new_end = old_end + len(source) - len(old)
    points = _point(old, start), _point(old, old_end), _point(source, new_end)
    earlier.tree.edit(start, old_end, new_end, *points)
    return earlier.tree


def _point(source: bytes, offset: int) -> tuple[int, int]:
    return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1
