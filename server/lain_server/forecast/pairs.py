"""All that is known of one merge of two lines of work. Its methods block."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import PurePosixPath

from lain_server.common.limits import MAX_FILES_PER_MERGE
from lain_server.common.recent import Recent
from lain_server.common.text import plain
from lain_server.forecast.findings import Finding, pair_of
from lain_server.forecast.footprints import (
    Footprint,
    Interface,
    footprint_of,
    interface_of,
    vocabulary_of,
)
from lain_server.forecast.markers import SIDES, Which
from lain_server.forecast.merging import Meeting
from lain_server.forecast.sequences import sequence_findings
from lain_server.forecast.text import text_caveats, text_findings
from lain_server.forecast.trees import Tree
from lain_server.forecast.uses import Imports, UseCheck
from lain_server.index.graph import Graph
from lain_server.languages.extraction import is_code

_FILES_AT_ONCE, _READS_PER_CHECK = 100, 10
_Key = tuple[str, str, str, int]


class Depth(IntEnum):
    MERGED = 0
    """By git alone."""
    QUICK = 1
    """And the changed definitions that the other side's new lines mention."""
    FULL = 2


@dataclass(frozen=True)
class Memory:
    """By file version, so that pairs share it and an edit costs only its own file."""

    footprints: Recent[_Key, Footprint] = field(default_factory=lambda: Recent(4096))
    interfaces: Recent[_Key, Interface] = field(default_factory=lambda: Recent(8192))
    imports: Imports = field(default_factory=lambda: Recent(2048))
    vocabularies: Recent[_Key, frozenset[str]] = field(default_factory=lambda: Recent(640))


class Pair:
    def __init__(self, meeting: Meeting, memory: Memory, earlier: "Pair | None") -> None:
        """`earlier` is the same two lines before their last change."""
        self.meeting, self._memory = meeting, memory
        self.names = pair_of(*(side.name for side in meeting.sides))
        self.depth = Depth.MERGED
        self.is_partial = False
        """Some files could not be checked, so a finding that is missing may still stand."""
        self._is_cut = False
        self._merge_findings = text_findings(meeting) + sequence_findings(meeting)
        self._merge_caveats = text_caveats(meeting)
        self._breaks: list[Finding] = []
        self._use_caveats: list[str] = []
        self._causes: set[str] = earlier._causes if earlier else set()
        self._harmless = [self._inherited(earlier, which) for which in SIDES]
        """For each side, the other's changes that are known to break nothing of it."""
        self.incoming = [self._footprints(which) for which in SIDES]
        """For each side, the files that the merge changes in it."""
        self.interfaces: list[dict[str, Interface]] = [{}, {}]
        """For each side, those of them that may upset a use."""
        self.described: dict[tuple[Which, str], list[str]] = {}
        """Those changes in words, once someone has read the file."""

    @property
    def findings(self) -> list[Finding]:
        return self._merge_findings + self._breaks

    @property
    def caveats(self) -> list[str]:
        return self._merge_caveats + self._use_caveats

    def side_of(self, name: str) -> Which:
        return 0 if self.meeting.sides[0].name == name else 1

    def versions(self, which: Which, path: str) -> tuple[bytes | None, bytes | None]:
        """A file as one side has it, and as the merge leaves it."""
        blob = self.meeting.sides[which].tree.blob(path)
        return self.meeting.merger.blobs.one(blob), self.meeting.content(path, which)

    def check_uses(self, graph: Graph, on_disk: Tree, depth: Depth) -> None:
        breaks, caveats, interfaces = list[Finding](), list[str](), []
        is_whole, is_partial, causes = True, False, set[str]()
        for user in SIDES:
            at_stake, unread = self._interfaces(graph, user)
            interfaces.append(at_stake)
            if not self.incoming[1 - user]:
                continue  # It brings nothing that could break.
            harmless = self._harmless[user]
            unknown = {it: at_stake[it] for it in at_stake if self._key(user, it) not in harmless}
            paths = self._mentioned(user, unknown)
            is_whole &= len(paths) == len(unknown)
            if depth == Depth.FULL and len(paths) < len(unknown):
                paths = list({*paths, *self._within_reach(graph, on_disk, user, unknown)})
            is_partial |= bool(unread)
            check = UseCheck(graph, on_disk, self.meeting, user, self._memory.imports)
            breaks += check.findings(paths) if paths else []
            if not check.caveats:
                harmless.update(self._key(user, it) for it in paths if it not in check.causes)
            if user == 1:
                breaks += check.defined_twice(self.incoming[0].keys() & self.incoming[1].keys())
            causes |= check.causes
            caveats += unread + check.caveats
        if (depth := Depth.FULL if is_whole else depth) >= self.depth:
            self._causes = causes
            self._breaks, self._use_caveats, self.interfaces = breaks, caveats, interfaces
            self.depth, self.is_partial = depth, is_partial or self._is_cut

    def _inherited(self, earlier: "Pair | None", which: Which) -> set[_Key]:
        """They stay harmless for as long as this side stays as it is."""
        sides = (earlier.meeting.sides[which] if earlier else None), self.meeting.sides[which]
        is_same = len({side and (side.name, side.commit, side.tree.trunk) for side in sides}) == 1
        return set(earlier._harmless[which]) if earlier and is_same else set()

    def _mentioned(self, user: Which, at_stake: dict[str, Interface]) -> list[str]:
        written = [each.words for each in self.incoming[1 - user].values()]
        return [path for path, it in at_stake.items() if path in self._causes or it.meets(written)]

    def _within_reach(
        self, graph: Graph, on_disk: Tree, user: Which, at_stake: dict[str, Interface]
    ) -> list[str]:
        """Judging every use of a change is slow, and most are nowhere near the user's lines."""
        meeting, known = self.meeting, self._memory.vocabularies
        tree, other = meeting.sides[user].tree, meeting.sides[1 - user].tree
        paths = (meeting.path_in(tree, path) for path in self.incoming[1 - user])
        keys = {path: (path, other.blob(path), tree.blob(path), -1) for path in paths}
        found = {path: known.get(key) for path, key in keys.items()}
        missing = [path for path, words in found.items() if words is None]
        if len(missing) > _READS_PER_CHECK * len(at_stake):
            return list(at_stake)
        if missing:
            blobs = meeting.merger.blobs
            with graph.overlaid(blobs.of(tree, tree.differing(on_disk))):
                for path, before in blobs.of(other, missing).items():
                    found[path] = known[keys[path]] = vocabulary_of(graph, path, before)
        written = [words for words in found.values() if words]
        return [path for path, it in at_stake.items() if it.is_implicit or it.meets(written)]

    def _footprints(self, which: Which) -> dict[str, Footprint]:
        side, other = self.meeting.sides[which], self.meeting.sides[1 - which]
        paths = self.meeting.tree.differing(side.tree)
        if len(paths) > MAX_FILES_PER_MERGE:
            self._merge_caveats.append(
                f"{plain(other.name)} changes {len(paths)} files that {plain(side.name)} has yet "
                f"to take in. Only {MAX_FILES_PER_MERGE} of them were checked for breaks."
            )
            self.is_partial = self._is_cut = True
            paths = self._nearest_first(paths, which)[:MAX_FILES_PER_MERGE]
        known = self._memory.footprints
        found = {path: known.get(self._key(which, path)) for path in paths}
        for path in self._loaded(which, [path for path, it in found.items() if it is None]):
            found[path] = known[self._key(which, path)] = footprint_of(*self.versions(which, path))
        return {path: footprint for path, footprint in found.items() if footprint}

    def _interfaces(self, graph: Graph, which: Which) -> tuple[dict[str, Interface], list[str]]:
        known, other = self._memory.interfaces, self.meeting.sides[1 - which]
        found = {path: known.get(self._key(which, path)) for path in self.incoming[which]}
        for path in self._loaded(which, [path for path, it in found.items() if it is None]):
            graph.checkpoint()
            versions = self.versions(which, path)
            found[path] = known[self._key(which, path)] = interface_of(graph, path, *versions)
        unread = [
            f"{plain(path)} on {plain(other.name)} was not checked for breaks: {each.caveat}."
            for path, each in found.items()
            if each and each.caveat
        ]
        return {path: each for path, each in found.items() if each and each.names}, unread

    def _nearest_first(self, paths: list[str], which: Which) -> list[str]:
        """Code that the side's own files name, by its module."""
        meeting = self.meeting
        own = meeting.tree.differing(meeting.sides[1 - which].tree)[:_FILES_AT_ONCE]
        contents = meeting.merger.blobs.of(meeting.sides[which].tree, own).values()
        words = frozenset[str]().union(*(footprint_of(None, each).words for each in contents))
        return sorted(paths, key=lambda it: (not is_code(it), PurePosixPath(it).stem not in words))

    def _key(self, which: Which, path: str) -> _Key:
        meeting = self.meeting
        blobs = meeting.sides[which].tree.blob(path), meeting.tree.blob(path)
        return path, *blobs, which if path in meeting.marked else -1

    def _loaded(self, which: Which, paths: Collection[str]) -> Iterator[str]:
        """Has git read their contents, many at a time."""
        trees, ordered = (self.meeting.sides[which].tree, self.meeting.tree), list(paths)
        for at in range(0, len(ordered), _FILES_AT_ONCE):
            some = ordered[at : at + _FILES_AT_ONCE]
            self.meeting.merger.blobs.read(tree.blob(path) for tree in trees for path in some)
            yield from some
