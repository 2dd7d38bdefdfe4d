"""Literals and constructions, which name the fields of a type or give them in order."""

import re
from collections.abc import Iterator

from lain_server.impact.edits.arguments import judge_value
from lain_server.impact.edits.contracts import INFERRED, contract_of, contract_of_value
from lain_server.impact.edits.flows import scopes_near
from lain_server.impact.edits.member_change import MemberChange
from lain_server.impact.edits.types import is_partial
from lain_server.impact.edits.verdicts import FITS, Finding, Verdict, best
from lain_server.languages.expressions import PARTIAL, Arguments, Call, Text
from lain_server.languages.facts import BUILT, CALLABLES
from lain_server.languages.symbols import Symbol
from lain_server.languages.type_rules import RECORD
from lain_server.languages.values import Entity, Foreign, Function, Object, Value, Values

_NOT_PROPS = frozenset({"key", "ref", "children"})


def literals(member: MemberChange) -> Iterator[Finding]:
    graph, holder, is_field = member.graph, member.holder, member.change.symbol_kind == "field"
    if member.rules.dynamic and not member.rules.structural:
        yield from _keywords(member) if member.is_gone and is_field else ()
        return
    if not is_field and not (member.rules.structural and holder.definition.kind == "interface"):
        return
    # A literal need not name its type, but it names a field or stands near what does.
    names = [holder.name, member.name, *member.members.own(holder)]
    files = {holder.file, *(file for name in names for file in graph.files_mentioning(name))}
    files |= {each.file for each in scopes_near(graph, holder)[0]}
    for file in (each for each in files if each.language is holder.file.language):
        for demand in file.demands:
            if demand.form == BUILT and isinstance(demand.value, Call):
                scope = file.scopes[demand.scope]
                if not (verdict := _judge(member, scope, demand.value)).fits:
                    yield member.at(scope, verdict, _line(member, scope, demand.line, verdict))


def _keywords(member: MemberChange) -> Iterator[Finding]:
    """A library's base class takes the fields as keywords, as an ORM's model does."""
    graph = member.graph
    for type_ in graph.subtypes(member.holder):
        for use in () if graph.resolver.calls.constructors(type_) else graph.users(type_):
            if use.arguments and member.name in dict(use.arguments.keywords):
                yield use, Verdict(False, f"{member.name} is no longer a field")


def _line(member: MemberChange, scope: Symbol, start: int, verdict: Verdict) -> int:
    """That of the field, where it is that which is wrong."""
    key = re.compile(rf"\b{re.escape(member.name)}\b")
    lines = range(start, scope.definition.end_line + 1) if verdict.about != "call" else ()
    return next((n for n in lines if key.search(member.graph.line(scope.path, n))), start)


def _judge(member: MemberChange, scope: Symbol, literal: Call) -> Verdict:
    given, fields = literal.arguments, dict(literal.arguments.keywords)
    is_positional = bool(given.positional) and not member.rules.structural
    if not (member.is_newly_required or is_positional or member.name in fields):
        return FITS
    wanted = member.graph.evaluate(scope, literal.callee)
    if len(wanted) > 1:
        wanted = tuple(each for each in wanted if _has_tags(member, each, given))
    ours = [
        each
        for each in wanted
        if isinstance(each, Object)
        if each.type is member.holder or (member.rules.structural and member.is_holder(each))
    ]
    if not ours:
        return FITS
    if is_positional:
        return _by_position(member, given)
    if member.name in fields and member.olds and member.olds[0].kind in CALLABLES:
        if member.is_gone:
            is_known = any(member.types.has(e, member.name) for e in wanted if e not in ours)
            return FITS if is_known else Verdict(False, "the name is gone", "name")
        functions = member.graph.evaluate(scope, fields[member.name])
        own = (contract_of_value(member.graph, each) for each in functions)
        return best(member.as_base_of(each) if each else FITS for each in own)
    if member.name in fields and member.olds and not member.is_gone:
        old, new = member.olds[0].result, member.news[0].result
        if member.news[0].kind in CALLABLES or INFERRED in (old.written, new.written):
            return FITS
        verdict = judge_value(member.types, scope, fields[member.name], old, new, member.name)
        return verdict if len(wanted) == 1 or verdict.fits else verdict._replace(fits=None)
    is_supplied = member.new_name in fields or given.keyword_spread
    if is_supplied or not member.is_newly_required or all(map(is_partial, ours)):
        return FITS
    return _without(member, scope, given, tuple(each for each in wanted if each not in ours))


def _has_tags(member: MemberChange, option: Value, given: Arguments) -> bool:
    """Whether `type: "add"` and the like leave this option of a union open."""
    for name, value in given.keywords:
        for field in member.members.defined(option, name) if isinstance(value, Text) else ():
            if isinstance(field, Entity) and isinstance(value, Text):
                tags = contract_of(member.graph, field.symbol).result.options
                if all(each[:1] == '"' for each in tags) and f'"{value.value}"' not in tags:
                    return False
    return True


def _without(member: MemberChange, scope: Symbol, given: Arguments, rivals: Values) -> Verdict:
    """A literal that does not name the member. `rivals` are the other options of a union."""
    types, keys = member.types, {name for name, _ in given.keywords}
    spread = [v for part in given.positional for v in member.graph.resolver.concrete(scope, part)]
    present = {types.has(each, member.new_name) for each in spread}

    def is_met(rival: Value) -> bool | None:
        if isinstance(rival, Object):
            has_all = all(types.has(rival, key) for key in keys - _NOT_PROPS)
            return has_all and (
                set(types.needed(rival.type)) <= keys or (None if spread else False)
            )
        if any(types.has(rival, key) is False for key in keys - _NOT_PROPS):
            return False
        if isinstance(rival, Function) or types.family(rival) not in ("", RECORD):
            return False
        return rival == Foreign(PARTIAL) or None

    answers = present | set(map(is_met, rivals))
    if True in answers:
        return FITS
    return member.missing_from()._replace(fits=None if None in answers else False)


def _by_position(member: MemberChange, given: Arguments) -> Verdict:
    """A literal that names no field must give them all."""
    holder = member.holder
    names = {n for n, group in holder.children.items() if group[0].definition.kind == "field"}
    names = names - {member.name} | ({member.new_name} if member.news else set())
    if len(given.positional) == len(names) or not member.rules.embeds:
        return FITS
    return Verdict(False, f"it gives {len(given.positional)} of {len(names)} fields")
