"""Run every detector for the definitions of one file."""

from collections.abc import Iterator
from typing import get_args

from msgspec.structs import replace

from lain_server.impact.dispatch.channels import channel_links
from lain_server.impact.dispatch.dotted_paths import dotted_path_links
from lain_server.impact.dispatch.handlers import handlers_in
from lain_server.impact.dispatch.keys import Match
from lain_server.impact.dispatch.reflection import import_links, reflection_links
from lain_server.impact.dispatch.registrars import Registration, registrations_of
from lain_server.impact.dispatch.registries import table_links
from lain_server.impact.dispatch.routes import route_links
from lain_server.impact.dispatch.sites import Link
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_test_file
from lain_server.languages.symbols import SourceFile, Symbol


def links_into(graph: Graph, path: str) -> list[Link]:
    """The surest link for each line and target, production code first."""
    file = graph.file(path)
    found = _find_links(graph, file) if file else ()
    best: dict[tuple[str, int, Symbol], Link] = {}
    for link in sorted(found, key=lambda link: get_args(Match).index(link.match)):
        best.setdefault((link.path, link.line, link.target), link)
    return sorted(best.values(), key=lambda link: (is_test_file(link.path), link.path, link.line))


def _find_links(graph: Graph, file: SourceFile) -> Iterator[Link]:
    registrations = registrations_in(graph, file.path)
    for each in registrations:
        if each.table:
            for link in table_links(graph, each.table, each.site):
                yield replace(link, table=each.table.name)
        elif each.site.detector == "route":
            yield from route_links(graph, each.site)
        else:
            yield from channel_links(graph, each.site)
    yield from reflection_links(graph, file)
    yield from import_links(graph, file)
    yield from dotted_path_links(graph, file, [each.site for each in registrations])


def registrations_in(graph: Graph, path: str) -> list[Registration]:
    def gather() -> list[Registration]:
        file = graph.file(path)
        if not file:
            return []
        traced = list(registrations_of(graph, file))
        in_tables = {each.site.call.place for each in traced if each.table}
        # A registry's own table says more than the name of the method that fills it.
        known = [
            site
            for site in handlers_in(graph, file)
            if site.detector != "registry" or site.call.place not in in_tables
        ]
        detectors = {site.call.place: site.detector for site in known}
        # A home-made bus is a table too, but should be named and matched as a bus.
        return [Registration(site) for site in known] + [
            replace(each, site=replace(each.site, detector=detectors[each.site.call.place]))
            if each.table and each.site.call.place in detectors
            else each
            for each in traced
        ]

    return graph.remember(("dispatch.registrations", path), gather)
