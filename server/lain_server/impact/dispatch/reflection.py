"""Definitions and modules that are reached by a name put together at run time."""

import posixpath
import re
from collections.abc import Iterator

from lain_server.impact.dispatch.forms import INDEX, SELF, Call, Form, Name, label
from lain_server.impact.dispatch.keys import HOLE, Key, Match, fits, keys_of
from lain_server.impact.dispatch.modules import as_dotted, module_names
from lain_server.impact.dispatch.names import definitions_of, scope_at, values_of
from lain_server.impact.dispatch.reading import calls_marked
from lain_server.impact.dispatch.results import is_passed_on, is_run
from lain_server.impact.dispatch.selectors import select
from lain_server.impact.dispatch.sites import Link, Site, sites_in
from lain_server.impact.dispatch.source import WHOLE_FILE, files_quoting
from lain_server.impact.dispatch.targets import lineage, targets_of, variable_of
from lain_server.impact.rows import is_local, is_type
from lain_server.index.graph import Graph
from lain_server.languages.dispatching.quoting import AFFIX, FOLDER, SPELLED
from lain_server.languages.facts import CALLABLES, TYPES
from lain_server.languages.registry import language_name
from lain_server.languages.symbols import SourceFile, Symbol

_COMPUTED_CALL = re.compile(rb"\](?:\?\.|!)?\(|\bget\(.*\)\(|\[`|->[{$]")
_WORD_EDGE = re.compile(r"(?<=[^_]_)|(?<=[a-z\d])(?=[A-Z_])")
_TYPE_NAME = re.compile(r"[A-Z][a-z]\w*|list|dict|set|frozenset|tuple|deque|defaultdict")
_MAX_NAMESAKES = 3


def reflection_links(graph: Graph, file: SourceFile) -> Iterator[Link]:
    code = [
        each
        for each in file.symbols
        if each.definition.kind in CALLABLES | TYPES and not is_local(each)
    ]
    keys = {AFFIX + word for each in code for word in _affixes(each.name)}
    for path in files_quoting(graph, keys | {SPELLED + each.name for each in code}):
        if language_name(path) != language_name(file.path):
            continue
        for site in computed_names(graph, path):
            for key in site.keys:
                if key.home is None and not key.is_blank:
                    for each in code:
                        if fits(each.name, key.text) and _may_hold(graph, site, key, each):
                            match: Match = "exact" if key.is_known else "pattern"
                            yield Link(path, site.call.line, each, "reflection", str(key), match)


def import_links(graph: Graph, file: SourceFile) -> Iterator[Link]:
    """`import_module(f"plugins.{name}")` may load any module of that folder."""
    folders = file.path.split("/")[-3:-1]
    for path in files_quoting(graph, [FOLDER + each for each in folders]):
        if language_name(path) != language_name(file.path) or path == file.path:
            continue
        for site in sites_in(graph, path, "sends", "dynamic_import"):
            for key in site.keys:
                if not key.is_known and not key.is_blank and _loads(graph, path, key, file.path):
                    yield Link(path, site.call.line, file.top, site.detector, str(key), "pattern")


def computed_names(graph: Graph, path: str) -> list[Site]:
    """`getattr(thing, name)` and `thing[name]()`."""

    def read() -> list[Site]:
        return sites_in(graph, path, "sends", "reflection") + [
            Site("reflection", call, tuple(keys_of(graph, call.arguments[0])))
            for call in calls_marked(graph, path, _COMPUTED_CALL, WHOLE_FILE)
            if call.name in (INDEX, "get")
            and call.arguments
            and is_run(graph, call)
            and not _is_generic_type(graph, call.receiver)
        ]

    return graph.remember(("dispatch.computed", path), read)


def _is_generic_type(graph: Graph, indexed: Form) -> bool:
    """`list[str]()` makes a list."""
    return bool(_TYPE_NAME.fullmatch(label(indexed))) and variable_of(graph, indexed) is None


def _affixes(name: str) -> Iterator[str]:
    for edge in _WORD_EDGE.finditer(name):
        yield from (name[: edge.start()], name[edge.start() :])


def _may_hold(graph: Graph, site: Site, key: Key, member: Symbol) -> bool:
    call = site.call
    if not key.is_known and _is_plumbing(graph, call, member):
        return False
    holders = select(graph, call, site.pattern.qualifier) if site.pattern else [call.receiver]
    homes = [home for form in holders for home in _homes(graph, call, form)]
    if not homes:
        # Where the object is named but unknown, only a method of a rare name is a fair guess.
        is_member = member.owner is not member.file.top or not holders
        if not key.is_known:
            return is_member and len(key.text.strip(HOLE).rstrip("_")) > len("get")
        is_used = call.name != "getattr" or is_run(graph, call) or is_passed_on(graph, call)
        return is_member and is_used and len(graph.definitions(member.name)) <= _MAX_NAMESAKES
    owner = member.owner
    return owner is not None and any(
        home is owner
        or (
            (is_type(home) and is_type(owner))
            and (home in lineage(graph, owner) or owner in lineage(graph, home))
        )
        for home in homes
    )


def _is_plumbing(graph: Graph, lookup: Call, member: Symbol) -> bool:
    """The function that looks a name up, or one that it calls outright, fits only by chance."""
    scope = scope_at(graph, lookup.path, lookup.line)
    named = scope.file.references_by_name.get(member.name, ()) if scope else ()
    return scope is member or any(scope and each.scope == scope.index for each in named)


def _homes(graph: Graph, call: Call, holder: Form) -> list[Symbol]:
    """The class or module whose member is looked up, where that can be told."""
    scope = scope_at(graph, call.path, call.line)
    if scope and label(holder) in SELF:
        return [each for each in scope.outward() if is_type(each)][:1]
    if scope and isinstance(holder, Call) and holder.name == "globals":
        return [scope.file.top]
    named = definitions_of(graph, holder) if isinstance(holder, Name) else []
    made = [
        e for value in values_of(graph, holder) for e in targets_of(graph, value, wrapped=False)
    ]
    return [each for each in named if each is each.file.top] + list(filter(is_type, made))


def _loads(graph: Graph, importer: str, key: Key, path: str) -> bool:
    if key.text.startswith(("./", "../")):
        # normpath stops at a NUL in some versions of Python.
        written = posixpath.join(posixpath.dirname(importer), str(key))
        pattern = posixpath.normpath(written).replace("*", HOLE)
        return fits(path, pattern) or fits(posixpath.splitext(path)[0], pattern)
    pattern = as_dotted(key.text)
    return any(fits(name, pattern) for name in module_names(graph, path))
