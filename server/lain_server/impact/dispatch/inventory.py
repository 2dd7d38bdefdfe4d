"""Every dispatch site of a checkout's production code, by key."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

import msgspec

from lain_server.impact.dispatch.blind_spots import blind_sites_in
from lain_server.impact.dispatch.effort import QUESTION_SECS, within
from lain_server.impact.dispatch.linking import links_into
from lain_server.impact.dispatch.links import holder_at
from lain_server.impact.dispatch.routes import routes_of
from lain_server.impact.dispatch.sites import sites_in
from lain_server.impact.rows import FILE_LEVEL
from lain_server.index.graph import Graph
from lain_server.languages.dispatching.patterns import Detector
from lain_server.languages.registry import is_test_file

# A message may well leave the repository, so these count even with no handler in it.
_SENT_ANYWHERE: tuple[Detector, ...] = ("message_bus", "task_queue")


class DispatchSite(msgspec.Struct, frozen=True):
    filepath: str
    symbol: str
    line: int
    detector: Detector
    key: str
    """Empty for a blind spot."""
    role: Literal["sender", "handler"]


def dispatch_sites(graph: Graph) -> list[DispatchSite]:
    paths = sorted(path for path in graph.files() if not is_test_file(path))
    sites: set[DispatchSite] = set()
    for path in paths:
        found = within(QUESTION_SECS, partial(set[DispatchSite], _sites_of(graph, path)))
        unread = DispatchSite(path, FILE_LEVEL, 1, "reflection", "", "sender")
        sites |= {unread} if found is None else found
    keyed = {(site.filepath, site.line) for site in sites if site.key}
    return sorted(
        (site for site in sites if site.key or (site.filepath, site.line) not in keyed),
        key=msgspec.structs.astuple,
    )


def _sites_of(graph: Graph, path: str) -> Iterator[DispatchSite]:
    def at(
        file: str, line: int, detector: Detector, key: str, role: Literal["sender", "handler"]
    ) -> DispatchSite:
        return DispatchSite(file, holder_at(graph, file, line), line, detector, key, role)

    for link in links_into(graph, path):
        # A table is one boundary however many keys it has, and none if it stays in one file.
        is_table = link.detector == "registry"
        if (
            is_test_file(link.path)
            or link.detector == "route_name"
            or (is_table and link.path == path)
        ):
            continue
        key = link.table if is_table and link.table else link.key
        yield at(link.path, link.line, link.detector, key, "sender")
        yield at(path, link.target.definition.line, link.detector, key, "handler")
    for site in sites_in(graph, path, "handles"):
        keys = [str(key) for key in site.keys if not key.is_blank and not site.is_loose]
        for key in routes_of(graph, site) if site.detector == "route" else keys[-1:]:
            for target in site.targets if site.detector != "route_name" else ():
                line, shown = target.definition.line, key.replace("\0", "*")
                yield at(target.path, line, site.detector, shown, "handler")
    for detector in _SENT_ANYWHERE:
        for site in sites_in(graph, path, "sends", detector):
            for sent in site.keys:
                if not (sent.is_blank or site.is_loose):
                    yield at(path, site.call.line, detector, str(sent), "sender")
    for site in blind_sites_in(graph, path):
        yield at(path, site.call.line, site.detector, "", "sender")
