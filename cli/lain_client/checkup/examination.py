"""All of the checks, in order."""

from collections.abc import Iterator
from functools import partial

from lain_client.checkup import dialects, proof, wired
from lain_client.checkup.findings import Finding
from lain_client.checkup.installed import Installed, claude_settings, installed_hooks
from lain_client.checkup.service import check_git, check_service
from lain_client.checkup.settings import check_settings
from lain_client.wiring import claude_code, ignoring
from lain_client.wiring.claude_hooks import EVENTS
from lain_client.wiring.scripts import script_command
from lain_server.common.errors import LainError
from lain_server.repo.checkout import Checkout, checkout_around
from lain_server.repo.git import GitError

_NOT_RUN = Finding(
    "conflict",
    "degraded",
    "These hooks came with the repository, so they were not run.",
    "Run `lain setup` for hooks of your own.",
)


def examine(checkout: Checkout | None) -> Iterator[Finding]:
    service = list(check_service(in_checkout=checkout is not None))
    is_served = service[0].status != "unusable"
    yield from service
    yield from check_git(checkout, is_served=is_served)
    yield from check_settings(checkout.root if checkout else None)
    try:
        setups = list(wired.find_setups(checkout))
        claude = list(_check_claude(checkout, setups, can_prove=is_served))
        yield from (setup.finding for setup in setups)
        yield from claude
        if not setups and not claude:
            yield Finding("wiring", "unusable", "No client is wired here.", "Run `lain setup`.")
        # Of a client's two scopes, the checkout's comes first.
        for name in dict.fromkeys(it.name for it in setups if it.name != "claude-code"):
            setup = next(it for it in setups if it.name == name)
            yield from _check_other(checkout, setup, can_prove=is_served)
    except (LainError, ValueError) as error:
        yield Finding("wiring", "unusable", str(error), "Then run `lain setup`.")


def _check_claude(
    checkout: Checkout | None, setups: list[wired.Setup], *, can_prove: bool
) -> Iterator[Finding]:
    settings = claude_settings(checkout)
    if not (installations := installed_hooks(settings)):
        return
    installed = installations[0]
    if not any(setup.name == "claude-code" for setup in setups):
        yield Finding("wiring", "ready", f"Claude Code, in {installed.source}.")
    if checkout and checkout.is_linked_worktree:
        yield from wired.check_worktree_tools(checkout, installations)
    yield from wired.check_hooks_allowed(settings)
    yield (interpreter := wired.check_interpreter(installed))
    ours = [script_command(script) for script, _ in EVENTS.values()]
    is_ours = all(hook.get("command") in ours for hook in installed.hooks.values())
    if not is_ours and _came_with(checkout, installed):
        yield _NOT_RUN
    elif can_prove and interpreter.status != "unusable":
        deliver = partial(proof.deliver, installed)
        yield proof.prove_conflict(claude_code.TITLE, "lain setup", deliver)


def _check_other(
    checkout: Checkout | None, setup: wired.Setup, *, can_prove: bool
) -> Iterator[Finding]:
    try:
        installed = dialects.hooks_in(setup.name, setup.file)
    except LainError as error:
        yield Finding("conflict", "degraded", str(error), "Then run `lain doctor` again.")
        return
    if (interpreter := wired.check_interpreter(installed, setup.command)).status == "unusable":
        yield interpreter
    elif not setup.has_our_hooks and _came_with(checkout, installed):
        yield _NOT_RUN
    elif can_prove:
        deliver = partial(dialects.deliver, setup.name, installed)
        yield proof.prove_conflict(setup.title, setup.command, deliver)


def _came_with(checkout: Checkout | None, installed: Installed) -> bool:
    """A clone's settings can name any program, and the user may not have trusted them yet."""
    holder = checkout_around(str(installed.source))
    if not (checkout and holder and holder.common_dir == checkout.common_dir):
        return False
    try:
        return ignoring.is_tracked(holder, installed.source)
    except GitError:
        return True
