"""The prefixes that routers, their mounts and enclosing blocks put before a route."""

import re

from lain_server.impact.dispatch.forms import Call, Form, Name, Text, label
from lain_server.impact.dispatch.keys import HOLE
from lain_server.impact.dispatch.modules import module_names
from lain_server.impact.dispatch.names import decorated_by, definitions_of, values_of
from lain_server.impact.dispatch.selectors import select
from lain_server.impact.dispatch.sites import Site, all_sites, sites_among, sites_in
from lain_server.impact.dispatch.targets import variable_of
from lain_server.impact.dispatch.urls import joined_path
from lain_server.index.graph import Graph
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
            for site in sites_among(graph, [value], "prefixes"):
                return f"{outer}/{_texts(site)[0]}" if outer else _texts(site)[0], parent
            if outer:
                return outer, parent
    return "", holder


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
    prefixes = []
    mounts = all_sites(graph, "mounts", "route") + all_sites(graph, "remounts", "route")
    for mount in mounts if depth < _MAX_NESTING else ():
        if mount.pattern and any(_mounts(graph, mount, path, each) for each in {router, parent}):
            kept = "" if mount.pattern.role == "remounts" and mount.keys else own
            is_global = not mount.pattern.handler
            outer = _texts(mount) if is_global else full_paths(graph, mount, depth + 1)
            prefixes += [joined_path(each, kept) for each in outer]
    return prefixes or [own]


def _mounts(graph: Graph, mount: Site, path: str, router: Form) -> bool:
    if not (mount.pattern and mount.pattern.handler):
        return router is None and language_name(path) == language_name(mount.call.path)
    variable = variable_of(graph, router)
    for form in select(graph, mount.call, mount.pattern.handler):
        if (mounted := variable_of(graph, form)) and variable:
            if mounted is variable:
                return True
        elif path != mount.call.path:
            if _names_file(graph, form, path):
                return True
        elif isinstance(form, Name) and form.name == label(router):
            return True
    return False


def _names_file(graph: Graph, form: Form, path: str) -> bool:
    """A module, its dotted name, a function of it, or an import of it in place."""
    match form:
        case Text():
            return label(form) in module_names(graph, path)
        case Name():
            return any(each.path == path for each in definitions_of(graph, form))
        case Call(callee=callee):
            imports = [each for each in graph.imports(form.path) if each.line == form.line]
            return any(path in each.paths for each in imports) or _names_file(graph, callee, path)
    return False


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
