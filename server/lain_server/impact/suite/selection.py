"""The test files that a set of edits may make fail."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

import msgspec

from lain_server.common.errors import LainError
from lain_server.common.text import listed, plain
from lain_server.impact.edit_diff import touched_symbols
from lain_server.impact.edits.version import Version
from lain_server.impact.rows import label
from lain_server.impact.runtime.store import DURING, calls_into, has_traces
from lain_server.impact.suite.exclusion import ruled_out
from lain_server.impact.suite.files import code_at, is_in_test
from lain_server.impact.suite.reachability import Budget, Reached, reaching_tests
from lain_server.impact.suite.steps import Step, steps_from
from lain_server.impact.text_search import lines_with
from lain_server.index.graph import Graph
from lain_server.languages.extraction import is_code
from lain_server.languages.facts import CALLABLES
from lain_server.languages.symbols import SourceFile, Symbol
from lain_server.repo.git import GitError

SEARCH_SECS = 5.0
_LARGE_CHECKOUT_SECS = 0.6
"""There a whole search would outlast the hook at every turn, so the nearest tests must do."""
Edits = Mapping[str, tuple[bytes | None, bytes | None]]
"""Each path's content before and after. None stands for no file."""

_IMPORTS = re.compile(
    rb"(?m)^[ \t]*(?:import|from|use|using|#include|(?:const|let|var) [^=]*= require)\b"
    rb"[^({\n]*(?:[({][^)}]*[)}].*)?"
)
_SHOWN = 3


class Selection(msgspec.Struct, frozen=True):
    tests: list[str] = []
    """Files that a runner collects, nearest first."""
    caveats: list[str] = []
    """Why other tests may fail too."""


def select_tests(graph: Graph, edits: Edits, seconds: float = SEARCH_SECS) -> Selection:
    """The graph may hold either version of each file. It takes about `seconds` of CPU at most."""
    edits = {path: pair for path, pair in edits.items() if pair[0] != pair[1]}
    seconds = min(seconds, _LARGE_CHECKOUT_SECS) if graph.coverage else seconds
    caveats = list(graph.gaps)
    starts: list[Step] = []
    with graph.overlaid({path: after for path, (_, after) in edits.items()}):
        for path, (before, after) in edits.items():
            try:
                starts += _starts(graph, path, before, after)
            except GitError:
                caveats.append(f"The tests of {plain(path)} could not be looked for.")
        reached = reaching_tests(graph, starts, Budget(seconds))
        spared = _spared(graph, edits, starts, reached, seconds) if reached.complete else set()
        skipped = [plain(e) for e in edits if (file := graph.file(e)) and file.packed.skipped]
    if skipped:
        caveats.append(f"Tests of {listed(skipped, _SHOWN)} may be missing: it is not indexed.")
    caveats += reached.caveats
    return Selection([each for each in reached.tests if each not in spared], caveats)


def _spared(
    graph: Graph, edits: Edits, starts: list[Step], reached: Reached, seconds: float
) -> set[str]:
    """A trace can speak for a function that was there before, and for no other change."""
    if not has_traces(graph.home):
        return set()
    olds = {
        path: Version(graph, path, pair[0]) for path, pair in edits.items() if path.endswith(".py")
    }
    changed, rest = [], []
    for step in (each for each in starts if not each.is_traced):
        old = olds.get(step.to.path)
        group = old.groups.get(step.to.qualified, []) if old else []
        if (
            group
            and step.to.definition.kind in CALLABLES | {"property"}
            and not is_in_test(step.to)
        ):
            changed += group
        else:
            rest.append(step)
    for path, old in olds.items():
        changed += [
            each for each in old.file.symbols if not graph.definitions(each.qualified, path)
        ]
    others = reaching_tests(graph, rest, Budget(seconds))
    doubtful = set(reached.tests) - set(others.tests) if others.complete else set()
    former = {path: old.file.digest for path, old in olds.items()}
    return ruled_out(graph, doubtful, changed, reached.between, former)


def _starts(graph: Graph, path: str, before: bytes | None, after: bytes | None) -> Iterator[Step]:
    if not is_code(path, before, after):
        for user, line in lines_with(graph.root, [posixpath.basename(path)]):
            yield from map(Step, code_at(graph, user, line))
        return
    old, new = Version(graph, path, before), Version(graph, path, after)
    names = touched_symbols(graph, path, before, after)
    loads_otherwise = names is None or after is None or _loads_otherwise(old, new)
    names = [*old.groups, *new.groups] if names is None else names
    file = graph.file(path)
    if file:
        yield from (Step(each.carrier) for each in file.symbols if each.qualified in names)
        yield from map(Step, _using_changed_imports(old.file, file))
        yield from [Step(file.top)] if loads_otherwise else ()
    lost = [each for name in names if name not in new.groups for each in old.groups.get(name, ())]
    yield from _former_users(graph, old.file, lost + ([] if file else [old.file.top]))
    yield from (each._replace(is_traced=True) for each in _traced_before(graph, old.file, names))


def _loads_otherwise(old: Version, new: Version) -> bool:
    """Whether the statements outside definitions differ, or a name is no longer passed on."""
    tokens = [
        [word for word in each.file.language.lexicon.tokens(code) if word.strip("; \t\n")]
        for each in (old, new)
        for code in [_IMPORTS.sub(b"", each.own_text([each.file.top])).decode(errors="replace")]
    ]
    kept = {(each.module, each.name, each.alias) for each in new.file.facts.imports}
    return tokens[0] != tokens[1] or any(
        each.exported and (each.module, each.name, each.alias) not in kept
        for each in old.file.facts.imports
        if all(use.kind == "import" for use in old.file.references_by_name.get(each.alias, ()))
    )


def _using_changed_imports(old: SourceFile, new: SourceFile) -> Iterator[Symbol]:
    was, now = ({(e.alias, e.module, e.name) for e in each.facts.imports} for each in (old, new))
    for alias in sorted({alias for alias, _, _ in was ^ now}):
        uses = (each for each in new.references_by_name.get(alias, ()) if each.kind != "import")
        yield from (new.scopes[each.scope].carrier for each in uses)


def _former_users(graph: Graph, old: SourceFile, lost: list[Symbol]) -> Iterator[Step]:
    """An import of a lost name fails too, and with it the file that has it."""
    if not lost:
        return
    with graph.assuming(old):
        users = [step.to for each in lost for step in steps_from(graph, each.carrier)]
        imports = [use for each in lost for use in graph.users(each) if use.kind == "import"]
        places = [(each.path, each.qualified) for each in users]
        places += [(use.path, use.user.carrier.qualified) for use in imports]
    yield from _named(graph, places)


def _traced_before(graph: Graph, old: SourceFile, names: list[str]) -> Iterator[Step]:
    """An edit makes a file's traced calls lapse, though they still say who ran the old code."""
    calls = []
    with suppress(LainError):
        calls = calls_into(graph.home, graph.root, old.path, old.digest)
    pending, seen = list(names), set(names)
    while pending:
        name = pending.pop()
        for call in (each for each in calls if each.symbol == name):
            caller = old if call.caller_path == old.path else graph.file(call.caller_path)
            if call.line == DURING:
                yield from [Step(caller.top)] if caller and caller is not old else ()
            elif caller and caller.digest == call.caller_digest:
                scope = caller.scope_at(call.line)
                yield from _named(graph, [(caller.path, scope.carrier.qualified)])
                if caller is old and label(scope) not in seen:
                    seen.add(label(scope))
                    pending.append(label(scope))


def _named(graph: Graph, places: list[tuple[str, str]]) -> Iterator[Step]:
    for path, name in places:
        if file := graph.file(path):
            yield from map(Step, graph.definitions(name, path) if name else [file.top])
