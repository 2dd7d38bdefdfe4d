"""Whether a sender can reach a handler at all, given that their keys match."""

import re

from lain_server.impact.dispatch.dialects import dialect_of
from lain_server.impact.dispatch.forms import Call, label
from lain_server.impact.dispatch.names import scope_at, values_of
from lain_server.impact.dispatch.selectors import select
from lain_server.impact.dispatch.sites import Site
from lain_server.impact.dispatch.targets import variable_of
from lain_server.index.graph import Graph
from lain_server.languages.facts import CALLABLES
from lain_server.languages.registry import is_test_file
from lain_server.languages.symbols import Symbol

# Two clients of one broker share their topics. Two of these do not.
_SELF_CONTAINED = re.compile(r"(?i)emitter|bus$|dispatcher|container|registry|^mitt$")
_SIDE = re.compile(
    r"\b(?:(?P<server>node|server|backend)|(?P<browser>browser|frontend|renderer))(?:-\w+)?/"
)


def can_reach(graph: Graph, sender: Site, handler: Site) -> bool:
    return qualifiers_agree(sender, handler) and not (
        _in_another_test(graph, sender, handler)
        or _on_other_objects(graph, sender, handler)
        or _from_other_enums(graph, sender, handler)
        or _is_local_event(sender, handler)
        or (handler.detector == "container" and _in_another_container(sender, handler))
    )


def qualifiers_agree(sender: Site, handler: Site) -> bool:
    sides = [sender.qualifiers, handler.qualifiers]
    if not all(side and all(key.is_known for key in side) for side in sides):
        return True
    sent, handled = ({key.text.rpartition(".")[2].lower() for key in side} for side in sides)
    return not sent.isdisjoint(handled)


def enclosing_test(graph: Graph, call: Call) -> Symbol | None:
    scope = scope_at(graph, call.path, call.line) if is_test_file(call.path) else None
    around = (
        [each for each in scope.outward() if each.definition.kind in CALLABLES] if scope else []
    )
    return around[-1] if around and around[-1].name.lower().startswith("test") else None


def _in_another_test(graph: Graph, sender: Site, handler: Site) -> bool:
    """What one test registers is gone by the next."""
    own = enclosing_test(graph, handler.call)
    return own is not None and enclosing_test(graph, sender.call) not in (own, None)


def _is_local_event(sender: Site, handler: Site) -> bool:
    dialect = dialect_of(sender.call.path)
    is_local = dialect is not None and any(key.text in dialect.local_topics for key in sender.keys)
    receivers = {label(site.call.receiver).lstrip("_") for site in (sender, handler)}
    is_shared = len(receivers) == 1 and _SELF_CONTAINED.search(receivers.pop())
    return is_local and sender.call.path != handler.call.path and not is_shared


def _in_another_container(sender: Site, handler: Site) -> bool:
    """A test has its own, and so have the browser's and the server's side of an application."""
    paths = sender.call.path, handler.call.path
    sides = {found.lastgroup for path in paths if (found := _SIDE.search(path))}
    return len(sides) == 2 or (is_test_file(paths[1]) and not is_test_file(paths[0]))


def _on_other_objects(graph: Graph, sender: Site, handler: Site) -> bool:
    """Whether the two plainly use different buses, containers or registries."""
    one, other = (variable_of(graph, site.call.receiver) for site in (sender, handler))
    if not (one and other) or one is other or not all(e.owner is e.file.top for e in (one, other)):
        return False
    made = [each for site in (sender, handler) for each in values_of(graph, site.call.receiver)]
    return handler.detector == "registry" or (
        one.file is other.file
        and all(isinstance(each, Call) and _SELF_CONTAINED.search(each.name) for each in made)
    )


def _from_other_enums(graph: Graph, sender: Site, handler: Site) -> bool:
    """`RoomEvent.Closed` and `EngineEvent.Closed`, side by side, are not meant as one topic."""
    members = [
        variable_of(graph, form)
        for site in (sender, handler)
        if site.pattern and not site.pattern.key.startswith("@")
        for form in select(graph, site.call, site.pattern.key.split("|")[-1])[:1]
    ]
    constants = [each for each in members if each and each.name[:1].isupper()]
    owners = [each.owner for each in constants if each.owner and each.owner.name]
    return (
        len(set(owners)) == 2
        and owners[0].file is owners[1].file
        and len({each.name for each in constants}) == 1
    )
