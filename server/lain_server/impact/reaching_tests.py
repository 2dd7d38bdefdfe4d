"""The tests that a tool or a hook lists for some code: the nearest that a short search finds."""

import math
from collections.abc import Iterable
from dataclasses import replace

from lain_server.impact.dependents import direct_uses
from lain_server.impact.rows import is_local
from lain_server.impact.runtime.store import last_traced
from lain_server.impact.suite.files import is_collected, is_in_test
from lain_server.impact.suite.reachability import Budget, Reached, reaching_tests
from lain_server.impact.suite.steps import Step
from lain_server.impact.targets import Target
from lain_server.index.edges import STRENGTH, Use
from lain_server.index.graph import Graph
from lain_server.languages.facts import INLINE_TESTS
from lain_server.languages.registry import is_test_file
from lain_server.languages.symbols import NOTE, Symbol

FOR_HOOK = Budget(0.05, 10_000_000, dispatch=False)
FOR_TOOL = Budget(0.5, 10_000_000)
THOROUGH = Budget(20, math.inf)
_IN_LARGE_CHECKOUT = 100
"""Definitions. A search that goes past them has come to the program's core, and takes seconds."""


def tests_of(graph: Graph, target: Target, budget: Budget = FOR_TOOL) -> Reached:
    def search() -> Reached:
        file = graph.file(target.path)
        wanted = set(target.symbols or ([file.top] if file else ()))
        inside = [e for e in (file.symbols if file else ()) if not wanted.isdisjoint(e.outward())]
        starts = [each for each in inside if each in wanted or not is_local(each)]
        found = tests_near(graph, starts, direct_uses(graph, target), budget)
        own = target.path if file and is_collected(file) else ""
        return found._replace(tests=[path for path in found.tests if path != own])

    return graph.remember_answer(("tests_of", target.key, budget, last_traced(graph.home)), search)


def tests_near(graph: Graph, code: Iterable[Symbol], uses: list[Use], budget: Budget) -> Reached:
    """Those with one of these direct `uses` come first, however short the time."""
    if graph.coverage and budget != THOROUGH:
        budget = replace(budget, definitions=_IN_LARGE_CHECKOUT)
    found = reaching_tests(graph, map(Step, code), budget)
    direct = tests_among(graph, sorted(uses, key=lambda use: -STRENGTH[use.confidence]))
    return found._replace(tests=list(dict.fromkeys(direct + found.tests)))


def tests_among(graph: Graph, uses: Iterable[Use]) -> list[str]:
    inline = set(graph.project.paths_having(NOTE + INLINE_TESTS))
    possible = (use for use in uses if is_test_file(use.path) or use.path in inline)
    found: dict[str, None] = {}
    for use in possible:
        if use.path not in found and (is_collected(use.file) or is_in_test(use.user)):
            found[use.path] = None
    return list(found)
