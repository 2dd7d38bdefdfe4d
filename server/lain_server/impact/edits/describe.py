"""Turn a difference between two versions into a change that callers can be judged by."""

from msgspec.structs import replace

from lain_server.impact.edits.change import Change
from lain_server.impact.edits.compatibility import changes_types, is_same_result
from lain_server.impact.edits.contracts import Contract, contract_of, standard_contracts
from lain_server.impact.edits.differences import Difference, is_callable
from lain_server.impact.edits.implementers import is_marked_override
from lain_server.impact.edits.types import Types
from lain_server.impact.edits.version import Group, Version
from lain_server.impact.offers import offered
from lain_server.index.graph import Graph
from lain_server.languages.expressions import Attr, Super
from lain_server.languages.facts import CALLABLES, TYPES
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import Foreign


def describe(graph: Graph, difference: Difference, before: Version, after: Version) -> Change:
    """Call it while the graph holds `after`, since a name may live on somewhere else."""
    old, new = difference.old, difference.new
    change = Change(
        difference.name,
        difference.kind,
        _signature(old, new),
        _signature(new, old),
        new[0].qualified if difference.kind == "renamed" else "",
        line=(new or old)[0].definition.line,
        symbol_kind=(old or new)[0].definition.kind,
        hidden=difference.kind == "removed" and bool(new),
    )
    if difference.kind == "body" or (not old and not difference.concerns_suppliers(before)):
        return change
    olds, news = _contracts(graph, old, before), _contracts(graph, new, after)
    if change.symbol_kind == "constructor" and not (old and new):
        return _as_construction(graph, change, difference, before, after, (olds, news))
    if old and not new and after.exists:
        successors = _successors(graph, difference, after)
        if successors is not None:
            return _succeeded(graph, change, old, olds, successors)
    if old and new and (aliased := _aliased(graph, old[0], new[0])):
        return _succeeded(graph, change, old, olds, aliased)
    if difference.kind == "signature" and not _is_visible_outside(graph, old, new, before, after):
        return replace(change, kind="body")
    change = replace(change, kind="signature") if not old else change
    return _with_contracts(graph, (old or new)[0], change, olds, () if change.hidden else news)


def _with_contracts(
    graph: Graph,
    symbol: Symbol,
    change: Change,
    olds: tuple[Contract, ...],
    news: tuple[Contract, ...],
) -> Change:
    types, holder = Types(graph, symbol.file.language), symbol.owner
    # Nothing names a structural interface where it is implemented.
    is_structural = bool(holder and holder.definition.structural and not olds)
    is_changed = change.kind == "signature"
    return replace(
        change,
        old_contracts=olds,
        new_contracts=news,
        old_parameters=tuple(each.parameters for each in olds),
        new_parameters=tuple(each.parameters for each in news),
        same_result=not (olds and news) or is_same_result(types, olds[-1], news[-1]),
        needs_type_checker=is_structural or (is_changed and changes_types(types, olds, news)),
    )


def _contracts(graph: Graph, group: Group, version: Version | None = None) -> tuple[Contract, ...]:
    found = [contract_of(graph, each, version.header(each) if version else None) for each in group]
    # TypeScript's callers see only the overloads, which the implementation's facts repeat.
    is_overloaded = len(found) > 1 and found[-1].parameters == found[-2].parameters
    is_hidden = is_overloaded and group[0].file.language.rules.structural
    return tuple(found[:-1] if is_hidden and found[-1].kind in CALLABLES else found)


def _successors(graph: Graph, difference: Difference, after: Version) -> Group | None:
    """What the name leads to now that its definition is gone. Empty if that cannot be read."""
    old, kind = difference.old, difference.old[0].definition.kind
    found = offered(graph, after.file, difference.name)
    if found and not after.file.language.rules.dynamic:
        found = [e for e in found if is_callable(e.definition.kind) == is_callable(kind)] or None
    if found and all(each.definition.required for each in found) and not old[0].definition.required:
        return None
    if found is None and difference.holder in after.groups and _overrides(graph, old):
        return []
    return found


def _succeeded(
    graph: Graph, change: Change, old: Group, olds: tuple[Contract, ...], successors: Group
) -> Change:
    """The name now leads to another definition, so its users break only if that one differs."""
    callables = [each for each in successors if each.definition.kind in CALLABLES]
    taken = [each.definition.parameters for each in callables]
    if not callables or taken == [each.parameters for each in olds]:
        return replace(change, kind="body", new_signature=change.old_signature)
    change = replace(change, kind="signature", new_signature=_signature(callables, old))
    return _with_contracts(graph, old[0], change, olds, _contracts(graph, callables))


def _is_visible_outside(
    graph: Graph, old: Group, new: Group, before: Version, after: Version
) -> bool:
    """A class's annotated fields matter to its callers only if its constructor is made of them."""
    if new[0].definition.kind not in TYPES or before.header(old[0]) != after.header(new[0]):
        return True
    parameters = after.file.language.field_parameters(graph.resolver, new[0], {})
    return parameters is not None


def _overrides(graph: Graph, group: Group) -> bool:
    """A base from a library cannot be read, so it takes a sign that it has this member too."""
    symbol, language = group[0], group[0].file.language
    holder = graph.resolver.members.holder(symbol)
    lineage = graph.resolver.members.lineage(holder) if holder else ()
    if symbol.name in language.rules.universal:
        return True
    if holder and (standard := standard_contracts(graph, holder, symbol.name)):
        return not standard[0].required
    if any(isinstance(each, Foreign) for each in lineage) and not language.rules.pointers:
        is_common = symbol.name in language.common_members and is_callable(symbol.definition.kind)
        if is_common or (is_marked_override(symbol) and len(lineage) == 2):
            return True
    inherited = Attr(Super(), group[0].name)
    scopes = {symbol.index for symbol in group}
    references = group[0].file.references_by_name.get(group[0].name, ())
    return any(each.scope in scopes and each.expr == inherited for each in references)


def _aliased(graph: Graph, old: Symbol, new: Symbol) -> Group:
    """What `old_name = new_name` keeps a definition's name for."""
    if old.definition.kind not in CALLABLES | TYPES or new.definition.kind in CALLABLES | TYPES:
        return []
    return graph.resolve(new.owner or new, new.definition.type)


def _as_construction(
    graph: Graph,
    change: Change,
    difference: Difference,
    before: Version,
    after: Version,
    contracts: tuple[tuple[Contract, ...], tuple[Contract, ...]],
) -> Change:
    """A class can be called with or without a constructor of its own."""
    holder = difference.holder
    if holder not in before.groups or holder not in after.groups:
        return change
    bare = (before if difference.new else after).groups[holder][0]
    inherited = (
        _contracts(graph, graph.resolver.calls.constructors(bare)) if bare.definition.bases else ()
    )
    if not inherited:
        parameters = bare.file.language.field_parameters(graph.resolver, bare, {})
        is_known = parameters is not None or bare.definition.bases
        inherited = (Contract("constructor", parameters if is_known else ()),)
    default = f"{bare.name}({'…' if inherited[0].parameters != () else ''})"
    change = replace(
        change,
        kind="signature",
        old_signature=change.old_signature or default,
        new_signature=change.new_signature or default,
    )
    return _with_contracts(
        graph, bare, change, contracts[0] or inherited, contracts[1] or inherited
    )


def _signature(group: Group, others: Group) -> str:
    """Of several overloads, the one that the other version lacks."""
    known = {symbol.definition.signature for symbol in others}
    signatures = [symbol.definition.signature for symbol in group]
    signature = next((each for each in signatures if each not in known), "".join(signatures[:1]))
    return signature.replace("( ", "(").replace(", )", ")").replace(" )", ")").rstrip(":{; ")
