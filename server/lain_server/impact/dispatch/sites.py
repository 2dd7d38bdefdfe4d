"""Dispatch sites: the calls that match a pattern, with their keys and handlers worked out."""

from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from lain_server.impact.dispatch.dialects import (
    dialect_of,
    patterns_matching,
    spellings,
)
from lain_server.impact.dispatch.effort import FILE_SECS, within
from lain_server.impact.dispatch.forms import Call, Name
from lain_server.impact.dispatch.keys import UNKNOWN, Key, Match, with_arguments
from lain_server.impact.dispatch.names import Parameter, definitions_of
from lain_server.impact.dispatch.reading import calls_for, calls_on_line
from lain_server.impact.dispatch.selectors import selected_keys, selected_targets
from lain_server.impact.dispatch.source import files_quoting, why_passed_over
from lain_server.index.graph import Graph
from lain_server.languages.dispatching.patterns import Detector, Pattern, Role, dialect_named
from lain_server.languages.dispatching.quoting import ENTRY
from lain_server.languages.registry import LANGUAGES, language_name
from lain_server.languages.symbols import Symbol

_MAX_WRAPPERS = 3
_UNREAD = "<unread>"


class Site(msgspec.Struct, frozen=True):
    detector: Detector
    call: Call
    keys: tuple[Key, ...]
    qualifiers: tuple[Key, ...] = ()
    targets: tuple[Symbol, ...] = ()
    pattern: Pattern | None = None
    holds_data: bool = False
    """A table's entry is a class, an object or a record, which is often read and not run."""

    @property
    def is_loose(self) -> bool:
        return bool(self.pattern and self.pattern.loose)

    @property
    def is_unread(self) -> bool:
        """It stands for all the senders of a file that was passed over, or took too long."""
        return self.call.name == _UNREAD


class Link(msgspec.Struct, frozen=True):
    path: str
    line: int
    target: Symbol
    detector: Detector
    key: str
    match: Match
    table: str = ""


def site_of(graph: Graph, call: Call, pattern: Pattern) -> Site | None:
    objects = pattern.detector == "signal" or pattern.key == "^"
    keys = selected_keys(graph, call, pattern.key, objects=objects)
    if not keys and pattern.role not in ("mounts", "remounts"):
        return None
    qualifiers = selected_keys(graph, call, pattern.qualifier)
    targets = selected_targets(graph, call, pattern) if pattern.role == "handles" else []
    return Site(pattern.detector, call, tuple(keys), tuple(qualifiers), tuple(targets), pattern)


def sites_among(
    graph: Graph, calls: Iterable[Call], role: Role, detector: Detector | None = None
) -> list[Site]:
    sites = [
        site_of(graph, call, pattern)
        for call in calls
        for pattern in patterns_matching(call)
        if pattern.role == role and detector in (None, pattern.detector)
    ]
    return list(filter(None, sites))


def sites_in(graph: Graph, path: str, role: Role, detector: Detector | None = None) -> list[Site]:
    def read() -> list[Site]:
        dialect = dialect_of(path)
        patterns = [
            each
            for each in (dialect.patterns if dialect else ())
            if each.role == role and detector in (None, each.detector)
        ]
        calls = calls_for(graph, path, patterns) + _conventional_calls(graph, path, patterns)
        return sites_among(graph, calls, role, detector)

    def read_or_give_up() -> list[Site]:
        if role != "sends":
            return read()
        sites = None if why_passed_over(graph, path) else within(FILE_SECS, read)
        return [unread_site(path, detector or "reflection")] if sites is None else sites

    return graph.remember(("dispatch.sites", path, role, detector), read_or_give_up)


def unread_site(path: str, detector: Detector) -> Site:
    return Site(detector, Call(Name(_UNREAD, path, 1, 0), (), 1), (UNKNOWN,))


def all_sites(graph: Graph, role: Role, detector: Detector) -> list[Site]:
    def gather() -> list[Site]:
        paths = files_that_may_have(graph, role, detector)
        return [site for path in paths for site in sites_in(graph, path, role, detector)]

    return graph.remember(("dispatch.all", role, detector), gather)


def files_that_may_have(graph: Graph, role: Role, detector: Detector) -> list[str]:
    def gather() -> list[str]:
        paths: set[str] = set()
        for language in LANGUAGES:
            dialect = dialect_named(language)
            names = " ".join(
                each.names
                for each in (dialect.patterns if dialect else ())
                if (each.role, each.detector) == (role, detector)
            )
            found = {
                file.path for word in spellings(names) for file in graph.files_mentioning(word)
            }
            keyed = {ENTRY + name[:-1] for name in names.split() if name.endswith(":")}
            found.update(files_quoting(graph, keyed) if keyed else ())
            paths.update(path for path in found if language_name(path) == language)
        return sorted(paths)

    return graph.remember(("dispatch.files", role, detector), gather)


def through_wrappers(graph: Graph, site: Site, depth: int = 0) -> list[Site]:
    """A site whose key is a parameter stands for the calls of its function, if it has any."""
    parameter = next(
        (part for key in site.keys for part in key.parts if isinstance(part, Parameter)), None
    )
    is_receiver = site.pattern is not None and site.pattern.key == "^" and site.is_loose
    if parameter is None or is_receiver or depth == _MAX_WRAPPERS:
        return [site]
    function = parameter.function
    outer = [
        replace(site, call=call, keys=tuple(with_arguments(graph, site.keys, call, function)))
        for call in _calls_of(graph, function)
    ]
    found = [each for caller in outer for each in through_wrappers(graph, caller, depth + 1)]
    return found or [site]


def _calls_of(graph: Graph, function: Symbol) -> list[Call]:
    def gather() -> list[Call]:
        places = {(use.path, use.line) for use in graph.users(function) if use.kind == "call"}
        return [
            call
            for path, line in sorted(places)
            for call in calls_on_line(graph, path, line)
            if call.name == function.name or function in definitions_of(graph, call.callee)
        ]

    return graph.remember(("dispatch.calls", function), gather)


def _conventional_calls(graph: Graph, path: str, patterns: list[Pattern]) -> list[Call]:
    file = graph.file(path)
    names = [name for each in patterns for name in each.names.split() if name.startswith("def:")]
    return [
        Call(Name(name, path, each.definition.line, each.definition.span[0]), (), 0)
        for name in names
        for word in spellings(name)
        for each in (file.symbols_by_name.get(word, ()) if file else ())
    ]
