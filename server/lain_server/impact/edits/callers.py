"""The uses of a changed definition, whichever version of its file the graph holds."""

from msgspec.structs import replace

from lain_server.impact.edits.change import Caller, Change
from lain_server.impact.edits.fit import verdict
from lain_server.impact.offers import offered, still_resolves
from lain_server.impact.rows import NAMING_ONLY, label, reading_order
from lain_server.index.edges import Use
from lain_server.index.graph import Graph
from lain_server.languages.expressions import Expr
from lain_server.languages.facts import FILE, Definition, FileFacts
from lain_server.languages.symbols import SourceFile, Symbol, pack

_URGENCY = {False: 0, None: 1, True: 2}


def callers_of_change(graph: Graph, path: str, change: Change) -> list[Caller]:
    """Judged from the change alone, so it may come from another worktree or machine."""
    return judged(graph, change, uses_of_change(graph, path, change))


def uses_of_change(
    graph: Graph, path: str, change: Change, before: SourceFile | None = None
) -> list[Use]:
    """With the old version at hand, users of a lost name are found exactly as they were."""
    file = graph.file(path)
    symbols = _named(file, change.symbol)
    if change.kind == "signature":
        return _present_uses(graph, path, change, symbols)
    if not change.may_break:
        uses = _present_uses(graph, path, change, symbols)
        return [use for use in uses if use.kind != "override"]
    if symbols and not (change.hidden and before):
        uses = _users(graph, symbols)
    elif before:
        uses = _left_dangling(graph, before, change)
        if file and not change.hidden and _last(change) in file.references_by_name:
            own = _users_assuming(graph, _with_stand_in(path, file, change), change)
            uses += [use for use in own if use.path == path]
    else:
        uses = _users_assuming(graph, _with_stand_in(path, file, change), change)
    return [use for use in uses if use.path != path] if change.hidden else uses


def judged(graph: Graph, change: Change, uses: list[Use]) -> list[Caller]:
    """One caller a line, broken ones first. An import counts only when the name is gone."""
    name_is_gone = change.kind in ("removed", "renamed")
    using_files = {use.path for use in uses if use.kind not in NAMING_ONLY}
    callers = [
        Caller(use.path, label(use.user), use.line, use.confidence, *verdict(graph, change, use))
        for use in uses
        if use.kind not in NAMING_ONLY or (name_is_gone and use.path not in using_files)
    ]
    lines: dict[tuple[str, int], Caller] = {}
    for caller in sorted(callers, key=lambda each: (_URGENCY[each.fits], reading_order(each))):
        lines.setdefault((caller.filepath, caller.line), caller)
    return list(lines.values())


def _present_uses(graph: Graph, path: str, change: Change, symbols: list[Symbol]) -> list[Use]:
    file = graph.file(path)
    if symbols or not file:
        return _users(graph, symbols)
    if change.symbol_kind == "constructor":
        classes = _named(file, change.symbol.rpartition(".")[0])
        return [use for use in _users(graph, classes) if use.kind == "call"]
    return _users(graph, offered(graph, file, change.symbol) or [])


def _users(graph: Graph, symbols: list[Symbol]) -> list[Use]:
    return [use for symbol in symbols for use in graph.users(symbol)]


def _named(file: SourceFile | None, qualified: str) -> list[Symbol]:
    same_name = file.symbols_by_name.get(qualified.rpartition(".")[2], []) if file else []
    return [symbol for symbol in same_name if symbol.qualified == qualified]


def _last(change: Change) -> str:
    return change.symbol.rpartition(".")[2]


def _users_assuming(graph: Graph, file: SourceFile, change: Change) -> list[Use]:
    with graph.assuming(file):
        return _users(graph, _named(file, change.symbol))


def _left_dangling(graph: Graph, before: SourceFile, change: Change) -> list[Use]:
    """Other files' uses of the old version, but for those that have found the name elsewhere."""
    with graph.assuming(before):
        uses = _users(graph, _named(before, change.symbol))
        naming = [(use, _naming(graph, use)) for use in uses if use.path != before.path]
    return [
        use
        for use, exprs in naming
        if change.hidden
        or not exprs
        or not all(still_resolves(graph, use.user, each, before.path) for each in exprs)
    ]


def _naming(graph: Graph, use: Use) -> list[Expr]:
    file = use.user.file
    references = file.references_by_name.get(use.target.name, [])
    on_line = [each for each in references if each.line == use.line] or [
        each for each in file.references if each.line == use.line
    ]
    return [each.expr for each in on_line if use.target in graph.resolve(use.user, each.expr)]


def _with_stand_in(path: str, file: SourceFile | None, change: Change) -> SourceFile:
    """The graph's own copy with an empty definition of the lost name, for its uses to land on."""
    top = Definition("", "file", FILE, "", 1, 1, 1, (0, 0))
    facts = file.unpacked() if file else FileFacts([top])
    holder = change.symbol.rpartition(".")[0]
    owners = _named(file, holder) if holder else []
    stand_in = Definition(
        _last(change),
        change.symbol_kind,
        owners[0].index if owners else FILE,
        change.symbol,
        *(0, 0, 0, (0, 0)),
        namespace=next((each.namespace for each in facts.definitions if each.namespace), ""),
        receiver=holder if holder and not owners else None,
    )
    packed = pack(replace(facts, definitions=[*facts.definitions, stand_in]))
    return SourceFile(path, f"{file.digest if file else ''}+{change.symbol}", packed)
