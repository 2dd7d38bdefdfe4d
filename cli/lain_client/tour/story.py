"""Two agents in one shop. Every message is what a real hook or command printed."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lain_client.rehearsal import Said, Window
from lain_client.tour.stage import run_lain, through_the_scripts

_PRICING = """\
TAX = 0.20


def total(items):
    return sum(items) * (1 + TAX)
"""
FILES = {
    "pricing.py": _PRICING,
    "checkout.py": "from pricing import total\n\n\ndef pay(cart):\n    return total(cart)\n",
    "tests/test_checkout.py": "from checkout import pay\n\n\ndef test_pay():\n    pay([1])\n",
}
_INVOICE = "from pricing import total\n\n\ndef invoice(order):\n    return f'Due: {total(order)}'\n"


@dataclass(frozen=True, slots=True)
class Scene:
    title: str
    action: str
    listener: str
    denied: bool
    message: str
    as_expected: bool
    is_command: bool = False


def play(root: Path) -> Iterator[Scene]:
    alice, bob = (Window(name, root, through_the_scripts) for name in ("alice", "bob"))
    for window in (alice, bob):
        window.hook("SessionStart", source="startup")
        window.read("pricing.py")

    alice.begin("Edit", "pricing.py", old_string="0.20", new_string="0.21")
    said = bob.begin("Edit", "pricing.py", old_string="sum(items)", new_string="sum(items, 0)")
    action = "alice is in the middle of an edit to pricing.py when bob starts one."
    yield _scene("A conflict", action, bob, said, "alice" in said.denial)

    alice.finish()
    said = bob.begin("Write", "pricing.py", content='"""Prices."""\n\n' + _PRICING)
    action = "alice has raised the tax. bob writes the whole file from the copy read before that."
    yield _scene("A lost update, stopped", action, bob, said, "0.21" in said.denial)

    bob.begin("Write", "invoice.py", content=_INVOICE)
    bob.finish()
    alice.begin(
        "Edit", "pricing.py", old_string="total(items)", new_string="total(items, currency)"
    )
    said = alice.finish()
    action = "bob starts invoice.py instead. alice gives total() a new parameter."
    yield _scene("The impact of an edit", action, alice, said, "checkout.py:5" in said.context)

    said = bob.read("checkout.py")
    action = "bob's uncommitted invoice.py calls total(). bob reads some other file."
    yield _scene("A break alert", action, bob, said, "invoice.py:5" in said.context)

    _edit(alice, "checkout.py", "total(cart)", "total(cart, 'EUR')")
    _edit(bob, "invoice.py", "total(order)", "total(order, order.currency)")
    _edit(bob, "pricing.py", "TAX =", '"""Prices."""\n\nTAX =')
    printed = _commit(bob, root, "Add invoices")
    action = "Both mend their calls. bob adds a docstring to pricing.py, and commits first."
    title = "A commit that cannot stand alone"
    yield Scene(title, action, "bob", False, printed, "--with alice" in printed, is_command=True)

    printed = f"{_commit(alice, root, 'Take a currency')}\n{_commit(bob, root, 'Add invoices')}"
    action = "alice commits, and then bob. Each takes only their own lines of pricing.py."
    title, is_twice = "Two commits from one file", printed.count("pricing.py  ") == 2
    yield Scene(title, action, "alice", False, printed, is_twice, is_command=True)


def _edit(window: Window, path: str, old: str, new: str) -> None:
    window.begin("Edit", path, old_string=old, new_string=new)
    window.finish()


def _commit(window: Window, root: Path, message: str) -> str:
    printed = run_lain(window.name, root, "commit", "-m", message)
    return f"{window.name}$ lain commit -m '{message}'\n{printed}"


def _scene(title: str, action: str, window: Window, said: Said, as_expected: bool) -> Scene:
    message = said.denial or said.context or said.notice or "(nothing)"
    return Scene(title, action, window.name, bool(said.denial), message, as_expected)
