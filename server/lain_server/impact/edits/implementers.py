"""Types that name a base: what they must implement, and whether their overrides still match."""

import re
from collections.abc import Iterator, Sequence

from lain_server.impact.edits.change import Change
from lain_server.impact.edits.contracts import INFERRED, Contract, contract_of, standard_contracts
from lain_server.impact.edits.member_change import MemberChange
from lain_server.impact.edits.overrides import judge_override
from lain_server.impact.edits.verdicts import FITS, Finding, Verdict
from lain_server.index.edges import Use
from lain_server.index.graph import Graph
from lain_server.languages.expressions import last_name
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import SourceFile, Symbol
from lain_server.languages.type_rules import VOID
from lain_server.languages.values import Object

_OVERRIDES_NOTHING = Verdict(False, "it overrides nothing now")


def below(member: MemberChange) -> Iterator[Finding]:
    """The subtypes of the member's type."""
    graph, holder = member.graph, member.holder
    subtypes = [each for each in graph.subtypes(holder) if each is not holder]
    # Rust implements a trait in a block, which may be for a type from anywhere.
    naming = (use.user for use in graph.users(holder) if use.kind == "base")
    blocks = {each for each in naming if _is_trait_block(each)}
    if member.olds:
        owns = [each.children for each in blocks] or map(member.members.own, subtypes)
        for own in owns:
            yield from _overrides(member, own.get(member.name, []))
    is_declared = holder.definition.kind == "interface" or any(
        each.kind != "field" or "abstract" in each.words for each in member.news
    )
    if member.is_newly_required and is_declared:
        for block in (each for each in blocks if member.new_name not in each.children):
            yield member.at(block, member.missing_from(block))
        for type_ in () if blocks else (holder, *subtypes):
            yield from _unimplemented(member, type_)


def above(member: MemberChange) -> Iterator[Finding]:
    """What the member itself overrides or implements."""
    holder, members, name = member.holder, member.members, member.name
    bases = filter(None, map(type_of, members.lineage(holder)[1:]))
    inherited = [
        contract_of(member.graph, each)
        for base in bases
        for each in members.own(base).get(name, ())
        if each.definition.exported
    ] or standard_contracts(member.graph, holder, name)
    present = members.own(holder).get(member.new_name, []) if member.news else []
    own = min(present, key=lambda e: abs(e.definition.line - member.change.line), default=None)
    is_marked = bool(own and is_marked_override(own))
    if member.is_gone:
        overrides = any(members.defined(e, member.new_name) for e in members.direct_bases(holder))
        was_bound = inherited or not member.rules.dynamic
        if own and is_marked and was_bound and not overrides:
            yield member.at(own, _OVERRIDES_NOTHING)
        is_needed = any(each.required for each in inherited)
        if is_needed and not _is_abstract(holder) and not _provides(member, holder, name):
            verdict = Verdict(False, f"{holder.name} must have {name}")
            made = _constructions(member, holder)
            yield from ((use, verdict) for use in made or ())
            yield member.at(holder, verdict._replace(fits=None) if made == [] else verdict)
    elif own and (is_marked or not member.rules.pointers):
        for base in inherited:
            verdict = member.as_override_of(base)
            # Where there are overloads, it may just have become one.
            is_sure = member.rules.dynamic or is_marked or base.required
            if not verdict.fits:
                yield member.at(own, verdict if is_sure else verdict._replace(fits=None))
        count = member.rules.library_methods.get(name)
        before, after = (
            sum(len(each.parameters or ()) == count for each in side)
            for side in (member.olds, member.news)
        )
        if is_marked and not inherited and before > after:
            reason = f"the {name} that it implements takes {count} parameters"
            yield member.at(own, Verdict(False, reason))
        elif is_marked and not inherited and (wanted := _lost_result(member)):
            reason = f"the {name} that it implements gives {wanted}"
            yield member.at(own, Verdict(False, reason, "type"))


def _lost_result(member: MemberChange) -> str:
    """The type that a standard interface wants of the method, if it no longer gives it."""
    results = member.rules.library_results.items()
    wanted = next((type_ for type_, names in results if re.fullmatch(names, member.name)), "")
    spellings = {wanted, member.holder.name} if wanted == "Self" else {wanted}

    def gives(contract: Contract) -> bool:
        outermost = contract.result.written.partition(" <")[0]
        return outermost.rpartition(" ")[2] in spellings

    def may_be_alias(contract: Contract) -> bool:
        written = contract.result.written.partition(" <")[0]
        return written not in member.rules.families and written != VOID

    lost = [each for each in member.olds if each not in member.news and gives(each)]
    gained = [each for each in member.news if each not in member.olds]
    return wanted if lost and any(not gives(e) and not may_be_alias(e) for e in gained) else ""


def harness(graph: Graph, file: SourceFile, change: Change) -> Iterator[Finding]:
    """Rust's own test runner calls a `#[test]` with nothing, and does not await it."""
    if change.kind != "signature" or not any(
        each.parameters or each.is_async for each in change.new_contracts
    ):
        return
    for test in graph.definitions(change.symbol, file.path):
        lines = range(test.definition.start_line, test.definition.line + 1)
        if any(graph.line(file.path, each).lstrip().startswith("#[test]") for each in lines):
            use = Use.by(test, test, test.definition.line, "resolved", "base")
            yield use, Verdict(False, "a test takes no arguments and cannot be async")


def _overrides(member: MemberChange, namesakes: list[Symbol]) -> Iterator[Finding]:
    contracts = {each: contract_of(member.graph, each) for each in namesakes}
    for symbol, own in contracts.items():
        if not own.static or member.rules.pointers or member.rules.dynamic:
            others = [each for each in contracts.values() if each is not own]
            yield member.at(symbol, _judge(member, symbol, own, others))


def _judge(member: MemberChange, symbol: Symbol, own: Contract, others: list[Contract]) -> Verdict:
    types, is_marked = member.types, is_marked_override(symbol)
    if member.is_gone:
        bases = member.members.direct_bases(member.holder)
        was_override = any(judge_override(types, each, own).fits for each in member.olds)
        if not was_override or any(member.members.defined(e, member.name) for e in bases):
            return FITS
        if is_marked:
            return _OVERRIDES_NOTHING
        return _OVERRIDES_NOTHING._replace(fits=None) if member.news else FITS
    changed = [each for each in member.news if each not in member.olds]
    if not is_marked and any(judge_override(types, a, b).fits for a in changed for b in others):
        return FITS
    verdict = member.as_base_of(own)
    is_bound = member.rules.dynamic or is_marked or any(each.required for each in member.news)
    if verdict.fits is False and not is_bound:
        return verdict._replace(fits=None)
    if verdict.fits and not member.rules.structural and _keeps_old_types(member, own):
        return Verdict(None, "it has the old types", "type")
    return verdict


def _keeps_old_types(member: MemberChange, own: Contract) -> bool:
    written, *_ = _written([own])
    olds, news = _written(member.olds), _written(member.news)
    is_typed = set(written) - {"", INFERRED}
    return (
        bool(is_typed)
        and written in olds
        and all(each != written and len(each) == len(written) for each in news)
    )


def _written(contracts: Sequence[Contract]) -> list[list[str]]:
    return [[slot.written for slot in (*each.slots, each.result)] for each in contracts]


def _unimplemented(member: MemberChange, type_: Symbol) -> Iterator[Finding]:
    changed = [each for each in member.news if each not in member.olds]
    if _is_abstract(type_) or _provides(member, type_, member.new_name, changed):
        return
    verdict, graph = member.missing_from(type_), member.graph
    has_library_base = not all(isinstance(each, Object) for each in member.members.lineage(type_))
    if has_library_base and member.new_name in type_.file.language.common_members:
        verdict = verdict._replace(fits=None)
    if (made := _constructions(member, type_)) is not None:
        yield from ((use, verdict) for use in made)
        others = (name for name in member.types.needed(type_) if name != member.new_name)
        was_complete = all(_provides(member, type_, name) for name in others)
        if not made and (len(graph.subtypes(type_)) > 1 or not was_complete):
            return
    if type_ is not member.holder:
        yield member.at(type_, verdict)


def _constructions(member: MemberChange, type_: Symbol) -> list[Use] | None:
    """Nothing marks a Python class as abstract, and it is making one that fails."""
    if not (member.rules.dynamic and member.rules.explicit_self):
        return None
    uses = member.graph.users(type_)
    return [each for each in uses if each.kind == "call" and each.confidence == "resolved"]


def _provides(
    member: MemberChange, type_: Symbol, name: str, wanted: Sequence[Contract] = ()
) -> bool:
    """Whether a type has, or inherits, more than a promise of this member."""
    rules = member.rules
    counts = {len(each.parameters or ()) for each in wanted if not rules.dynamic}
    for base in filter(None, map(type_of, member.members.lineage(type_))):
        for each in member.members.own(base).get(name, ()):
            definition, is_class = each.definition, base.definition.kind == "class"
            if counts and len(definition.parameters or ()) not in counts:
                continue
            # The graph may hold the version in which it was not yet required.
            is_changed = each.owner is member.holder and name == member.new_name
            if not (definition.required or is_changed or (rules.structural and not is_class)):
                return True
            if rules.dynamic and is_class and definition.kind != "field":
                return False
    return False


def _is_abstract(type_: Symbol) -> bool:
    return type_.definition.kind == "interface" or "abstract" in type_.definition.signature.split()


def _is_trait_block(block: Symbol | None) -> bool:
    if block is None or block.definition.kind != "extension":
        return False
    return bool(block.definition.bases) and block.file.language.rules.pointers


def is_marked_override(symbol: Symbol) -> bool:
    definition = symbol.definition
    marks = [*map(last_name, definition.decorators), *re.findall(r"\w+", definition.signature)]
    return "override" in map(str.lower, marks) or _is_trait_block(symbol.owner)
