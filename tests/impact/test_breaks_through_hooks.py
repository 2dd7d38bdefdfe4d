"""Contracts as an agent meets them: the real hooks, and a real coordinator."""

from lain_server.impact.edit_diff import callers_of_change, edit_impact
from tests.support.graph import graph_of, refresh

QUOTE = "def quote(item):\n    return item\n"
CALLERS = {f"use{n}.py": "import prices\nprices.quote(1)\n" for n in range(9)}


def test_all_nine_callers_are_listed_and_then_the_three_that_are_left(repo):
    renamed = QUOTE.replace("quote", "price")
    graph = graph_of(repo, {"prices.py": renamed, **CALLERS})
    (change,) = edit_impact(graph, "prices.py", QUOTE.encode(), renamed.encode()).changes
    assert [each.filepath for each in change.broken_callers] == list(CALLERS)
    mended = list(CALLERS)[:6]
    repo.write({path: CALLERS[path].replace("quote", "price") for path in mended})
    refresh(graph, *mended)
    left = callers_of_change(graph, "prices.py", change)
    assert [(each.filepath, each.fits) for each in left] == [(p, False) for p in list(CALLERS)[6:]]


def test_a_new_required_field_is_reported_and_stands_until_it_is_supplied(repo, window):
    repo.commit(
        {
            "options.ts": "export interface Options { a: number }\n",
            "app.ts": "import { Options } from './options'\nexport const o: Options = { a: 1 }\n",
        }
    )
    alice = window()
    said = alice.edit("options.ts", "a: number", "a: number; b: number") + alice.end_batch()
    assert "Options.b" in said.context
    assert "No longer fits: app.ts:2" in said.context
    assert "Still broken: app.ts:2" in alice.stop().context


def test_a_file_that_is_moved_in_the_shell_breaks_its_importer(repo, window):
    repo.commit({"boot.ts": "console.log(1)\n", "app.ts": "import './boot'\n"})
    alice = window()
    said = alice.bash("git mv boot.ts start.ts") + alice.end_batch()
    assert "Still used at app.ts:1" in said.context
