"""Link senders to handlers by key: topics, signals, tasks, tokens and names of routes."""

import re
from collections.abc import Iterable, Iterator

from lain_server.impact.dispatch.forms import Call
from lain_server.impact.dispatch.keys import Key, Match, compare
from lain_server.impact.dispatch.names import values_of
from lain_server.impact.dispatch.senders import senders
from lain_server.impact.dispatch.sites import Link, Site
from lain_server.impact.dispatch.targets import variable_of
from lain_server.index.graph import Graph

# Two clients of one broker share their topics. Two of these do not.
_SELF_CONTAINED = re.compile(r"(?i)emitter|bus$|dispatcher|container|registry|^mitt$")


def channel_links(graph: Graph, handler: Site) -> Iterator[Link]:
    keys = [key.text for key in handler.keys]
    yield from links_between(graph, senders(graph, handler.detector, keys), handler)
    if handler.detector == "container":
        yield from _injected_by_type(graph, handler)


def links_between(graph: Graph, candidates: Iterable[Site], handler: Site) -> Iterator[Link]:
    for sender in candidates:
        for sent in sender.keys:
            match = next(
                filter(None, (_compare(graph, sent, key, handler) for key in handler.keys)), None
            )
            if match and qualifiers_agree(sender, handler) and not _apart(graph, sender, handler):
                call = sender.call
                for target in handler.targets:
                    yield Link(call.path, call.line, target, handler.detector, str(sent), match)


def qualifiers_agree(sender: Site, handler: Site) -> bool:
    sides = [sender.qualifiers, handler.qualifiers]
    if not all(side and all(key.is_known for key in side) for side in sides):
        return True
    sent, handled = ({key.text.rpartition(".")[2].lower() for key in side} for side in sides)
    return not sent.isdisjoint(handled)


def _compare(graph: Graph, sent: Key, handled: Key, handler: Site) -> Match | None:
    if handler.detector == "route_name" and (full := re.fullmatch(r"(.+)[:.](.+)", sent.text)):
        namespace, path = full[1].rpartition(":")[2], handler.call.path
        is_its_own = namespace in path.split("/") or re.search(
            f"[\"']{re.escape(namespace)}[\"']", graph.text(path)
        )
        if full[2] == handled.text and is_its_own:
            return "exact"
    return compare(sent, handled, wildcards=handler.detector == "message_bus")


def _apart(graph: Graph, sender: Site, handler: Site) -> bool:
    """Whether the two plainly use different buses, containers or registries."""
    one, other = (variable_of(graph, site.call.receiver) for site in (sender, handler))
    if not (one and other) or one is other or not all(e.owner is e.file.top for e in (one, other)):
        return False
    made = [each for site in (sender, handler) for each in values_of(graph, site.call.receiver)]
    return handler.detector == "registry" or (
        one.file is other.file
        and all(isinstance(each, Call) and _SELF_CONTAINED.search(each.name) for each in made)
    )


def _injected_by_type(graph: Graph, handler: Site) -> Iterator[Link]:
    """A constructor that declares a token's type is given what is bound to it."""
    for key in handler.keys:
        for token in graph.definitions(key.text, key.home) if key.home else ():
            for use in graph.users(token):
                if use.kind == "type" and use.user.definition.kind == "constructor":
                    for target in handler.targets:
                        yield Link(use.path, use.line, target, "container", key.text, "exact")
