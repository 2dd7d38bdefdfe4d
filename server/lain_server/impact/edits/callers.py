"""The uses of a changed definition, whichever version of its file the graph holds."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from lain_server.common.text import plain
from lain_server.impact.edits.change import Caller, Change
from lain_server.impact.edits.conformers import conformers, module_conformers
from lain_server.impact.edits.differences import is_callable
from lain_server.impact.edits.fit import judge_use
from lain_server.impact.edits.flows import references_of
from lain_server.impact.edits.guesses import is_from_a_library
from lain_server.impact.edits.implementers import above, below, harness
from lain_server.impact.edits.literals import literals
from lain_server.impact.edits.member_change import MemberChange
from lain_server.impact.edits.unions import is_lost_by_one_option, may_be_narrowed
from lain_server.impact.edits.verdicts import UNRELATED, URGENCY, Finding, Verdict
from lain_server.impact.offers import offered, still_resolves
from lain_server.impact.rows import NAMING_ONLY, is_type, label, reading_order
from lain_server.index.edges import Use
from lain_server.index.graph import Graph
from lain_server.languages.expressions import Expr
from lain_server.languages.facts import FILE, TYPES, Definition, FileFacts
from lain_server.languages.symbols import SourceFile, Symbol, pack
from lain_server.languages.values import Entity, Object, Package


def callers_of_change(graph: Graph, path: str, change: Change) -> list[Caller]:
    """Judged from the change alone, so it may come from another worktree or machine."""
    return judged(graph, change, uses_of_change(graph, path, change), path)


def uses_of_change(
    graph: Graph, path: str, change: Change, before: SourceFile | None = None
) -> list[Use]:
    """With the old version at hand, users of a lost name are found exactly as they were."""
    file = graph.file(path)
    if change.symbol_kind == "file":
        return _dangling_imports(graph, path)
    symbols = _named(file, change)
    if change.kind == "signature" or not change.may_break:
        return _present_uses(graph, path, change, symbols)
    if symbols and not (change.hidden and before):
        uses = _namers(graph, symbols)
    elif before:
        uses = _left_dangling(graph, before, change, own_too=False)
        if file and not change.hidden and _last(change) in file.references_by_name:
            own = _left_dangling(graph, with_stand_ins(path, file, [change]), change)
            uses += [use for use in own if use.path == path]
    else:
        uses = _left_dangling(graph, with_stand_ins(path, file, [change]), change)
    return [use for use in uses if not (change.hidden and _still_sees(graph, use, symbols))]


def judged(graph: Graph, change: Change, uses: list[Use], path: str = "") -> list[Caller]:
    """One caller a line, broken ones first. With a `path`, also those who supply the member."""
    uses = [_without_doubt_from_misfit(graph, use) for use in uses]
    findings = [
        (use, judge_use(graph, change, use))
        for use in uses
        if use.kind != "override"
        and (use.kind not in NAMING_ONLY or change.kind in ("removed", "renamed"))
        if not (change.may_break and use.confidence == "inferred" and is_from_a_library(graph, use))
    ]
    findings += _suppliers(graph, path, change)
    findings = list(_unexcused(graph, findings))
    callers = [_caller(*each) for each in findings if each[0].kind not in NAMING_ONLY]
    # An import counts only when the name is gone, and the file has nothing as bad to show.
    shown = {(each.filepath, each.fits) for each in callers}
    imports = (_caller(*each) for each in findings if each[0].kind in NAMING_ONLY)
    callers += [e for e in imports if not {(e.filepath, e.fits), (e.filepath, False)} & shown]
    lines: dict[tuple[str, int], Caller] = {}
    for caller in sorted(callers, key=lambda each: (URGENCY[each.fits], reading_order(each))):
        lines.setdefault((caller.filepath, caller.line), caller)
    return list(lines.values())


def _caller(use: Use, verdict: Verdict) -> Caller:
    fits = verdict.fits or None if use.confidence == "inferred" else verdict.fits
    return Caller(use.path, label(use.user), use.line, use.confidence, fits, plain(verdict.reason))


def _without_doubt_from_misfit(graph: Graph, use: Use) -> Use:
    """A call that suits no definition of ours may be a library's, unless an edit made it so."""
    if use.confidence != "inferred" or use.user.file.language.rules.dynamic:
        return use
    named = (graph.resolver.named(use.user, each.expr) for each in references_of(graph, use))
    ours = (
        e for values in named for e in values if isinstance(e, Entity) and e.symbol is use.target
    )
    is_known = any(isinstance(each.receiver, Object) for each in ours)
    return replace(use, confidence="resolved") if is_known else use


def _unexcused(graph: Graph, findings: list[Finding]) -> Iterable[Finding]:
    """Without the lines that expect such an error, as a test of a wrong call does."""
    for use, verdict in findings:
        excused = use.user.file.language.rules.excused
        if verdict is UNRELATED:
            continue
        if verdict.fits or verdict.about not in excused(graph.project.lines(use.path), use.line):
            yield use, verdict


def _suppliers(graph: Graph, path: str, change: Change) -> Iterator[Finding]:
    """Those who must supply a member, and so break without naming it."""
    file, name = graph.file(path), change.symbol.rpartition(".")[0]
    if file and not name and change.may_break and change.symbol_kind == "function":
        yield from module_conformers(graph, file, change)
    if file and change.symbol_kind == "function":
        yield from harness(graph, file, change)
    is_member = name and change.symbol_kind != "constructor" and not change.hidden
    if not (
        file and is_member and change.may_break and change.old_contracts + change.new_contracts
    ):
        return
    named = symbols_named(file, name) or graph.resolve(file.top, name)
    # A constant or a variable may hold its members in a class that has no name.
    holders = filter(is_type, [*named, *(e for one in named for e in one.children.get("", ()))])
    if holder := next(holders, None):
        member = MemberChange(graph, holder, change)
        if not member.rules.embeds:
            yield from (*below(member), *above(member))
        yield from (*conformers(member), *literals(member))


def _present_uses(graph: Graph, path: str, change: Change, symbols: list[Symbol]) -> list[Use]:
    file = graph.file(path)
    if change.symbol_kind in TYPES and change.old_parameters != change.new_parameters:
        # A subclass without a constructor is built from these fields too.
        types = [each for symbol in symbols for each in graph.subtypes(symbol)]
        built = [each for each in types if not graph.resolver.calls.constructors(each)]
        return [use for use in _users(graph, built) if use.arguments is not None]
    if symbols or not file:
        return _users(graph, symbols)
    if change.symbol_kind == "constructor":
        classes = symbols_named(file, change.symbol.rpartition(".")[0])
        return [use for use in _users(graph, classes) if use.kind == "call"]
    return _users(graph, offered(graph, file, change.symbol) or [])


def _users(graph: Graph, symbols: list[Symbol]) -> list[Use]:
    return [use for symbol in symbols for use in graph.users(symbol)]


def _namers(graph: Graph, symbols: list[Symbol]) -> list[Use]:
    return [*_users(graph, symbols), *(use for each in symbols for use in graph.patchers(each))]


def symbols_named(file: SourceFile | None, qualified: str) -> list[Symbol]:
    same_name = file.symbols_by_name.get(qualified.rpartition(".")[2], []) if file else []
    return [symbol for symbol in same_name if symbol.qualified == qualified]


def _named(file: SourceFile | None, change: Change) -> list[Symbol]:
    """Without a field that merely shares a method's name, or the other way round."""
    found = symbols_named(file, change.symbol)
    alike = [e for e in found if is_callable(e.definition.kind) == is_callable(change.symbol_kind)]
    return alike if alike or change.kind != "signature" else found


def _last(change: Change) -> str:
    return change.symbol.rpartition(".")[2]


def _still_sees(graph: Graph, use: Use, symbols: list[Symbol]) -> bool:
    """Rust's private items are seen by the modules inside their own."""
    language = use.target.file.language
    is_nested = language.rules.pointers
    hidden = [each for each in symbols if is_nested and not each.definition.exported]
    return use.path == use.target.path or any(
        language.is_visible(graph.resolver, each, use.user.file) for each in hidden
    )


def _left_dangling(
    graph: Graph, having: SourceFile, change: Change, *, own_too: bool = True
) -> list[Use]:
    """The uses that a version with the name has, but for those that now find it elsewhere.

    An older version's own expressions mean nothing in the present one, so ask without `own_too`.
    """
    with graph.assuming(having):
        uses = [
            e for e in _namers(graph, _named(having, change)) if own_too or e.path != having.path
        ]
        naming = [(use, [each.expr for each in references_of(graph, use)]) for use in uses]
    present = graph.file(having.path)

    def left(use: Use, exprs: list[Expr]) -> Use | None:
        if change.hidden or not exprs or use.confidence != "resolved":
            return use
        is_own = use.path == having.path
        scope = present.scope_at(use.line) if is_own and present else use.user
        for expr in exprs:
            if not still_resolves(graph, scope, expr, having.path, like=change.symbol_kind):
                return use
            if is_lost_by_one_option(graph, scope, expr, change.symbol):
                is_sure = not may_be_narrowed(graph, scope, use.line)
                return use if is_sure else replace(use, confidence="inferred")
        return None

    return list(filter(None, (left(*each) for each in naming)))


def _dangling_imports(graph: Graph, path: str) -> list[Use]:
    """The imports that would reach a file, and without it reach nothing."""
    held = graph.file(path)
    with graph.assuming(stand_in := held or with_stand_ins(path, None, [])):
        uses = [use for use in graph.users(stand_in.top) if use.path != path]
    with graph.overlaid({path: None}):
        return [use for use in uses if _is_dangling(graph, use)]


def _is_dangling(graph: Graph, use: Use) -> bool:
    file = use.user.file
    on_line = [(at, e) for at, e in enumerate(file.facts.imports) if e.line == use.line]
    taken = (graph.resolver.names.imported(file, at) for at, _ in on_line)
    return any(not any(isinstance(each, Entity | Package) for each in values) for values in taken)


def with_stand_ins(path: str, file: SourceFile | None, changes: list[Change]) -> SourceFile:
    """The graph's own copy with an empty definition of each lost name, for its uses to land on."""
    top = Definition("", "file", FILE, "", 1, 1, 1, (0, 0))
    facts = file.unpacked() if file else FileFacts([top])
    stand_ins = []
    for change in changes:
        holder = change.symbol.rpartition(".")[0]
        owners = symbols_named(file, holder) if holder else []
        stand_ins.append(
            Definition(
                _last(change),
                change.symbol_kind,
                owners[0].index if owners else FILE,
                change.symbol,
                *(0, 0, 0, (0, 0)),
                parameters=next(iter(change.old_parameters), None),
                static=any(each.static for each in change.old_contracts),
                namespace=next((e.namespace for e in facts.definitions if e.namespace), ""),
                receiver=holder if holder and not owners else None,
            )
        )
    packed = pack(replace(facts, definitions=[*facts.definitions, *stand_ins]))
    names = "+".join(each.symbol for each in changes)
    return SourceFile(path, f"{file.digest if file else ''}+{names}", packed)
