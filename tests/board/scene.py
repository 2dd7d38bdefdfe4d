"""A small shop, and a busy hour in it."""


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
