"""A small shop, and what agents get up to in it."""


def _user(module, name, function):
    return f"from shop.{module} import {name}\n\n\ndef {function}(x):\n    return {name}(x)\n"


SHOP = {
    "shop/__init__.py": "",
    "shop/pricing.py": "def total(items):\n    return sum(items)\n",
    "shop/cart.py": _user("pricing", "total", "subtotal"),
    "shop/invoice.py": _user("pricing", "total", "invoice_for"),
    "shop/refunds.py": _user("pricing", "total", "refund"),
    "shop/api/checkout.py": _user("cart", "subtotal", "place_order"),
    "shop/api/basket.py": _user("cart", "subtotal", "show_basket"),
    "shop/mail/receipt.py": _user("invoice", "invoice_for", "send_receipt"),
    "shop/jobs/cleanup.py": "def sweep():\n    return 0\n",
    "tests/test_pricing.py": _user("pricing", "total", "test_total"),
    "migrations/0007_tax.sql": "select 1;\n",
}


def busy_hour(coordinator, window):
    """`window(name)` opens a Claude Code window on a checkout of `SHOP`."""
    tax, billing = window("tax-rules"), window("billing")
    tax.call("get_blast_radius", symbol="shop/pricing.py")
    billing.call("get_blast_radius", symbol="shop/invoice.py")
    billing.call("get_blast_radius", symbol="shop/pricing.py")
    billing.edit("shop/invoice.py", "total(x)", "round(total(x), 2)")
    billing.subagent("mail").edit("shop/mail/receipt.py", "return", "return 'Paid',")
    billing.subagent("api").call("claim_files", files=["shop/api/checkout.py"])
    coordinator.advance(200)
    codex = coordinator.register("migrate", kind="codex", workspace=str(tax.repo.root))
    codex("claim_files", files=[{"path": "migrations/", "scope": "repository"}])
    codex("explain_dispatch", symbol="shop/jobs/cleanup.py")
    tax.call("claim_files", files=["shop/pricing.py"])
    tax.edit("shop/pricing.py", "total(items)", "total(items, tax)")
    coordinator.advance(90)
    billing.begin_edit("shop/pricing.py", "sum(items)", "sum(items, 0)")


def at_work(window, task):
    window.hook("UserPromptSubmit", prompt=task)
    return window


def leave(window):
    window.hook("SessionEnd", reason="other")


def overwrite(window, path, content):
    """Write a file from an old copy, and go ahead when warned."""
    if window.write(path, content).denial:
        assert not window.write(path, content).denial


def left_behind(window):
    """Two windows that have ended, leaving a subagent's work, a break and an overwrite."""
    alice = at_work(window("alice"), "Charge tax on orders")
    bob = at_work(window("bob"), "Count what was swept")
    bob.read("shop/jobs/cleanup.py")
    alice.edit("shop/jobs/cleanup.py", "def sweep", "DAYS = 30\n\n\ndef sweep")
    overwrite(bob, "shop/jobs/cleanup.py", "def sweep():\n    return 1\n")
    alice.edit("shop/invoice.py", "invoice_for(x)", "invoice_for(x, tax)")
    helper = alice.subagent("mail")
    helper.write("shop/mail/footer.py", "FOOTER = 'Tax included'\n")
    helper.stop(again=True)
    for each in (alice, bob):
        leave(each)


_HANDLER = '''"""Requests about {noun}."""

import logging

log = logging.getLogger(__name__)


def load_{noun}(store, key):
    row = store.get("{noun}", key)
    if row is None:
        raise KeyError(key)
    return row


def save_{noun}(store, row):
    log.info("saving %s" % row["id"])
    store.put("{noun}", row["id"], row)
'''
_AREAS = ("admin", "billing", "catalog", "orders", "reports", "search", "shipping", "users")
_NOUNS = (
    *("account", "area", "audit", "badge", "bundle", "carrier", "comment", "coupon", "credit"),
    *("deposit", "discount", "export", "gift", "label", "ledger", "note", "offer", "payout"),
    *("quote", "rating", "region", "return", "review", "stock", "ticket"),
)
HANDLERS = {
    f"shop/{area}/{noun}s.py": _HANDLER.format(noun=noun) for area in _AREAS for noun in _NOUNS
}
_LAZY_LOGGING = '"saving %s" % row["id"]', '"saving %s", row["id"]'
_NOT_FOUND = "raise KeyError(key)", 'log.warning("no row %s", key)\n        raise LookupError(key)'
_VALIDATION = (
    "    store.put(",
    '    if not row.get("id"):\n        raise ValueError("no id")\n    store.put(',
)


def crowded_day(coordinator, repo, window):
    """Ten agents and 200 changed files, in a checkout of `SHOP` and three worktrees."""
    repo.commit(HANDLERS)
    paths = iter(HANDLERS)

    def start(name, task, files, change, checkout=repo):
        agent = at_work(window(name, repo=checkout), task)
        for _ in range(files):
            agent.edit(next(paths), *change)
        coordinator.advance(35)
        return agent

    logs = start("lazy-logging", "Pass log arguments instead of formatting them", 90, _LAZY_LOGGING)
    errors = start("not-found", "Log missing rows, and raise LookupError", 38, _NOT_FOUND)
    checks = start("validation", "Refuse rows that have no id", 30, _VALIDATION)
    helper = checks.subagent("shipping")
    for _ in range(12):
        helper.edit(next(paths), *_VALIDATION)
    errors.edit("shop/admin/accounts.py", *_NOT_FOUND)
    checks.edit("shop/admin/accounts.py", *_VALIDATION)

    search = start("search-fix", "Fix paging in search", 9, _NOT_FOUND, repo.worktree("search-fix"))
    search.edit("shop/cart.py", "return total(x)", "return total(sorted(x))")
    coupons = start(
        "coupons", "Apply coupons to the cart", 8, _VALIDATION, repo.worktree("coupons")
    )
    coupons.edit("shop/cart.py", "return total(x)", "return total(x) - 5")
    start("audit-log", "Log every save for the auditors", 6, _LAZY_LOGGING, repo.worktree("audit"))

    start("docs", "Explain tax rates in the guide", 0, None).write("docs/tax.md", "# Tax rates\n")

    billing = start("billing", "Round invoices to whole cents", 0, None)
    billing.edit("shop/invoice.py", "total(x)", "round(total(x), 2)")
    tax = start("tax-rules", "Charge tax on every order", 0, None)
    tax.read("shop/jobs/cleanup.py")
    billing.edit("shop/jobs/cleanup.py", "def sweep", "KEEP_DAYS = 30\n\n\ndef sweep")
    overwrite(tax, "shop/jobs/cleanup.py", "def sweep():\n    return 1\n")
    tax.call("claim_files", files=["shop/pricing.py"])
    tax.edit("shop/pricing.py", "total(items)", "total(items, tax)")
    tax.write("migrations/0008_rates.sql", "create table rates (region text, rate real);\n")
    billing.begin_edit("shop/pricing.py", "sum(items)", "sum(items, 0)")
    errors.stop(again=True)
    leave(logs)
    return checks
