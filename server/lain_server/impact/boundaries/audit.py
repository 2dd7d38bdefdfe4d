"""Compare the boundaries file with the code: entries that name nothing, sites that it lacks."""

import os
from collections.abc import Iterator

import msgspec

from lain_server.common.text import plain
from lain_server.impact.boundaries.lookup import BOUNDARIES_FILE, Entry, load_boundaries
from lain_server.impact.boundaries.matching import covers
from lain_server.impact.boundaries.mentions import Mention
from lain_server.impact.boundaries.suggestions import suggested_tables
from lain_server.impact.dispatch.inventory import DispatchSite, dispatch_sites
from lain_server.impact.rows import FILE_LEVEL
from lain_server.index.graph import Graph


class Dangling(msgspec.Struct, frozen=True):
    line: int
    path: str
    reason: str


class Audit(msgspec.Struct, frozen=True):
    file: str
    exists: bool
    entries: int
    dangling: list[Dangling]
    unlisted: list[DispatchSite]
    suggestion: str
    """Markdown that would list every unlisted site."""
    caveats: list[str]


def audit_boundaries(graph: Graph) -> Audit:
    read = load_boundaries(graph.root)
    mentions = {mention for entry in read.entries for mention in entry.mentions}
    sites = dispatch_sites(graph)
    unlisted = [site for site in sites if not any(_lists(graph, m, site) for m in mentions)]
    missing = {(site.detector, site.key) for site in unlisted if site.key}
    # A row is clearer with both of its ends, even if one is listed already.
    in_rows = [site for site in sites if (site.detector, site.key) in missing]
    return Audit(
        BOUNDARIES_FILE,
        read.exists,
        len(read.entries),
        [each for entry in read.entries for each in _dangling(graph, entry)],
        [msgspec.structs.replace(site, key=plain(site.key)) for site in unlisted],
        suggested_tables(in_rows + [site for site in unlisted if not site.key]),
        [*filter(None, [read.problem]), *graph.gaps],
    )


def _lists(graph: Graph, mention: Mention, site: DispatchSite) -> bool:
    return covers(graph.root, mention, site.filepath, site.symbol.replace(FILE_LEVEL, ""))


def _dangling(graph: Graph, entry: Entry) -> Iterator[Dangling]:
    for mention in entry.mentions:
        folder, slash, rest = mention.path.partition("/")
        is_path = mention.certain or (
            slash and " " not in rest and os.path.isdir(graph.root / folder)
        )
        if is_path and (reason := _fault(graph, mention)):
            yield Dangling(entry.boundary.line, plain(str(mention)), reason)


def _fault(graph: Graph, mention: Mention) -> str:
    everything = (
        [mention.path] if graph.file(mention.path) else [*graph.files(), *graph.other_files()]
    )
    paths = [path for path in everything if covers(graph.root, mention, path)]
    if not paths:
        return "" if os.path.lexists(graph.root / mention.path) else "matches no file"
    files = [graph.file(path) for path in paths] if mention.symbol else []
    if not files or not all(file and not file.packed.skipped for file in files):
        return ""
    defined = (each.qualified for file in filter(None, files) for each in file.symbols)
    found = any(f".{name}".endswith(f".{mention.symbol}") for name in defined)
    return "" if found else "has no such definition"
