"""All of the checks, in order."""

from collections.abc import Iterator

from lain_client.checkup import wired
from lain_client.checkup.findings import Finding
from lain_client.checkup.installed import Installed, claude_settings, installed_hooks
from lain_client.checkup.proof import prove_conflict
from lain_client.checkup.service import check_service
from lain_client.checkup.settings import check_settings
from lain_client.wiring import ignoring
from lain_client.wiring.claude_hooks import EVENTS
from lain_client.wiring.scripts import script_command
from lain_server.common.errors import LainError
from lain_server.repo.checkout import Checkout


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
    if checkout and _came_with(checkout, installed):
        detail = "These hooks came with the repository, so they were not run."
        yield Finding("conflict", "degraded", detail, "Run `lain setup` for hooks of your own.")
    elif can_prove and interpreter.status != "unusable":
        yield prove_conflict(installed)


def _came_with(checkout: Checkout, installed: Installed) -> bool:
    """A clone's settings can name any program, and the user may not have trusted them yet."""
    ours = [script_command(script) for script, _ in EVENTS.values()]
    if all(hook.get("command") in ours for hook in installed.hooks.values()):
        return False
    source = installed.source
    return source.is_relative_to(checkout.root) and ignoring.is_tracked(checkout, source)
