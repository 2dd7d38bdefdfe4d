"""Who may reach a file or a definition through dynamic dispatch, and what cannot be told."""

import re
from collections.abc import Iterator
from typing import get_args

import msgspec
from msgspec.structs import replace

from lain_server.common.text import plain
from lain_server.impact.dispatch.blind_spots import blind_lookups, blind_senders, blind_sites_in
from lain_server.impact.dispatch.channels import channel_links
from lain_server.impact.dispatch.dotted_paths import dotted_path_links
from lain_server.impact.dispatch.handlers import handlers_in
from lain_server.impact.dispatch.keys import Match
from lain_server.impact.dispatch.names import scope_at
from lain_server.impact.dispatch.reflection import import_links, reflection_links
from lain_server.impact.dispatch.registrars import Registration, registrations_of
from lain_server.impact.dispatch.registries import table_links
from lain_server.impact.dispatch.routes import route_links
from lain_server.impact.dispatch.sites import Link, Site
from lain_server.impact.rows import FILE_LEVEL, Row, label
from lain_server.index.graph import Graph
from lain_server.languages.dispatching.patterns import Detector
from lain_server.languages.registry import is_test_file
from lain_server.languages.symbols import SourceFile, Symbol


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
        for link in links_into(graph, path)
        if (_reaches(graph, link, symbol) if symbol else link.path != path)
    ]


def blind_spots(graph: Graph, path: str, symbol: str | None = None) -> list[BlindSpot]:
    """Those in the file or definition, then those elsewhere that could reach a handler in it."""
    sites = [
        site
        for site in blind_sites_in(graph, path)
        if not symbol or _overlaps(holder_at(graph, path, site.call.line), symbol)
    ]
    for each in _registrations(graph, path):
        if not symbol or any(_overlaps(target.qualified, symbol) for target in each.site.targets):
            if each.table:
                sites += blind_lookups(graph, each.table)
            elif each.site.detector != "route":
                sites += blind_senders(graph, each.site.detector)
    spots = {(site.call.path, site.call.line): blind_spot(graph, site) for site in sites}
    return list(spots.values())


def blind_spot(graph: Graph, site: Site) -> BlindSpot:
    path, line = site.call.path, site.call.line
    code = plain(graph.line(path, line).strip(), 120)
    return BlindSpot(path, holder_at(graph, path, line), line, site.detector, code)


def links_into(graph: Graph, path: str) -> list[Link]:
    """The surest link for each line and target, production code first."""
    file = graph.file(path)
    found = _find_links(graph, file) if file else ()
    best: dict[tuple[str, int, Symbol], Link] = {}
    for link in sorted(found, key=lambda link: get_args(Match).index(link.match)):
        best.setdefault((link.path, link.line, link.target), link)
    return sorted(best.values(), key=lambda link: (is_test_file(link.path), link.path, link.line))


def _find_links(graph: Graph, file: SourceFile) -> Iterator[Link]:
    registrations = _registrations(graph, file.path)
    for each in registrations:
        if each.table:
            yield from table_links(graph, each.table, each.site)
        elif each.site.detector == "route":
            yield from route_links(graph, each.site)
        else:
            yield from channel_links(graph, each.site)
    yield from reflection_links(graph, file)
    yield from import_links(graph, file)
    yield from dotted_path_links(graph, file, [each.site for each in registrations])


def _registrations(graph: Graph, path: str) -> list[Registration]:
    def gather() -> list[Registration]:
        file = graph.file(path)
        if not file:
            return []
        known = handlers_in(graph, file)
        detectors = {site.call: site.detector for site in known}
        # A home-made bus is a table too, but should be named and matched as a bus.
        return [Registration(site) for site in known] + [
            replace(each, site=replace(each.site, detector=detectors[each.site.call]))
            if each.table and each.site.call in detectors
            else each
            for each in registrations_of(graph, file)
        ]

    return graph.remember(("dispatch.registrations", path), gather)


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
