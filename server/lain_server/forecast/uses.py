"""Uses that fit on each side of a merge, and not in the merged tree."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from lain_server.common.recent import Recent
from lain_server.common.text import plain
from lain_server.forecast.findings import Finding, Site, pair_of
from lain_server.forecast.footprints import imported_names
from lain_server.forecast.markers import Which
from lain_server.forecast.merging import Meeting
from lain_server.forecast.trees import NO_FILE, Tree
from lain_server.impact.edit_diff import Change
from lain_server.impact.tree_breaks import BrokenUse, Contents, breaks_between
from lain_server.index.graph import Graph
from lain_server.languages.extraction import is_code
from lain_server.languages.symbols import SourceFile, Symbol
from lain_server.notices.wording import what_changed

Imports = Recent[tuple[str, str], set[str]]
"""By path and blob, the files that it imports."""
_GATHERERS = "__init__", "index", "mod", "lib"
"""Modules that mostly pass on what others define."""


class UseCheck:
    """What one side's changes, the changer's, do to the lines of the other, the user."""

    def __init__(
        self, graph: Graph, on_disk: Tree, meeting: Meeting, user: Which, imports: Imports
    ) -> None:
        """`on_disk` is the tree that `graph` holds. `imports` is a cache."""
        self._graph, self._on_disk, self._meeting, self._which = graph, on_disk, meeting, user
        self._user, self._changer = meeting.sides[user], meeting.sides[1 - user]
        self._blobs, self._imports = meeting.merger.blobs, imports
        self.caveats: list[str] = []
        self.causes: set[str] = set()
        """The files whose changes gave a finding."""

    def findings(self, paths: Collection[str]) -> list[Finding]:
        """`paths` are the changer's files to look at."""
        graph, merged, user = self._graph, self._meeting.tree, self._user.tree
        if any(merged.blob(path) == NO_FILE for path in paths):  # It may have moved to a new one.
            paths = {*paths, *(it for it in merged.differing(user) if user.blob(it) == NO_FILE)}
        before = self._blobs.of(user, paths)
        # A use in a file that the user has left alone is the changer's own to mend.
        written = set(merged.differing(self._changer.tree)).union(self._meeting.marked)
        with graph.overlaid(self._merged):
            with graph.narrowed(self._with_imported(merged, written).union(paths)):
                found = breaks_between(graph, before, self._merged_files(paths))
            uses = [use for use in found.uses if not self._is_contested(use.filepath, use.line)]
            lost = [use for path in paths for use in self._unbound(path, before[path])]
        self.caveats += found.caveats
        unique = {(use.filepath, use.line): use for use in reversed([*uses, *lost])}
        ours = [use for use in unique.values() if use.filepath in written]
        uses = self._not_the_changers(ours, before)
        lines = {(use.filepath, use.line) for use in uses}  # Several changes may upset one line.
        every = (*found.uses, *lost)
        self.causes = {it.target_path for it in every if (it.filepath, it.line) in lines}
        # An import that a moved file has left behind names its target, and not that file.
        self.causes |= {path for path in paths if uses and merged.blob(path) == NO_FILE}
        return [self._finding(use) for use in uses]

    def defined_twice(self, paths: Collection[str]) -> list[Finding]:
        """Both add a definition of one name to one of these files."""
        found = []
        for path, content in self._merged_files(paths).items():
            if content is None or not is_code(path, content):
                continue
            ours, theirs = (
                _definitions(self._graph.parse(path, self._blobs.one(side.own.blob(path)) or b""))
                for side in (self._user, self._changer)
            )
            for name, group in _definitions(self._graph.parse(path, content)).items():
                counts = [len(each.get(name, ())) for each in (ours, theirs)]
                if counts == [1, 1] and len(group) == 2 and _exclude_each_other(*group):
                    sites = tuple(
                        Site(side.name, path, each[name][0].definition.line)
                        for side, each in ((self._user, ours), (self._changer, theirs))
                    )
                    detail, reason = f"added {plain(name, 80)}", "it would be defined twice"
                    found.append(
                        Finding("break", self._names, sites, detail, name, reason, is_twin=True)
                    )
        return found

    @cached_property
    def _names(self) -> tuple[str, str]:
        return pair_of(self._user.name, self._changer.name)

    @cached_property
    def _merged(self) -> Contents:
        paths = {*self._meeting.tree.differing(self._on_disk), *self._meeting.marked}
        return self._merged_files(paths)

    def _merged_files(self, paths: Collection[str]) -> dict[str, bytes | None]:
        meeting = self._meeting
        marked = {it: meeting.content(it, self._which) for it in meeting.marked if it in paths}
        return self._blobs.of(meeting.tree, paths) | marked

    def _with_imported(self, tree: Tree, paths: Collection[str]) -> set[str]:
        """With the files that may give a definition the name by which these use it."""
        found, pending = set(paths), list(paths)
        while pending:
            key = (path := pending.pop()), tree.blob(path)
            if (imported := self._imports.get(key)) is None:
                imported = {each for it in self._graph.imports(path) for each in it.paths}
                self._imports[key] = imported
            pending += (it for it in imported - found if PurePosixPath(it).stem in _GATHERERS)
            found |= imported
        return found

    def _is_contested(self, path: str, line: int) -> bool:
        """Whoever settles a conflict writes those lines anew."""
        marked, had = self._meeting.marked.get(path), self._meeting.sides_had(path)
        spans = marked.spans(self._which, adds_both=had) if marked else []
        return any(line in span and not (had and clash.keeps_both) for clash, span in spans)

    def _unbound(self, path: str, before: bytes | None) -> Iterator[BrokenUse]:
        """The changer drops an import as the user starts to need it."""
        graph, file = self._graph, self._graph.file(path)
        if not file or self._meeting.tree.blob(path) == self._changer.tree.blob(path):
            return
        earlier = before or self._blobs.one(
            self._user.tree.blob(self._meeting.path_in(self._user.tree, path))
        )
        for name in imported_names(graph.parse(path, earlier or b"")) - imported_names(file):
            for each in file.references_by_name.get(name, ()):
                scope = file.scopes[each.scope]
                if (
                    each.expr == name
                    and not graph.resolver.names.lexical(scope, name)
                    and not graph.resolve(scope, name)
                    and not self._is_contested(path, each.line)
                    and self._changers_line(path, each.line) is None
                ):
                    change = Change(f"the import of {name}", "removed", symbol_kind="variable")
                    yield BrokenUse(path, each.line, path, name, "broken", "", change)

    def _not_the_changers(self, uses: Collection[BrokenUse], before: Contents) -> list[BrokenUse]:
        """Without those that the changer has yet to mend on its own branch."""
        shared = {id(use): self._changers_line(use.filepath, use.line) for use in uses}
        targets = {use.target_path for use in uses if shared[id(use)]}
        own: set[tuple[str, int, str, str]] = set()
        if targets:
            tree = self._changer.tree
            targets |= {path for path, content in before.items() if content is None}
            graph, earlier = self._graph, self._blobs.of(self._user.tree, targets)
            with graph.overlaid(self._blobs.of(tree, tree.differing(self._on_disk))):
                files = self._with_imported(tree, {site[0] for site in shared.values() if site})
                with graph.narrowed(files | targets):
                    found = breaks_between(graph, earlier, self._blobs.of(tree, targets))
            own = {(it.filepath, it.line, it.target, it.certainty) for it in found.uses}
        return [
            use
            for use in uses
            if not (site := shared[id(use)])
            or own.isdisjoint((*site, use.target, each) for each in ("broken", use.certainty))
        ]

    def _changers_line(self, path: str, line: int) -> tuple[str, int] | None:
        content = self._meeting.content(path, self._which)
        path, lines = self._meeting.locate(self._changer.tree, path, content)
        return (path, same) if (same := lines.exact(line)) else None

    def _finding(self, use: BrokenUse) -> Finding:
        meeting, change = self._meeting, use.change
        content = meeting.content(use.filepath, self._which)
        path, lines = meeting.locate(self._user.own, use.filepath, content)
        target = meeting.content(use.target_path, self._which)
        _, changed = meeting.locate(self._changer.own, use.target_path, target)
        sites = (
            Site(self._user.name, path, lines.nearest(use.line)),
            Site(self._changer.name, use.target_path, changed.nearest(change.line)),
        )
        return Finding(
            "break",
            self._names,
            sites,
            self._what_changed(use),
            use.target,
            use.reason,
            is_sure=use.certainty == "broken",
            is_gone=change.kind != "signature",
        )

    def _what_changed(self, use: BrokenUse) -> str:
        meeting, path = self._meeting, use.target_path
        if meeting.tree.blob(path) == NO_FILE:
            moved = meeting.moved(self._which, path)
            return f"moved {plain(path)} to {plain(moved)}" if moved else f"removed {plain(path)}"
        if use.change.symbol_kind == "file" and use.filepath != path:
            return f"moved {plain(use.filepath)} away from {plain(path)}"
        return f"{what_changed(use.change)} in {plain(path)}"


def _definitions(file: SourceFile) -> Mapping[str, list[Symbol]]:
    groups: dict[str, list[Symbol]] = {}
    for symbol in file.symbols:
        if symbol.definition.kind in ("function", "method", "class") and symbol.name.strip("_"):
            groups.setdefault(symbol.qualified, []).append(symbol)
    return groups


def _exclude_each_other(one: Symbol, other: Symbol) -> bool:
    """Not overloads, nor methods of two traits, nor Go's `init`."""
    rules, first, second = one.file.language.rules, one.definition, other.definition
    if rules.dynamic:
        return not (first.decorators or second.decorators) or first.decorators == second.decorators
    is_repeatable = (
        first.partial or one.name == "init" or (rules.pointers and first.kind == "method")
    )
    return first.signature == second.signature and not is_repeatable
