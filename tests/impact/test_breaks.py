"""What breaks whom, asked of the graph. The cases are in `breaks/*.txt`."""

from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from lain_server.impact.edit_diff import Change, callers_of_change, edit_impact
from lain_server.impact.quick_test import may_change_contract
from lain_server.impact.tree_breaks import breaks_between
from tests.support.break_cases import cases_in, marked, trees
from tests.support.graph import graph_of

CASES = cases_in(Path(__file__).with_name("breaks").glob("*.txt"))


def reported(callers):
    unfit = sorted((each for each in callers if not each.fits), key=lambda c: c.fits is False)
    assert all(each.reason for each in unfit)
    return {(c.filepath, c.line): "check" if c.fits is None else "broken" for c in unfit}


@pytest.mark.parametrize("body", CASES.values(), ids=CASES)
def test_case(repo, body):
    before, after = trees(body)
    graph = graph_of(repo, {path: text for path, text in after.items() if text is not None})
    edited = [path for path in after if before.get(path) != after[path]]
    changes = [
        (path, change)
        for path in edited
        for change in edit_impact(graph, path, before.get(path), after[path]).changes
    ]
    assert reported(c for _, change in changes for c in change.callers) == marked(after)

    stored = [
        (path, msgspec.json.decode(msgspec.json.encode(replace(change, callers=[])), type=Change))
        for path, change in changes
    ]
    later = (c for path, change in stored for c in callers_of_change(graph, path, change))
    assert reported(later) == marked(after)

    uses = breaks_between(graph, {path: before.get(path) for path in edited}, {}).uses
    assert {(u.filepath, u.line): u.certainty for u in reversed(uses)} == marked(after)

    for path in {path for path, change in changes if change.may_break}:
        assert may_change_contract(path, before.get(path), after[path])
