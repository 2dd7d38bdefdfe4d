"""Tables of handlers, filled in a literal, by assignment, or by a function or decorator."""

import re
from collections.abc import Iterator
from functools import partial

import msgspec

from lain_server.impact.dispatch.channels import links_between
from lain_server.impact.dispatch.forms import (
    ASSIGN,
    INDEX,
    LOOP,
    Call,
    Form,
    Many,
    Name,
    Pair,
    Text,
    each_once,
    folded,
    label,
)
from lain_server.impact.dispatch.keys import UNKNOWN, Key, keys_of
from lain_server.impact.dispatch.names import definitions_of, scope_at, values_of
from lain_server.impact.dispatch.reading import calls_around, calls_on_line
from lain_server.impact.dispatch.results import is_passed_on, is_put_to_work
from lain_server.impact.dispatch.sites import Link, Site, through_wrappers
from lain_server.impact.dispatch.targets import variable_of
from lain_server.impact.rows import NAMING_ONLY
from lain_server.index.graph import Graph
from lain_server.languages.facts import CALLABLES
from lain_server.languages.symbols import Symbol

_KEYED_STORES = frozenset(
    {"setdefault", "set", "put", "insert", "add", "emplace", "store", "tryadd"}
)
_APPENDS = frozenset({"append", "push", "add", "pushback"})
_SLOTS = frozenset({INDEX, "get", "setdefault", "computeifabsent", "getorput", "entry"})
_KEYED_READS = frozenset({INDEX, "get", "fetch", "getordefault", "trygetvalue", "at", "find"})
_WHOLE_READS = frozenset({LOOP, "values", "items", "entries", "foreach", "each", "iter"})
_UPKEEP = re.compile(r"(?i)_*(un[a-z]|off$|remove|delete|clear|has|count|is_|__contains|reset)")
_CONSTRUCTORS = re.compile(r"(?i)(dict|dictionary|map|mapof|listof|^of|^from)$")


class Store(msgspec.Struct, frozen=True):
    """`table[key] = value`, however it is spelled. A list has no key."""

    table: Name
    value: Form
    key: tuple[Form, ...] = ()


def stores_in(graph: Graph, call: Call) -> list[Store]:
    name, receiver, arguments = folded(call.name), call.receiver, call.positional
    if arguments and (name == ASSIGN or name in _APPENDS):
        value = arguments[0]
        if isinstance(value, Call) and value.name == "append" and value.arguments:
            value = value.arguments[-1]
        for slot in [receiver] if name == ASSIGN else values_of(graph, receiver):
            match slot:
                case Call(receiver=Name() as table, arguments=[key, *_]) if (
                    folded(slot.name) in _SLOTS and table.name != "__dict__"
                ):
                    return [Store(table, value, (key,))]
    if not isinstance(receiver, Name) or not call.arguments:
        return []
    if name in _KEYED_STORES and len(arguments) == 2:
        return [Store(receiver, arguments[1], (arguments[0],))]
    if name in _APPENDS and arguments:
        return [Store(receiver, arguments[0])]
    if name in (ASSIGN, "update") and not isinstance(literal := call.arguments[0], Name):
        return [each for value in values_of(graph, literal) for each in _entries(receiver, value)]
    return []


def stored_keys(graph: Graph, store: Store) -> tuple[Key, ...]:
    return tuple(key for form in store.key for key in keys_of(graph, form))


def table_links(graph: Graph, table: Name, handler: Site) -> Iterator[Link]:
    """A lookup whose key cannot be known may reach any entry of a plain table."""
    is_plain = handler.detector == "registry"
    has_key = any(not key.is_blank for key in handler.keys)
    for lookup in lookups_of(graph, table):
        if is_plain and not _leads_to_running(graph, lookup.call, handler):
            continue
        key = ("dispatch.wrappers", lookup.call.place)
        outer = graph.remember(key, partial(through_wrappers, graph, lookup))
        yield from links_between(graph, outer, handler)
        is_open = not has_key or any(key.is_blank for key in lookup.keys)
        # The insides of a class that all its users give a plain key to are just plumbing.
        is_plumbing = table.base is not None and all(k.is_known for s in outer for k in s.keys)
        if is_plain and is_open and not (has_key and is_plumbing):
            shown = str(handler.keys[0]) if has_key else table.name
            for target in handler.targets:
                yield Link(lookup.call.path, lookup.call.line, target, "registry", shown, "any")


def _leads_to_running(graph: Graph, lookup: Call, handler: Site) -> bool:
    if handler.holds_data:
        return is_put_to_work(graph, lookup)
    return is_keyed(lookup) or is_put_to_work(graph, lookup) or is_passed_on(graph, lookup)


def lookups_of(graph: Graph, table: Name) -> list[Site]:
    variable = variable_of(graph, table)
    spelling = (table.path, table.name, label(table.base), _home(graph, table))

    def gather() -> list[Site]:
        uses = graph.users(variable) if variable else []
        places = {(use.path, use.line) for use in uses if use.kind not in NAMING_ONLY}
        elsewhere = [call for place in sorted(places) for call in calls_on_line(graph, *place)]
        found = each_once([*elsewhere, *calls_around(graph, table.path, [table.name])])
        stores = [(call, store) for call in found for store in stores_in(graph, call)]
        # Finding the list that a handler is to join is no lookup.
        lines = {(call.path, call.line) for call, _ in stores}
        slots = {store.key for _, store in stores if store.key and isinstance(store.key[0], Name)}
        return [
            Site("registry", call, _lookup_keys(graph, call))
            for call in found
            if folded(call.name) in _KEYED_READS | _WHOLE_READS
            and (call.path, call.line) not in lines
            and call.arguments[:1] not in slots
            and is_table(call.receiver)
            and not definitions_of(graph, call.callee)  # its own method called `get`
            and _may_run_it(graph, call)
        ]

    def is_table(form: Form) -> bool:
        if not isinstance(form, Name):
            return False
        if variable and (other := variable_of(graph, form)):
            return other is variable
        is_spelled_alike = (form.path, form.name, label(form.base)) == spelling[:3]
        return is_spelled_alike and (
            bool(form.base) or _is_global(variable) or _home(graph, form) is spelling[3]
        )

    return graph.remember(("dispatch.lookups", variable or spelling), gather)


def _is_global(variable: Symbol | None) -> bool:
    return variable is not None and variable.definition.kind == "variable"


def _home(graph: Graph, local: Name) -> Symbol | None:
    """The outermost function around a name."""
    scope = scope_at(graph, local.path, local.line)
    around = [e for e in scope.outward() if e.definition.kind in CALLABLES] if scope else []
    return around[-1] if around else None


def is_keyed(lookup: Call) -> bool:
    return folded(lookup.name) in _KEYED_READS and bool(lookup.arguments)


def _lookup_keys(graph: Graph, call: Call) -> tuple[Key, ...]:
    return tuple(keys_of(graph, call.arguments[0])) if is_keyed(call) else (UNKNOWN,)


def _may_run_it(graph: Graph, lookup: Call) -> bool:
    scope = scope_at(graph, lookup.path, lookup.line)
    return lookup.invoked or not (scope and _UPKEEP.match(scope.name))


def _entries(table: Name, literal: Form) -> Iterator[Store]:
    items = literal.items if isinstance(literal, Many) else ()
    if isinstance(literal, Call) and _CONSTRUCTORS.search(literal.name):
        items, given = literal.arguments, literal.positional
        if len(items) == 1 and given:
            yield from _entries(table, given[0])
            return
        if literal.name == "dict":
            items = tuple(
                Pair(Text((label(e.key),)), e.value) for e in items if isinstance(e, Pair)
            )
        elif given and isinstance(given[0], Text):
            items = tuple(map(Pair, given[::2], given[1::2]))
    for item in items:
        match item:
            case Pair(key=key, value=value) | Many(items=(Text() as key, value)):
                yield Store(table, value, (key,))
            case _:
                yield Store(table, item)
