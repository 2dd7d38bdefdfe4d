"""What the post-edit report says about TypeScript and JavaScript callers."""

import pytest

from lain_server.impact.edit_diff import edit_impact
from tests.support.graph import graph_of

CALLS = """
export function one() { ship(1) }
export function two() { ship(1, 2) }
export function spread(rest) { ship(...rest) }
"""


def changes(repo, path, before, after, users):
    graph = graph_of(repo, {path: after, **users})
    return edit_impact(graph, path, before.encode(), after.encode()).changes


def verdicts(change):
    return {caller.symbol: caller.fits for caller in change.callers if caller.line > 1}


@pytest.mark.parametrize(
    ("after", "one", "two"),
    [
        ("export function ship(a: number, b: number) {}", False, True),
        ("export function ship(a: number) {}", True, False),
        ("export function ship(a: number, b?: number, c = 1) {}", True, True),
        ("export const ship = (a: number, b: number, c: number) => {}", False, False),
        (
            "export function ship(a: number): void\n"
            "export function ship(a: number, b: number, c: number): void\n"
            "export function ship(...all: number[]) {}",
            True,
            False,
        ),
    ],
)
def test_a_call_that_no_longer_fits_is_told_from_one_that_does(repo, after, one, two):
    before = "export function ship(a: number, b?: number) {}"
    users = {"app.ts": "import { ship } from './ship'" + CALLS}
    (change,) = changes(repo, "ship.ts", before, after, users)
    assert change.kind == "signature"
    assert verdicts(change) == {"one": one, "two": two, "spread": (one and two) or None}


def test_calls_through_require_are_judged_too(repo):
    users = {"app.js": "const ship = require('./ship')" + CALLS}
    before, after = (
        f"module.exports = function ship({each}) {{}}" for each in ("a, b = 1", "a, b")
    )
    (change,) = changes(repo, "ship.js", before, after, users)
    assert verdicts(change) == {"one": False, "two": True, "spread": None}


def test_a_new_constructor_parameter_breaks_new_and_super(repo):
    users = {
        "app.ts": "import { Cart } from './cart'\n"
        "export function make() { return new Cart() }\n"
        "export class Gift extends Cart { constructor() { super() } }\n"
    }
    before, after = (
        f"export class Cart {{ constructor({each}) {{}} }}" for each in ("", "id: number")
    )
    (change,) = changes(repo, "cart.ts", before, after, users)
    assert verdicts(change) == {"make": False, "Gift.constructor": False}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("export function ship() {}", "function ship() {}"),
        ("export function ship() {}", "export default function ship() {}"),
        ("function ship() {}\nexport { ship }", "function ship() {}"),
        ("export { ship } from './real'", "export {} from './real'"),
        ("export * from './real'", "export {}"),
        (
            "function ship() {}\nmodule.exports = { ship }",
            "function ship() {}\nmodule.exports = {}",
        ),
    ],
)
def test_a_name_that_is_no_longer_exported_breaks_its_importers(repo, before, after):
    users = {"real.js": "export function ship() {}", "app.js": "import { ship } from './ship'"}
    (change,) = changes(repo, "ship.js", before, after, users)
    assert (change.symbol, change.kind) == ("ship", "removed")
    assert [caller.filepath for caller in change.broken_callers] == ["app.js"]


@pytest.mark.parametrize(
    ("template", "symbol"),
    [
        ("export const api = { users: { list() { return % } } }", "api.users.list"),
        ("@Component({ size: % })\nexport class View {}", "View"),
        ("export class View {\n  @Get(%)\n  show() {}\n}", "View.show"),
        ("export const total = (a: number): number => a + %", "total"),
        ("export default { data() { return % } }", "default.data"),
    ],
)
def test_an_edit_inside_a_definition_changes_only_its_body(repo, template, symbol):
    found = changes(repo, "a.ts", template.replace("%", "1"), template.replace("%", "2"), {})
    assert [(change.symbol, change.kind) for change in found] == [(symbol, "body")]
