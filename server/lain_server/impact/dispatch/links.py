"""Who may reach a file or a definition through dynamic dispatch, and what cannot be told."""

import logging
import re
from collections.abc import Callable
from typing import TypeVar

import msgspec

from lain_server.common.text import plain
from lain_server.impact.dispatch.blind_spots import blind_lookups, blind_senders, blind_sites_in
from lain_server.impact.dispatch.dotted_paths import unread_loaders
from lain_server.impact.dispatch.effort import QUESTION_SECS, within
from lain_server.impact.dispatch.keys import Match
from lain_server.impact.dispatch.linking import links_into, registrations_in
from lain_server.impact.dispatch.names import scope_at
from lain_server.impact.dispatch.sites import Link, Site
from lain_server.impact.dispatch.source import why_passed_over
from lain_server.impact.rows import FILE_LEVEL, Row, label
from lain_server.index.graph import Graph
from lain_server.languages.dispatching.patterns import Detector

T = TypeVar("T")
log = logging.getLogger(__name__)


class HeuristicCaller(Row, frozen=True):
    detector: Detector
    key: str
    match: Match
    target: str
    """The definition that is reached."""


class BlindSpot(msgspec.Struct, frozen=True):
    filepath: str
    symbol: str
    line: int
    detector: Detector
    expression: str


def heuristic_callers(graph: Graph, path: str, symbol: str | None = None) -> list[HeuristicCaller]:
    """For a whole file, only callers in other files."""
    return [
        HeuristicCaller(
            link.path,
            holder_at(graph, link.path, link.line),
            link.line,
            "inferred",
            link.detector,
            plain(link.key),
            link.match,
            label(link.target),
        )
        for link in _remembered_links(graph, path) or ()
        if (_reaches(graph, link, symbol) if symbol else link.path != path)
    ]


def blind_spots(graph: Graph, path: str, symbol: str | None = None) -> list[BlindSpot]:
    """Those in the file or definition, then those elsewhere that could reach a handler in it."""
    is_linked = _remembered_links(graph, path) is not None
    spots = _unless_it_fails(path, lambda: _blind_spots(graph, path, symbol)) if is_linked else None
    failure = BlindSpot(path, FILE_LEVEL, 1, "reflection", "detection gave up on this file")
    return [failure] if spots is None else spots


def registering_lines(graph: Graph, path: str) -> set[int]:
    """The lines on which a file registers its own definitions as handlers."""
    found = _unless_it_fails(path, lambda: registrations_in(graph, path)) or []
    calls = [each.site.call for each in found if each.site.call.path == path]
    spans = {(call.line, call.end_line) for call in calls}
    return {line for first, last in spans for line in range(first, last + 1)}


def _remembered_links(graph: Graph, path: str) -> list[Link] | None:
    return graph.remember(
        ("dispatch.links", path), lambda: _unless_it_fails(path, lambda: links_into(graph, path))
    )


def _unless_it_fails(path: str, find: Callable[[], T]) -> T | None:
    """A file that trips or stalls a heuristic must not cost the caller its static answer."""
    try:
        return within(QUESTION_SECS, find)
    except Exception:
        log.exception("dispatch detection failed on %s", plain(path))
        return None


def _blind_spots(graph: Graph, path: str, symbol: str | None) -> list[BlindSpot]:
    sites = [
        site
        for site in blind_sites_in(graph, path)
        if not symbol or site.is_unread or _overlaps(holder_at(graph, path, site.call.line), symbol)
    ]
    registered = [
        each
        for each in registrations_in(graph, path)
        if not symbol or any(_overlaps(target.qualified, symbol) for target in each.site.targets)
    ]
    for table in dict.fromkeys(each.table for each in registered if each.table):
        sites += blind_lookups(graph, table)
    for detector in sorted({each.site.detector for each in registered}):
        sites += blind_senders(graph, detector)
    file = graph.file(path)
    names = symbol.split(".") if symbol else filter(None, file.top.children if file else ())
    sites += unread_loaders(graph, path, names)
    spots = {(site.call.path, site.call.line): _blind_spot(graph, site) for site in sites}
    return list(spots.values())


def _blind_spot(graph: Graph, site: Site) -> BlindSpot:
    path, line = site.call.path, site.call.line
    if site.is_unread:
        why = why_passed_over(graph, path) or "too costly to read"
        return BlindSpot(path, FILE_LEVEL, line, site.detector, why)
    code = plain(graph.line(path, line).strip(), 120)
    return BlindSpot(path, holder_at(graph, path, line), line, site.detector, code)


def holder_at(graph: Graph, path: str, line: int) -> str:
    scope = scope_at(graph, path, line)
    return label(scope) if scope else FILE_LEVEL


def _reaches(graph: Graph, link: Link, symbol: str) -> bool:
    if link.target.name:
        return _overlaps(link.target.qualified, symbol)
    # What loads a whole module reaches the definitions that it goes on to name.
    loads_module = link.detector in ("dynamic_import", "dotted_path") and graph.file(link.path)
    name = re.escape(symbol.rpartition(".")[2])
    return bool(loads_module and re.search(rf"""[."']{name}\b""", graph.text(link.path)))


def _overlaps(one: str, other: str) -> bool:
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")
