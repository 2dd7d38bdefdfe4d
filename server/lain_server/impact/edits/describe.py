"""Turn a difference between two versions into a change that callers can be judged by."""

from msgspec.structs import replace

from lain_server.impact.edits.change import Change, Overloads
from lain_server.impact.edits.differences import Difference
from lain_server.impact.edits.version import Group, Version
from lain_server.impact.offers import offered
from lain_server.index.graph import Graph
from lain_server.languages.expressions import Attr, Super
from lain_server.languages.facts import CALLABLES
from lain_server.languages.symbols import Symbol
from lain_server.languages.tokens import CLOSERS, OPENERS

_MAX_SIGNATURE = 400


def describe(graph: Graph, difference: Difference, before: Version, after: Version) -> Change:
    """Call it while the graph holds `after`, since a name may live on somewhere else."""
    old, new = difference.old, difference.new
    change = _as_found(difference, before, after)
    if old and not new and after.exists:
        successors = offered(graph, after.file, difference.name)
        if successors is not None:
            return _succeeded(change, old, successors)
        if (
            change.symbol_kind != "constructor"
            and _overrides(old)
            and difference.holder in after.groups
        ):
            return _succeeded(change, old, [])
    if old and new and (aliased := _aliased(graph, old[0], new[0])):
        return _succeeded(change, old, aliased)
    if change.symbol_kind == "constructor" and not (old and new):
        return _as_construction(graph, change, difference, before, after)
    return change


def _as_found(difference: Difference, before: Version, after: Version) -> Change:
    old, new = difference.old, difference.new
    change = Change(
        difference.name,
        difference.kind,
        _signature(old, new),
        _signature(new, old),
        line=(new or old)[0].definition.line,
        symbol_kind=(old or new)[0].definition.kind,
    )
    if difference.kind == "renamed":
        return replace(change, new_name=new[0].qualified)
    if difference.kind == "removed":
        return replace(change, hidden=bool(new), old_parameters=_overloads(old))
    if difference.kind != "signature":
        return change
    same_result = _same_result(old[-1], before.header(old[-1]), new[-1], after.header(new[-1]))
    was, now = ({p.name: p.type for p in g[-1].definition.parameters or ()} for g in (old, new))
    return replace(
        change,
        old_parameters=_overloads(old),
        new_parameters=_overloads(new),
        same_result=same_result,
        needs_type_checker=not same_result or any(now.get(p, was[p]) != was[p] for p in was),
    )


def _succeeded(change: Change, old: Group, successors: Group) -> Change:
    """The name now leads to another definition, so its users break only if that one differs."""
    callables = [each for each in successors if each.definition.kind in CALLABLES]
    if not callables or _overloads(old) == _overloads(callables):
        return replace(change, kind="body", new_signature=change.old_signature)
    return replace(
        change,
        kind="signature",
        new_signature=_signature(callables, old),
        old_parameters=_overloads(old),
        new_parameters=_overloads(callables),
        same_result=True,
    )


def _overrides(group: Group) -> bool:
    """A base from a library cannot be read, but a method that calls up to it shows it is there."""
    inherited = Attr(Super(), group[0].name)
    scopes = {symbol.index for symbol in group}
    references = group[0].file.references_by_name.get(group[0].name, ())
    return any(each.scope in scopes and each.expr == inherited for each in references)


def _aliased(graph: Graph, old: Symbol, new: Symbol) -> Group:
    """What `old_name = new_name` keeps a definition's name for."""
    if new.definition.kind == old.definition.kind or new.definition.kind in CALLABLES:
        return []
    return graph.resolve(new.owner or new, new.definition.type)


def _as_construction(
    graph: Graph, change: Change, difference: Difference, before: Version, after: Version
) -> Change:
    """A class can be called with or without a constructor of its own."""
    holder = difference.holder
    if holder not in before.groups or holder not in after.groups:
        return change
    bare = (before if difference.new else after).groups[holder][0].definition
    inherited = (bare.parameters,) if bare.bases or bare.parameters else ((),)
    default = f"{bare.name}({'…' if inherited != ((),) else ''})"
    return replace(
        change,
        kind="signature",
        old_signature=change.old_signature or default,
        new_signature=change.new_signature or default,
        old_parameters=_overloads(difference.old) or inherited,
        new_parameters=_overloads(difference.new) or inherited,
    )


def _overloads(group: Group) -> Overloads:
    return tuple(symbol.definition.parameters for symbol in group)


def _signature(group: Group, others: Group) -> str:
    """Of several overloads, the one that the other version lacks."""
    known = {symbol.definition.signature for symbol in others}
    signatures = [symbol.definition.signature for symbol in group]
    signature = next((each for each in signatures if each not in known), "".join(signatures[:1]))
    tidy = signature.replace("( ", "(").replace(", )", ")").replace(" )", ")")
    return tidy.rstrip(":{; ")[:_MAX_SIGNATURE]


def _same_result(
    old: Symbol, old_header: tuple[str, ...], new: Symbol, new_header: tuple[str, ...]
) -> bool:
    old_head, old_tail = _around_parameters(old_header, old.name)
    new_head, new_tail = _around_parameters(new_header, new.name)
    # Declaring a result for the first time takes nothing from callers.
    same_tail = old_tail == new_tail or not any(map(str.isidentifier, old_tail))
    return old.definition.kind == new.definition.kind and old_head == new_head and same_tail


def _around_parameters(
    header: tuple[str, ...], name: str
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    named = header.index(name) if name in header else 0
    if "(" not in header[named:]:
        return header, ()
    start, depth = header.index("(", named), 0
    for position in range(start, len(header)):
        depth += (header[position] in OPENERS) - (header[position] in CLOSERS)
        if not depth:
            return header[:start], header[position + 1 :]
    return header[:start], ()
