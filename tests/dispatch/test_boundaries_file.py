import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lain_server.impact.boundaries.audit import audit_boundaries
from lain_server.impact.boundaries.lookup import (
    BOUNDARIES_FILE,
    boundaries_for,
    load_boundaries,
    parse_boundaries,
)
from lain_server.impact.boundaries.matching import covers
from tests.support.graph import graph_of

FILE = "shop/order_flow/ship.py"
TABLE = "## Buses\n\n| Topic | Producers | Consumers |\n| --- | --- | --- |\n"


def lines_naming(repo, content, path=FILE, symbol=None):
    data = content if isinstance(content, bytes) else content.encode()
    repo.write({BOUNDARIES_FILE: data, path: ""})
    return [each.line for each in boundaries_for(repo.root, path, symbol)]


@pytest.mark.parametrize(
    "cell",
    [
        FILE,
        f"`{FILE}`",
        f"**{FILE}**",
        f"**`{FILE}`**",
        f"_{FILE}_",
        f"\u201c{FILE}\u201d",
        f"./{FILE}",
        f"/{FILE}",
        f"`{FILE}::ship`",
        f"{FILE}::Shipper.run()",
        f"{FILE}:12",
        f"[the handler](../{FILE}#L3)",
        f"other.py, {FILE}; third.py",
        f"other.py<br>{FILE}",
        f"other.py -> {FILE} (since May).",
        f"see {FILE}.",
        "shop\\order_flow\\ship.py",
        "shop/order\\_flow/ship.py",
        "Shop/Order_Flow/Ship.py",
        "ship.py",
        "shop",
        "shop/order_flow",
        "`shop/`",
        "shop/**",
        "**/ship.py",
        "shop/*/s*.py",
        "shop/**/*.py",
        "`shop/order_flow/{pay,ship}.py`",
        "shop.order_flow.ship",
    ],
)
def test_a_path_is_read_however_it_is_typed(repo, cell):
    assert lines_naming(repo, f"{TABLE}| paid | | {cell} |\n") == [5]


@pytest.mark.parametrize(
    "row",
    [
        f"- {FILE}",
        f"* paid: sent to `{FILE}`",
        f"1) {FILE} \u2014 ships",
        f"\t\t- [x] {FILE}",
        f"\u2022\u00a0{FILE}",
        f"-{FILE}",
        f"- paid, which goes to\n  {FILE}",
        f"paid | {FILE}",
        f"paid\t{FILE}",
        f"> | paid | {FILE} |",
        f"| paid | {FILE} |\n|---|---|",
        f"<tr><td>paid</td><td><code>{FILE}</code></td></tr>",
        f"{FILE}: ships",
        f"| a | b | c | d | {FILE}",
    ],
)
def test_any_kind_of_row_or_item_counts(repo, row):
    assert lines_naming(repo, f"Anything\n========\n{row}") == [3]


@pytest.mark.parametrize(
    "text",
    [
        f"{TABLE}| _example_ | {FILE} | |",
        f"{TABLE}|`_example_ paid`|{FILE}||",
        f"{TABLE}| *Example* | {FILE} | |",
        f"- _example_: paid\n  - {FILE}",
        f"<!--\n- {FILE}\n-->",
        f"```\n- {FILE}\n```",
        f"We used to list {FILE} here.",
        f"- ~~{FILE}~~",
        f"- https://example.com/{FILE}",
        f"{TABLE}| shop | | |",
        "- the shop sends it",
        "- shop/order_flow/ship.pyi, shop/order, shop/*.py, old/ship.py, reship.py",
    ],
)
def test_examples_comments_prose_and_near_misses_do_not_count(repo, text):
    assert lines_naming(repo, text) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_do_not_matter(repo, encoding, newline):
    data = "- a.py\n- `my shop/café.py`\n".replace("\n", newline).encode(encoding)
    assert lines_naming(repo, data, "my shop/café.py") == [2]


@pytest.mark.parametrize("opener", ["```", "<!--"])
def test_a_fence_or_comment_left_open_hides_nothing(repo, opener):
    assert lines_naming(repo, f"{opener}\n- {FILE}") == [2]


def test_a_symbol_narrows_an_entry_and_a_class_covers_its_methods(repo):
    text = f"- {FILE}::Shipper\n- {FILE}::pack\n- {FILE}"
    assert lines_naming(repo, text, symbol="Shipper.run") == [1, 3]
    assert lines_naming(repo, text, symbol="unpack") == [3]


def test_a_link_out_of_the_checkout_is_not_followed(repo, tmp_path):
    (tmp_path / "secret.md").write_text(f"- {FILE}")
    (repo / "docs").mkdir()
    os.symlink(tmp_path / "secret.md", repo / BOUNDARIES_FILE)
    read = load_boundaries(repo.root)
    assert not read.entries
    assert "not a file in this checkout" in read.problem


PIECES = [*"|-*_`#\n\r\t /\\.:{},[]()<>~\0é", "<!--", "-->", "```", "::", "**", "a.py", "_example_"]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join), st.binary(max_size=8))
def test_no_text_breaks_the_reader_or_hides_the_entry_before_it(tmp_path_factory, text, noise):
    root = tmp_path_factory.getbasetemp()
    entries = parse_boundaries(f"- {FILE}\n\n{text}".encode() + noise)
    naming = [e.boundary.line for e in entries if any(covers(root, m, FILE) for m in e.mentions)]
    assert naming[0] == 1


PROJECT = {
    "shop/pay.py": 'def pay(m):\n    bus.publish("order.paid")\n    bus.publish(m.topic)\n',
    "shop/ship.py": 'def ship(): ...\nbus.subscribe("order.paid", ship)\n',
    "shop/api.py": '@app.get("/orders/{id}")\ndef show(id): ...\n',
    "tests/test_pay.py": 'bus.publish("order.paid")\n',
}


def test_the_audit_names_entries_that_point_at_nothing(repo):
    rows = (
        "| order.paid | shop/pay.py, shop/gone.py | `shop/ship.py::ship`, shop/ship.py::sail |\n"
        "| orders/sent | gone/ | shop/*.go |\n"
        "| _example_ | nowhere.py | |\n"
        "- Node.js and/or Deno call shop/old through /orders/new\n"
    )
    audit = audit_boundaries(graph_of(repo, {**PROJECT, BOUNDARIES_FILE: TABLE + rows}))
    assert sorted((each.line, each.path) for each in audit.dangling) == [
        (5, "shop/gone.py"),
        (5, "shop/ship.py::sail"),
        (6, "gone"),
        (6, "shop/*.go"),
        (8, "shop/old"),
    ]
    assert [(each.filepath, each.key) for each in audit.unlisted] == [
        ("shop/api.py", "/orders/{id}")
    ]


def test_pasting_the_suggested_rows_leaves_nothing_to_report(repo):
    before = audit_boundaries(graph_of(repo, PROJECT))
    assert {each.filepath for each in before.unlisted} == set(PROJECT) - {"tests/test_pay.py"}
    assert "| `order.paid` | `shop/pay.py` | `shop/ship.py::ship` |" in before.suggestion
    after = audit_boundaries(graph_of(repo, {BOUNDARIES_FILE: before.suggestion}))
    assert (after.unlisted, after.dangling, after.suggestion) == ([], [], "")
