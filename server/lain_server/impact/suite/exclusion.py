"""The test files that a trace shows not to run some changed functions, though they could."""

from collections.abc import Collection, Mapping

from lain_server.common.errors import LainError
from lain_server.impact.runtime.store import DURING, calls_into, files_run_by_tests
from lain_server.index.graph import Graph
from lain_server.languages.facts import CALLABLES
from lain_server.languages.symbols import IMPORTS, SourceFile, Symbol


def _tests_running(graph: Graph, function: Symbol) -> set[str] | None:
    """None if it also ran outside any test, at import or in a fixture, where all may feel it."""
    calls = calls_into(graph.home, graph.root, function.path, function.file.digest)
    callers = {
        call.caller_path
        for call in calls
        if call.line == DURING and f"{call.symbol}.".startswith(f"{function.qualified}.")
    }
    return None if function.path in callers else callers


def ruled_out(
    graph: Graph,
    tests: Collection[str],
    functions: Collection[Symbol],
    between: Collection[str],
    former: Mapping[str, str],
) -> set[str]:
    """Of `tests`, those that were traced whole and ran none of these functions' old versions.

    A test may take a new way to them if one of the files `between` has changed since it was traced.
    `former` has the digests that the edited files had, which a trace may be of.
    """
    try:
        running = [_tests_running(graph, each) for each in functions]
        if None in running:
            return set()
        left = set(tests).difference(*filter(None, running))
        for test, path, digest in files_run_by_tests(graph.home, graph.root, between):
            file = graph.file(path)
            if not file or digest != former.get(path, file.digest):
                left.discard(test)
        return {each for each in left if (file := graph.file(each)) and _ran_whole(graph, file)}
    except LainError:
        return set()


def _ran_whole(graph: Graph, test: SourceFile) -> bool:
    """Each of its tests ran, but for those with a mark that may skip them."""
    calls = calls_into(graph.home, graph.root, test.path, test.digest)
    ran = {call.symbol for call in calls if call.line == DURING}
    may_escape = test.has(IMPORTS + "subprocess")  # a child with its own environment is not traced
    return (
        bool(ran)
        and not may_escape
        and all(
            each.qualified in ran
            or "skip" in repr([e.definition.decorators for e in each.outward()])
            for each in test.symbols
            if each.name.startswith("test") and each.definition.kind in CALLABLES
            if each.owner and (each.owner is test.top or each.owner.owner is test.top)
            if each.owner.definition.kind not in CALLABLES
        )
    )
