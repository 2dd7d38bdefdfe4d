"""Whether some agents' change stands without the rest of the checkout, and the rest without it."""

import json
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import msgspec

from lain_server.agents.relations import OUTSIDER
from lain_server.breaks.unbound import unbound_uses
from lain_server.changes.contents import Content, stands_for
from lain_server.changes.owners import Uncommitted
from lain_server.changes.selection import authors_of
from lain_server.changes.shares import Share
from lain_server.common.text import plain
from lain_server.impact.edit_diff import Change
from lain_server.impact.edits.differences import is_mid_edit
from lain_server.impact.edits.version import Version
from lain_server.impact.tree_breaks import BrokenUse, Contents, breaks_between
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_indexed
from lain_server.repo import commits
from lain_server.repo.status import is_by_product, status_of

_MAX_DIRTY_FILES = 2000
_MAX_TRIED_AUTHORS = 10
_DATA_PARSERS: dict[str, Callable[[str], object]] = {".json": json.loads, ".toml": tomllib.loads}

Site = tuple[str, int]
"""A file, and a line as the checkout numbers it."""


class Snag(msgspec.Struct, frozen=True):
    """One line that does not work in a tree."""

    path: str
    line: int
    """In the checkout."""
    reason: str
    author: str | None = None
    """Whose uncommitted change it needs, or is. None for nobody's."""
    is_sure: bool = True


@dataclass(slots=True)
class Snags:
    found: list[Snag] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)


def snags_alone(
    graph: Graph, everyone: Uncommitted, authors: frozenset[str], under: Sequence[str]
) -> Snags:
    """In HEAD plus these authors' change: what it breaks, and what it uses that is not there."""
    head, caveats = _head_of_dirty_files(everyone)
    shares = everyone.shares(authors, under)
    uses, gaps = _uses_with(graph, everyone, head, shares)
    weaves = {place.path: weave for place, weave in everyone.weaves.items()}

    @cache
    def broken_with(author: str) -> set[Site]:
        owner = everyone.owner_of(author)
        more = everyone.shares(authors.union(owner.ids if owner else [author]))
        still = _uses_with(graph, everyone, head, more)[0]
        return {site for site, use in still.items() if use.certainty == "broken"}

    def who_mends(site: Site, use: BrokenUse) -> str | None:
        paths = use.target_path, use.filepath
        writers = {it for path in paths if path in weaves for it in authors_of(weaves[path])}
        tried = sorted(writers, key=lambda it: (it not in authors, not it))[:_MAX_TRIED_AUTHORS]
        unknown = OUTSIDER if any(it in head and it not in weaves for it in paths) else None
        return next((it for it in tried if site not in broken_with(it)), unknown)

    found = [
        Snag(*site, _reason(use), who_mends(site, use))
        if use.certainty == "broken"
        else Snag(*site, _reason(use), is_sure=False)
        for site, use in uses.items()
    ]
    found += (snag for share in shares for snag in _unparsable(graph, share, authors))
    return Snags(found, caveats + gaps)


def snags_without(
    graph: Graph, everyone: Uncommitted, files: Mapping[str, Share], authors: frozenset[str]
) -> Snags:
    """What breaks when the checkout has these versions. An author is that of the broken line."""
    answer = breaks_between(graph, {}, {path: _data(it.after) for path, it in files.items()})
    weaves = {place.path: weave for place, weave in everyone.weaves.items()}
    snags = Snags(caveats=answer.caveats)
    for use in [
        *answer.uses,
        *(it for share in files.values() for it in _unbound(graph, share)),
    ]:
        share, weave = files.get(use.filepath), weaves.get(use.filepath)
        line = share.line_in_checkout(use.line) if share else use.line
        author = tag.owner if weave and (tag := weave.work_at(line)) else None
        snags.found.append(
            Snag(use.filepath, line, _reason(use), author, use.certainty == "broken")
        )
    snags.found += (snag for share in files.values() for snag in _unparsable(graph, share, authors))
    return snags


def _uses_with(
    graph: Graph, everyone: Uncommitted, head: Contents, shares: Sequence[Share]
) -> tuple[dict[Site, BrokenUse], list[str]]:
    """What does not fit in HEAD plus these shares, and what could not be checked."""
    own = {share.place.path: share for share in shares}
    tree = {**head, **{path: _data(share.after) for path, share in own.items()}}
    caused = breaks_between(graph, head, tree)
    lacking = {path: data for path, data in tree.items() if _differs(graph, path, data)}
    needed = [breaks_between(graph, {}, lacking, doubts_too=False)] if lacking else []
    caveats = dict.fromkeys(it for answer in [caused, *needed] for it in answer.caveats)
    missing = [
        use
        for answer in needed
        for use in answer.uses
        if use.filepath in own and own[use.filepath].adds_line(use.line)
    ]
    missing += (use for share in shares for use in _unbound(graph, share))
    files = {share.place.path: share for share in everyone.as_in_head()} | own
    found: dict[Site, BrokenUse] = {}
    for use in sorted([*caused.uses, *missing], key=lambda it: it.certainty):
        share = files.get(use.filepath)
        found.setdefault(
            (use.filepath, share.line_in_checkout(use.line) if share else use.line), use
        )
    return found, list(caveats)


def _head_of_dirty_files(everyone: Uncommitted) -> tuple[dict[str, bytes | None], list[str]]:
    """A person's changes are no more in the commit than a peer's."""
    root, known = everyone.root, {place.path for place in everyone.weaves}
    dirty = [
        path
        for path, letters in status_of(root).items()
        if not path.endswith("/") and not is_by_product(path, letters)
    ]
    paths = [*known, *(path for path in dirty if path not in known and is_indexed(path))]
    caveats = []
    if len(paths) > _MAX_DIRTY_FILES:
        paths = paths[: max(_MAX_DIRTY_FILES, len(known))]
        caveats = [f"Over {_MAX_DIRTY_FILES} files are uncommitted, so some count as they are."]
    stored = commits.blobs(Path(root), [f"{everyone.head}:{it}" for it in paths if everyone.head])
    return {path: stored.get(f"{everyone.head}:{path}") for path in paths}, caveats


def _unbound(graph: Graph, share: Share) -> list[BrokenUse]:
    """Uses that need an import or a variable which only the checkout, or HEAD, has."""
    path, after = share.place.path, _data(share.after)
    wholes = _data(share.now), _data(share.before)
    if not after or after in wholes or not is_indexed(path):
        return []
    return [
        BrokenUse(path, line, path, name, "broken", "", Change(name, "removed"))
        for line, name in unbound_uses(graph, path, after, filter(None, wholes))
    ]


def _unparsable(graph: Graph, share: Share, authors: frozenset[str]) -> list[Snag]:
    """A file that several have changed, and that parses only with all their lines in it."""
    path, after = share.place.path, _data(share.after)
    others = sorted(authors_of(share.weave) - authors)
    if not others or after is None or (now := _data(share.now)) is None:
        return []
    if parse := _DATA_PARSERS.get(Path(path).suffix):
        is_broken = _parses(parse, now) and not _parses(parse, after)
    elif is_broken := is_indexed(path):
        alone, wholes = Version(graph, path, after), (now, _data(share.before))
        is_broken = all(is_mid_edit(Version(graph, path, whole), alone) for whole in wholes)
    return [Snag(path, 1, "the file does not parse", others[-1])] * is_broken


def _parses(parse: Callable[[str], object], data: bytes) -> bool:
    try:
        parse(data.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return False
    return True


def _differs(graph: Graph, path: str, data: bytes | None) -> bool:
    return data != (graph.source(path) if graph.project.exists(path) else None)


def _data(content: Content) -> bytes | None:
    return b"" if stands_for(content.data) else content.data


def _reason(use: BrokenUse) -> str:
    is_missing = use.change.kind in ("removed", "renamed")
    why = "is not there" if is_missing else f"does not fit: {use.reason}".removesuffix(": ")
    return plain(f"{use.target} {why}")
