"""Link the code that requests a URL to the handler of its route."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from lain_server.impact.dispatch.dialects import patterns_matching
from lain_server.impact.dispatch.keys import HOLE, Key
from lain_server.impact.dispatch.names import Parameter
from lain_server.impact.dispatch.reach import can_reach, enclosing_test, qualifiers_agree
from lain_server.impact.dispatch.routers import LEADING_METHOD, full_paths, own_prefix
from lain_server.impact.dispatch.senders import files_sending
from lain_server.impact.dispatch.sites import (
    Link,
    Site,
    sites_among,
    sites_in,
    through_wrappers,
)
from lain_server.impact.dispatch.urls import fixed_words, match_route, url_path
from lain_server.index.graph import Graph
from lain_server.languages.facts import TYPES
from lain_server.languages.registry import is_test_file


def route_links(graph: Graph, handler: Site) -> Iterator[Link]:
    if handler.keys and (method := LEADING_METHOD.match(handler.keys[0].text)):
        handler = replace(handler, qualifiers=(Key((method[1],)),))
    for route in routes_of(graph, handler):
        for request, url in _requests(graph, handler, route):
            match = match_route(url, route)
            if (
                match
                and (match == "exact" or fixed_words(route) or _is_beside(request, handler))
                and can_reach(graph, request, handler)
                and not _has_closer_route(graph, request, url, handler, route)
            ):
                call, shown = request.call, route.replace(HOLE, "*")
                for target in handler.targets:
                    yield Link(call.path, call.line, target, "route", shown, match)


def _is_beside(request: Site, handler: Site) -> bool:
    """A route of parameters alone fits any URL, most likely because its prefix was not found."""
    takes_all = any("*" in key.text for key in handler.keys)
    is_tested = is_test_file(request.call.path) and not takes_all
    return request.call.path == handler.call.path or is_tested


def _is_request(graph: Graph, site: Site) -> bool:
    """`app.get("/x", handler)` is spelled like `client.get("/x")`."""
    if not site.is_loose:
        return True
    return not any(each.targets for each in sites_among(graph, [site.call], "handles", "route"))


def routes_of(graph: Graph, handler: Site) -> list[str]:
    is_prefix = any(each.role == "encloses" for each in patterns_matching(handler.call))
    is_on_class = all(each.definition.kind in TYPES for each in handler.targets)
    if is_prefix and is_on_class and handler.call.name.startswith("@"):
        return []
    if any(key.is_blank or key.home is not None for key in handler.keys):
        return []
    key = ("dispatch.routes", handler.call.place, handler.keys, handler.targets)
    return graph.remember(key, lambda: full_paths(graph, handler))


def _requests(graph: Graph, handler: Site, route: str) -> Iterator[tuple[Site, str]]:
    # The first words may be in a base URL that is set elsewhere.
    keys = [" ".join(fixed_words(route)[-2:])]
    is_private = enclosing_test(graph, handler.call)
    for path in [handler.call.path] if is_private else files_sending(graph, "route", keys):
        yield from graph.remember(("dispatch.requests", path), partial(_requests_in, graph, path))


def _requests_in(graph: Graph, path: str) -> list[tuple[Site, str]]:
    found = []
    for site in sites_in(graph, path, "sends", "route"):
        if not _is_request(graph, site):
            continue
        base = own_prefix(graph, site.call.receiver)[0]
        # Only a parameter at the end can add more than a single segment.
        is_open = any(isinstance(key.parts[-1], Parameter) for key in site.keys)
        for request in [site, *(through_wrappers(graph, site) if is_open else ())]:
            for key in request.keys:
                text = f"{base}/{key.text}" if base and "://" not in key.text else key.text
                url = url_path(text, relative="/" in text and not site.is_loose)
                if url and key.home is None and not key.is_blank:
                    found.append((request, url))
    return list({(each.call.place, url): (each, url) for each, url in found}.values())


def _has_closer_route(graph: Graph, request: Site, url: str, handler: Site, route: str) -> bool:
    """`/users/me` is not meant for `/users/:id` when the same file has a route for it."""
    path, words = handler.call.path, len(fixed_words(route))

    def rivals() -> list[tuple[Site, str, int]]:
        return [
            (other, rival, len(fixed_words(rival)))
            for other in sites_in(graph, path, "handles")
            if other.detector == "route" and other.targets
            for rival in routes_of(graph, other)
        ]

    return any(
        count > words and match_route(url, rival) and qualifiers_agree(request, other)
        for other, rival, count in graph.remember(("dispatch.rivals", path), rivals)
    )
