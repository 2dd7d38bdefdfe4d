"""Registrations that match no pattern: into a table, or through the repository's own function."""

import re
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from lain_server.impact.dispatch.forms import ASSIGN, Call, Form, Many, Name, Pair
from lain_server.impact.dispatch.handlers import calls_passing
from lain_server.impact.dispatch.keys import UNKNOWN, Key, with_arguments
from lain_server.impact.dispatch.names import (
    Parameter,
    decorated_by,
    definitions_of,
    parameter_of,
    values_of,
)
from lain_server.impact.dispatch.reading import calls_marked
from lain_server.impact.dispatch.registries import stored_keys, stores_in
from lain_server.impact.dispatch.selectors import select
from lain_server.impact.dispatch.sites import Site, sites_among
from lain_server.impact.dispatch.targets import targets_of
from lain_server.index.graph import Graph
from lain_server.languages.facts import CALLABLES
from lain_server.languages.symbols import SourceFile, Symbol

_CALLS_AND_STORES = re.compile(rb"\(|\]\s*=")
_MAX_REGISTRAR_BYTES = 4000


class Registration(msgspec.Struct, frozen=True):
    site: Site
    table: Name | None = None
    """None where the function passes the handler on to something that a pattern knows."""


def registrations_of(graph: Graph, file: SourceFile) -> Iterator[Registration]:
    def own(symbols: list[Symbol]) -> tuple[Symbol, ...]:
        return tuple(each for each in symbols if each.file is file)

    for call in calls_passing(graph, file):
        for store in stores_in(graph, call):
            if targets := own(targets_of(graph, store.value, wrapped=False)):
                site = Site("registry", call, stored_keys(graph, store), targets=targets)
                site = replace(site, holds_data=_is_data(store.value, targets))
                if _is_handler(graph, store.value, site):
                    yield Registration(site, store.table)
        is_decorator = call.name.startswith("@")
        callee = replace(call.callee, name=call.name.lstrip("@"))
        for function in definitions_of(graph, callee):
            for inner, given in _registrations_inside(graph, function):
                passed = None
                if is_decorator:
                    targets = own(list(filter(None, [decorated_by(graph, call)])))
                else:
                    passed = given.argument_in(call) if given.function is function else None
                    last = call.positional[-1] if call.invoked and call.positional else None
                    targets = own(targets_of(graph, passed or last))
                if targets:
                    keys = _outer_keys(graph, inner.site, call, function, targets[0])
                    site = replace(inner.site, call=call, keys=keys, targets=targets)
                    site = replace(site, holds_data=_is_data(passed, targets))
                    if _is_handler(graph, passed, site):
                        yield replace(inner, site=site)


def _is_data(value: Form, targets: tuple[Symbol, ...]) -> bool:
    is_record = isinstance(value, Many) and any(isinstance(each, Pair) for each in value.items)
    return is_record or any(each.definition.kind not in CALLABLES for each in targets)


def _is_handler(graph: Graph, value: Form, site: Site) -> bool:
    """An object in a collection is just data, unless it is filed under a known key."""
    options = value.items if isinstance(value, Many) else [value]
    is_object = any(isinstance(each, Call) for form in options for each in values_of(graph, form))
    return not is_object or any(key.is_known for key in site.keys)


def _registrations_inside(graph: Graph, function: Symbol) -> list[tuple[Registration, Parameter]]:
    """Where a function registers something that it was given, and as which parameter."""

    def given(form: Form) -> Parameter | None:
        form = form.items[-1] if isinstance(form, Many) and form.items else form
        if not isinstance(form, Name) or form.base:
            return None
        if parameter := parameter_of(graph, form):
            return parameter
        # A decorator's inner function may be anonymous, so its parameter is not in the index.
        is_unbound = not definitions_of(graph, form) and values_of(graph, form) == [form]
        return Parameter(function.file.top, form.name) if is_unbound else None

    def gather() -> list[tuple[Registration, Parameter]]:
        calls = calls_marked(graph, function.path, _CALLS_AND_STORES, function.definition.span)
        found = [
            (Registration(Site("registry", call, stored_keys(graph, store)), store.table), passed)
            for call in calls
            for store in stores_in(graph, call)
            if store.table != call.receiver or call.name != ASSIGN
            if (passed := given(store.value)) and _outlives(graph, store.table, function)
        ]
        return found + [
            (Registration(site), passed)
            for site in sites_among(graph, calls, "handles")
            if site.pattern and site.pattern.handler != "@"
            for form in select(graph, site.call, site.pattern.handler)
            if (passed := given(form))
        ]

    start, end = function.definition.span
    if function.definition.kind not in CALLABLES or end - start > _MAX_REGISTRAR_BYTES:
        return []
    return graph.remember(("dispatch.registrar", function), gather)


def _outlives(graph: Graph, table: Name, function: Symbol) -> bool:
    homes = definitions_of(graph, table)
    return bool(table.base) or any(function not in each.outward() for each in homes)


def _outer_keys(
    graph: Graph, inner: Site, call: Call, function: Symbol, handler: Symbol
) -> tuple[Key, ...]:
    keys = [key for key in with_arguments(graph, inner.keys, call, function) if not key.is_blank]
    if keys or not inner.keys:
        return tuple(keys)
    start, end = function.definition.start_line, function.definition.end_line
    by_own_name = any("__name__" in graph.line(function.path, n) for n in range(start, end + 1))
    return (Key((handler.name,)),) if by_own_name else (UNKNOWN,)
