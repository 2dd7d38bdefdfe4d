"""Dispatch sites whose key cannot be known, so that no edge can be drawn from them."""

import re

from lain_server.impact.dispatch.forms import Name
from lain_server.impact.dispatch.reflection import computed_names
from lain_server.impact.dispatch.registries import is_keyed, lookups_of
from lain_server.impact.dispatch.results import is_run
from lain_server.impact.dispatch.senders import senders
from lain_server.impact.dispatch.sites import Site, sites_in, through_wrappers
from lain_server.index.graph import Graph
from lain_server.languages.dispatching.patterns import Detector

# These are linked by their known part, and holes in them are the normal case.
_PARTLY_KNOWN: frozenset[Detector] = frozenset({"route", "reflection", "dynamic_import"})
# An unknown URL usually leads out of the repository. An unknown key of these does not.
_CLOSED: frozenset[Detector] = frozenset({"message_bus", "task_queue", "container"})
_URL_WORDS = re.compile(r"(?i)ur[il]|path|endpoint|href|request|http|fetch|axios")


def blind_sites_in(graph: Graph, path: str) -> list[Site]:
    def gather() -> list[Site]:
        sends = [
            site
            for site in sites_in(graph, path, "sends")
            if site.is_unread
            or (site.detector == "route" and _asks_for_a_url(graph, site))
            or site.detector not in ("route", "reflection")
        ]
        computed = [
            site
            for site in computed_names(graph, path)
            if site.call.name != "getattr" or is_run(graph, site.call) or _is_returned(graph, site)
        ]
        handles = [site for site in sites_in(graph, path, "handles") if site.targets]
        return [
            site
            for site in [*sends, *computed, *handles]
            if _is_blind(site) and any(map(_is_blind, through_wrappers(graph, site)))
        ]

    return graph.remember(("dispatch.blind", path), gather)


def blind_senders(graph: Graph, detector: Detector) -> list[Site]:
    """Senders, in any file, that could reach any handler of this kind."""
    return [
        site
        for site in senders(graph, detector, ())
        if site.is_unread or (detector in _CLOSED and _is_blank(site) and not site.is_loose)
    ]


def blind_lookups(graph: Graph, table: Name) -> list[Site]:
    keyed = [each for each in lookups_of(graph, table) if is_keyed(each.call)]
    return [each for site in keyed for each in through_wrappers(graph, site) if _is_blank(each)]


def _is_blind(site: Site) -> bool:
    if site.is_loose:
        return False
    if site.detector in _PARTLY_KNOWN:
        return _is_blank(site)
    return not all(key.is_known for key in site.keys)


def _is_blank(site: Site) -> bool:
    return any(key.is_blank for key in site.keys)


def _is_returned(graph: Graph, site: Site) -> bool:
    line = graph.line(site.call.path, site.call.line)
    return line.lstrip().startswith(f"return {site.call.name}(")


def _asks_for_a_url(graph: Graph, site: Site) -> bool:
    """A cache has a `client.get(key)` too."""
    return bool(_URL_WORDS.search(graph.line(site.call.path, site.call.line)))
