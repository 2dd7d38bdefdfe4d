"""Find where the definitions of one file are registered as handlers."""

import re
from functools import cache

from msgspec.structs import replace

from lain_server.impact.dispatch.dialects import dialect_of, spellings
from lain_server.impact.dispatch.forms import Call, each_once
from lain_server.impact.dispatch.names import DATA
from lain_server.impact.dispatch.reading import calls_around, calls_on_line
from lain_server.impact.dispatch.sites import Site, sites_among, sites_in
from lain_server.index.edges import Use
from lain_server.index.graph import Graph
from lain_server.languages.dispatching.patterns import Dialect
from lain_server.languages.expressions import last_name
from lain_server.languages.facts import CALLABLES, TYPES
from lain_server.languages.symbols import SourceFile

_NOT_CODE = frozenset({"file", "module", "field"})
_LINES_ABOVE = 3
_TEST = re.compile(r"\b(isinstance|issubclass|instanceof|except|assert\w*)\b")
_MEMBER = re.compile(r"\.(?!as_view|bind|class|new|self)")
_CALLED = re.compile(r"\b(\w+) ?[(<]")


def handlers_in(graph: Graph, file: SourceFile) -> list[Site]:
    """Sites, in any file, that match a pattern and whose handler is in this one."""
    sites = sites_in(graph, file.path, "handles") + sites_among(
        graph, [call for call in calls_passing(graph, file) if call.path != file.path], "handles"
    )
    sites += [
        site
        for path in _files_naming_handlers(graph, file.path)
        for site in sites_in(graph, path, "handles")
    ]
    own = [
        replace(site, targets=tuple(each for each in site.targets if each.file is file))
        for site in sites
    ]
    return [site for site in own if site.targets]


def calls_passing(graph: Graph, file: SourceFile) -> list[Call]:
    """Calls, decorators and assignments that may hand one of this file's definitions over."""

    def gather() -> list[Call]:
        own = {site.call.name for site in sites_in(graph, file.path, "handles")}
        places = {
            (use.path, use.line) for use in graph.file_users(file.path) if _may_pass(graph, use)
        }
        elsewhere = [call for place in sorted(places) for call in calls_on_line(graph, *place)]
        return [*calls_around(graph, file.path, _own_words(file) | own), *each_once(elsewhere)]

    return graph.remember(("dispatch.passing", file.path), gather)


def _files_naming_handlers(graph: Graph, path: str) -> set[str]:
    """The index has no edge from a string, so these are found by the registering call."""
    dialect = dialect_of(path)
    names = " ".join(each.names for each in (dialect.patterns if dialect else ()) if each.by_name)
    found = {file.path for word in spellings(names) for file in graph.files_mentioning(word)}
    return {each for each in found if each != path and dialect_of(each) is dialect}


def _own_words(file: SourceFile) -> set[str]:
    words: set[str] = set()
    for symbol in file.symbols:
        definition = symbol.definition
        references = file.references_by_name.get(symbol.name, ())
        words.update(map(last_name, definition.decorators))
        if definition.kind in TYPES and references:
            words.add(symbol.name)
        elif definition.kind in CALLABLES:
            words.update(each.name for each in references if each.kind == "value")
        elif definition.kind in DATA and symbol.owner is file.top:
            words.add(symbol.name)
    return words


def _may_pass(graph: Graph, use: Use) -> bool:
    target = use.target
    if use.kind not in ("value", "call", "type") or target.definition.kind in _NOT_CODE:
        return False
    line = graph.line(use.path, use.line)
    is_constant = target.definition.kind in DATA and target.name.isupper()
    after = line.rpartition(target.name or " ")[2]
    is_only_read = is_constant or _TEST.search(line) or _MEMBER.match(after)
    is_passed = use.kind == "value" and not is_only_read
    return is_passed or _follows_a_registration(graph, use.path, use.line)


def _follows_a_registration(graph: Graph, path: str, line: int) -> bool:
    """For `register(key, Handler())` and `on(key, () => handle())`, where the use is a call."""
    dialect = dialect_of(path)
    near = " ".join(graph.line(path, line - above) for above in range(_LINES_ABOVE))
    return bool(dialect and not _registering_words(dialect).isdisjoint(_CALLED.findall(near)))


@cache
def _registering_words(dialect: Dialect) -> frozenset[str]:
    patterns = [each for each in dialect.patterns if each.role == "handles" and each.handler != "@"]
    return spellings(" ".join(each.names for each in patterns))
