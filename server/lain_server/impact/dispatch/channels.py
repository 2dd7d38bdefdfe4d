"""Link senders to handlers by key: topics, signals, tasks, tokens and names of routes."""

from collections.abc import Iterable, Iterator

from lain_server.impact.dispatch.effort import check_effort
from lain_server.impact.dispatch.keys import Key, Match, compare
from lain_server.impact.dispatch.reach import can_reach
from lain_server.impact.dispatch.senders import senders
from lain_server.impact.dispatch.sites import Link, Site
from lain_server.impact.dispatch.source import source_of
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_test_file


def channel_links(graph: Graph, handler: Site) -> Iterator[Link]:
    keys = [key.text for key in handler.keys]
    yield from links_between(graph, senders(graph, handler.detector, keys), handler)
    if handler.detector == "container" and not is_test_file(handler.call.path):
        yield from _injected_by_type(graph, handler)


def links_between(graph: Graph, candidates: Iterable[Site], handler: Site) -> Iterator[Link]:
    check_effort()
    for sender in candidates:
        for sent in sender.keys:
            match = next(
                filter(None, (_compare(graph, sent, key, handler) for key in handler.keys)), None
            )
            if match and can_reach(graph, sender, handler):
                call = sender.call
                for target in handler.targets:
                    yield Link(call.path, call.line, target, handler.detector, str(sent), match)


def _compare(graph: Graph, sent: Key, handled: Key, handler: Site) -> Match | None:
    separator = ":" if ":" in sent.text else "."  # Django's, or else Flask's
    if handler.detector == "route_name" and sent.text.endswith(separator + handled.text):
        namespace = sent.text[: -len(handled.text) - 1].rpartition(":")[2]
        return "exact" if _is_namespace_of(graph, namespace, handler.call.path) else None
    if handler.detector == "task_queue" and sent.home == "" and sent.text[0].islower():
        return None  # Any variable may be called `task`.
    return compare(sent, handled, wildcards=handler.detector == "message_bus")


def _is_namespace_of(graph: Graph, namespace: str, path: str) -> bool:
    """The `shop` of `shop:cart` is the routes' folder, or is named in their file."""
    source, word = source_of(graph, path), namespace.encode(errors="replace")
    return namespace in path.split("/") or b'"%s"' % word in source or b"'%s'" % word in source


def _injected_by_type(graph: Graph, handler: Site) -> Iterator[Link]:
    """A constructor that declares a token's type is given what is bound to it."""
    for key in handler.keys:
        for token in graph.definitions(key.text, key.home) if key.home else ():
            for use in graph.users(token):
                if use.kind == "type" and use.user.definition.kind == "constructor":
                    for target in handler.targets:
                        yield Link(use.path, use.line, target, "container", key.text, "exact")
