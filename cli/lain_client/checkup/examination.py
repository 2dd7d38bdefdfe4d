"""All of the checks, in order."""

from collections.abc import Iterator
from pathlib import Path

from lain_client.checkup import wired
from lain_client.checkup.findings import Finding
from lain_client.checkup.installed import claude_settings, installed_hooks
from lain_client.checkup.proof import prove_conflict
from lain_client.checkup.service import check_service
from lain_client.checkup.settings import check_settings
from lain_client.wiring import ignoring
from lain_server.common.checkout import Checkout
from lain_server.common.errors import LainError


def examine(checkout: Checkout | None) -> Iterator[Finding]:
    service = list(check_service(in_checkout=checkout is not None))
    yield from service
    yield from check_settings(checkout.root if checkout else None)
    try:
        yield from _check_wiring(checkout, can_prove=service[0].status != "unusable")
    except (LainError, ValueError) as error:
        yield Finding("wiring", "unusable", str(error), "Then run `lain setup`.")


def _check_wiring(checkout: Checkout | None, *, can_prove: bool) -> Iterator[Finding]:
    root = checkout.root if checkout else None
    settings = claude_settings(root)
    setups, installations = list(wired.check_setups(root)), installed_hooks(settings)
    yield from setups
    if not installations:
        if not setups:
            yield Finding("wiring", "unusable", "No client is wired here.", "Run `lain setup`.")
        return
    installed = installations[0]
    if not setups:
        yield Finding("wiring", "ready", f"Claude Code, in {installed.source}.")
    yield from wired.check_hooks_allowed(settings)
    yield (interpreter := wired.check_interpreter(installed))
    as_we_wrote_it = any(
        each.status == "ready" and str(installed.source) in each.detail for each in setups
    )
    if checkout and not as_we_wrote_it and _came_with(checkout, installed.source):
        detail = "These hooks came with the repository, so they were not run."
        yield Finding("conflict", "degraded", detail, "Run `lain setup` for hooks of your own.")
    elif can_prove and interpreter.status != "unusable":
        yield prove_conflict(installed)


def _came_with(checkout: Checkout, source: Path) -> bool:
    return source.is_relative_to(checkout.root) and ignoring.is_tracked(checkout, source)
