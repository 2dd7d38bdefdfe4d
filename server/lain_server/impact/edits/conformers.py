"""Values that pass for a type just by having its members, as in Go, TypeScript or a protocol."""

import re
from collections.abc import Iterator

from lain_server.impact.edits.change import Change
from lain_server.impact.edits.compatibility import is_same_result
from lain_server.impact.edits.contracts import contract_of
from lain_server.impact.edits.flows import Flow, flows_into, flows_out
from lain_server.impact.edits.member_change import MemberChange
from lain_server.impact.edits.types import is_partial
from lain_server.impact.edits.verdicts import FITS, Finding, Verdict, best, worst
from lain_server.index.graph import Graph
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import SourceFile
from lain_server.languages.values import Entity, Foreign, Function, Object, String, Value


def conformers(member: MemberChange) -> Iterator[Finding]:
    holder, rules = member.holder, member.rules
    lineage = member.members.lineage(holder)
    if any(isinstance(each, Foreign) and each.name.endswith("TypedDict") for each in lineage):
        for flow in flows_into(member.graph, holder):
            verdict = worst(_judge_dictionary(member, each) for each in flow.given)
            yield from [] if verdict.fits else [member.at(flow.scope, verdict, flow.line)]
    elif holder.definition.kind != "interface":
        yield from _as_conformer(member) if member.olds else ()
    elif member.types.is_structural(holder) or (member.is_newly_required and not rules.pointers):
        for flow in flows_into(member.graph, holder):
            yield from _judge_flow(member, flow) if all(map(member.is_holder, flow.wanted)) else ()


def _judge_flow(member: MemberChange, flow: Flow) -> Iterator[Finding]:
    is_whole = not any(is_partial(each) for each in flow.wanted if isinstance(each, Object))
    verdict = best(_judge_value(member, each, is_whole=is_whole) for each in flow.given)
    if not verdict.fits:
        yield member.at(flow.scope, verdict, flow.line)
        types = filter(None, map(type_of, flow.given))
        yield from (member.at(each, verdict) for each in types if each.name)


def _judge_value(member: MemberChange, value: Value, *, is_whole: bool) -> Verdict:
    types, rules = member.types, member.rules
    if isinstance(value, Function):
        is_lambda = member.is_newly_required and not (rules.dynamic or rules.pointers)
        return Verdict(False, "a lambda cannot implement two methods") if is_lambda else FITS
    if not types.is_structural(member.holder) or member.is_holder(value):
        return FITS
    if member.is_newly_required and is_whole and types.has(value, member.new_name) is False:
        # A type that lacks more than this was narrowed in a way that the facts do not show.
        others = (name for name in types.needed(member.holder) if name != member.new_name)
        if all(types.has(value, name) for name in others):
            return member.missing_from(type_of(value))
    if not isinstance(value, Object) or member.is_gone or not member.olds:
        return FITS
    found = member.graph.resolver.member(types.language, value, member.name)
    own = (each.symbol for each in found if isinstance(each, Entity))
    return best(member.as_base_of(contract_of(member.graph, each)) for each in own)


def _as_conformer(member: MemberChange) -> Iterator[Finding]:
    """The member's own type may have passed for an interface by it."""
    graph, types = member.graph, member.types
    for promised in graph.definitions(member.name):
        interface = promised.owner
        if not interface or not interface.definition.structural or not promised.definition.required:
            continue
        is_named = member.rules.dynamic and member.members.descends(member.holder, interface)
        if is_named or promised.file.language is not types.language:
            continue
        verdict = member.as_override_of(contract_of(graph, promised))
        others = (name for name in types.needed(interface) if name != member.name)
        if not verdict.fits and all(types.has(Object(member.holder), name) for name in others):
            for flow in flows_into(graph, interface):
                if any(map(member.is_holder, flow.given)):
                    yield member.at(flow.scope, verdict, flow.line)
    yield from _for_the_library(member)


def module_conformers(graph: Graph, file: SourceFile, change: Change) -> Iterator[Finding]:
    """A module passes for a protocol by its functions, as a plugin does."""
    member = MemberChange(graph, file.top, change)
    if not (member.olds and member.rules.dynamic):
        return
    for promised in graph.definitions(change.symbol):
        interface = promised.owner
        if not (interface and interface.definition.structural and promised.definition.required):
            continue
        verdict = member.as_override_of(contract_of(graph, promised))
        for flow in () if verdict.fits else flows_into(graph, interface):
            if any(isinstance(each, Entity) and each.symbol is file.top for each in flow.given):
                yield member.at(flow.scope, verdict, flow.line)


def _for_the_library(member: MemberChange) -> Iterator[Finding]:
    """As a Go type with `Error` is an `error`."""
    takers, old = member.rules.library_takers.get(member.name), member.olds[0]
    count = member.rules.library_methods.get(member.name)
    if not takers or len(old.parameters or ()) != count:
        return
    for new in () if member.is_gone else member.news:
        # Of two results, lain cannot tell which the library wants, but it is rarely a new one.
        if len(new.parameters or ()) == count and is_same_result(member.types, old, new):
            return
    for scope, line, taker in flows_out(member.graph, member.holder):
        if re.match(takers, taker):
            yield member.at(scope, Verdict(False, f"{taker} needs {member.name} as it was"), line)


def _judge_dictionary(member: MemberChange, value: Value) -> Verdict:
    """A Python literal, whose keys are known as the options of its first type argument."""
    is_literal = isinstance(value, Foreign) and value.name == "dict"
    keys = next(iter(value.arguments), ()) if isinstance(value, Foreign) and is_literal else ()
    names = {each.text for each in keys if isinstance(each, String)}
    if member.is_gone and member.name in names:
        return Verdict(False, f"{member.name} is no longer a key", "name")
    is_complete = bool(names) and len(names) == len(keys)
    if member.is_newly_required and is_complete and member.new_name not in names:
        return member.missing_from()
    return FITS
