"""The prefixes that routers, their mounts and enclosing blocks put before a route."""

import re
from collections.abc import Hashable

from msgspec.structs import replace

from lain_server.impact.dispatch.forms import Call, Form, Name, Text, label
from lain_server.impact.dispatch.keys import HOLE
from lain_server.impact.dispatch.modules import module_names
from lain_server.impact.dispatch.names import decorated_by, definitions_of, values_of
from lain_server.impact.dispatch.selectors import select
from lain_server.impact.dispatch.sites import Site, all_sites, sites_among, sites_in
from lain_server.impact.dispatch.targets import lineage, variable_of
from lain_server.impact.dispatch.urls import joined_path
from lain_server.impact.rows import is_type
from lain_server.index.graph import Graph
from lain_server.languages.dispatching.patterns import Pattern
from lain_server.languages.expressions import last_name
from lain_server.languages.facts import TYPES
from lain_server.languages.registry import language_name

LEADING_METHOD = re.compile(r"^([A-Z]+) +(?=/)")
"""As in `"GET /users"`."""
_MAX_NESTING = 5
_MAX_PREFIXES = 16


def full_paths(graph: Graph, site: Site, depth: int = 0) -> list[str]:
    call = site.call
    prefixes = _mounted_at(graph, call.path, call.receiver, depth)
    for enclosing in _enclosing(graph, call):
        prefixes = [joined_path(prefix, each) for prefix in prefixes for each in enclosing]
    paths = [joined_path(prefix, text) for prefix in prefixes for text in _texts(site)]
    return [_with_names(path, site) for path in dict.fromkeys(paths)][:_MAX_PREFIXES]


def own_prefix(graph: Graph, holder: Form, depth: int = 0) -> tuple[str, Form]:
    """What a router or client was made with, and the router that it was split off from."""
    for value in values_of(graph, holder) if depth < _MAX_NESTING else ():
        if isinstance(value, Call):
            outer, parent = own_prefix(graph, value.receiver, depth + 1)
            for site in sites_among(graph, [value, *_as_bases(graph, value)], "prefixes"):
                return f"{outer}/{_texts(site)[0]}" if outer else _texts(site)[0], parent
            if outer:
                return outer, parent
    return "", holder


def _as_bases(graph: Graph, made: Call) -> list[Call]:
    """A repository's own router class takes its prefix as the library's does."""
    classes = [each for each in definitions_of(graph, made.callee) if is_type(each)]
    bases = [
        base for own in classes for each in lineage(graph, own) for base in each.definition.bases
    ]
    return [replace(made, callee=replace(made.callee, name=last_name(base))) for base in bases]


def _with_names(path: str, site: Site) -> str:
    """`[controller]` and `[action]` stand for the handler's class and method."""
    for target in site.targets[:1]:
        owner = target.owner.name.removesuffix("Controller") if target.owner else ""
        path = path.replace("[controller]", owner).replace("[action]", target.name)
    return path


def _texts(site: Site) -> list[str]:
    texts = [key.text if key.home is None else HOLE for key in site.keys]
    return [LEADING_METHOD.sub("", text) for text in texts] or [""]


def _mounted_at(graph: Graph, path: str, router: Form, depth: int) -> list[str]:
    own, parent = own_prefix(graph, router)
    handles: list[Hashable] = [language_name(path)] if router is None else []
    for each in (router, parent):
        handles += [variable_of(graph, each) or (path, label(each))]
    handles += [("file", path), *(("module", name) for name in module_names(graph, path))]
    table = graph.remember("dispatch.mounts", lambda: _mounts_by_handle(graph))
    prefixes = []
    for handle in dict.fromkeys(handles) if depth < _MAX_NESTING else ():
        for mount, pattern in table.get(handle, ()):
            kept = "" if pattern.role == "remounts" and mount.keys else own
            outer = full_paths(graph, mount, depth + 1) if pattern.handler else _texts(mount)
            prefixes += [joined_path(each, kept) for each in outer]
            if len(prefixes) > _MAX_PREFIXES:
                return prefixes
    return prefixes or [own]


def _mounts_by_handle(graph: Graph) -> dict[Hashable, list[tuple[Site, Pattern]]]:
    """A mount that names no router applies to its whole language."""
    table: dict[Hashable, list[tuple[Site, Pattern]]] = {}
    for mount in all_sites(graph, "mounts", "route") + all_sites(graph, "remounts", "route"):
        if pattern := mount.pattern:
            forms = select(graph, mount.call, pattern.handler)
            handles = [handle for form in forms for handle in _handles(graph, form)]
            for handle in handles if pattern.handler else [language_name(mount.call.path)]:
                table.setdefault(handle, []).append((mount, pattern))
    return table


def _handles(graph: Graph, form: Form) -> list[Hashable]:
    """What is mounted: a variable, or a whole file by its name, a function or an import."""
    match form:
        case Text():
            return [("module", label(form))]
        case Name() if variable := variable_of(graph, form):
            return [variable]
        case Name():
            homes = {each.path for each in definitions_of(graph, form)} - {form.path}
            return [(form.path, form.name), *(("file", home) for home in homes)]
        case Call(callee=callee):
            imports = [each for each in graph.imports(form.path) if each.line == form.line]
            return [
                *(("file", p) for each in imports for p in each.paths),
                *_handles(graph, callee),
            ]
    return []


def _enclosing(graph: Graph, call: Call) -> list[list[str]]:
    """Outermost first."""
    around = []
    for site in sites_in(graph, call.path, "encloses"):
        outer, last_line = site.call, site.call.end_line
        if outer.name.startswith("@"):
            subject = decorated_by(graph, outer)
            is_class = subject is not None and subject.definition.kind in TYPES
            last_line = subject.definition.end_line if subject and is_class else 0
        is_after = outer.callee.offset < call.callee.offset
        if is_after and call.end_line <= last_line and outer.line < call.line:
            around.append((outer.callee.offset, _texts(site)))
    return [texts for _, texts in sorted(around)]
