"""Check the coordinator, its version, its index and its git."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from lain_client.checkup.findings import Finding
from lain_client.coordinator import Coordinator
from lain_client.progress import is_read, wait_for_index
from lain_hook import VERSION, Unavailable, starter
from lain_server.common.errors import LainError
from lain_server.common.origin import ANOTHER_HOME
from lain_server.common.text import counted
from lain_server.repo.checkout import Checkout
from lain_server.repo.fitness import LEAST_GIT, LEAST_GIT_FOR_MERGES, GitFitness, git_fitness

_INDEX_PATIENCE_SECONDS = 20


def check_service(*, in_checkout: bool) -> Iterator[Finding]:
    try:
        lain = Coordinator()
        health = wait_for_index(lain, _INDEX_PATIENCE_SECONDS)
    except (Unavailable, LainError) as error:
        detail, _, fix = str(error).partition(". ")
        yield Finding(
            "coordinator", "unusable", detail.rstrip(".") + ".", fix or "Run `lain start`."
        )
        return
    yield Finding("coordinator", "ready", f"Running at {lain.target.url} (pid {health['pid']}).")
    if lain.is_another_homes:
        detail, _, fix = ANOTHER_HOME.partition(". ")
        yield Finding("coordinator", "degraded", f"{detail}.", fix)
    for problem in health["problems"]:
        yield Finding("coordinator", "degraded", problem, "Then run `lain stop` to start afresh.")
    yield _versions(health["version"])
    if in_checkout:
        index = health["index"]
        files = counted(index["files"], "file")
        if is_read(index):
            yield Finding("index", "ready", f"{files} indexed.")
        else:
            detail = f"Still indexing: {index['done']} of {files}."
            yield Finding("index", "degraded", detail, "Wait. Claims already work.")


def check_git(checkout: Checkout | None, *, is_served: bool) -> Iterator[Finding]:
    """The coordinator's git is what counts, and its PATH and settings may not be this shell's."""
    root, fitness = checkout.root if checkout else None, None
    if is_served:
        with suppress(Unavailable, LainError):
            fitness = msgspec.convert(Coordinator().call("get_git_fitness"), GitFitness)
    fitness = fitness or git_fitness(root)
    version, restart = f"git {_dotted(fitness.version)}", "then run `lain stop`."
    upgrade = f"Install git {_dotted(LEAST_GIT_FOR_MERGES)} or later, {restart}"
    if not fitness.version:
        yield Finding("git", "degraded", fitness.failure or "git gives no version.", upgrade)
    elif fitness.version < LEAST_GIT:
        detail = f"{version} is too old: lain needs {_dotted(LEAST_GIT)}."
        yield Finding("git", "unusable", detail, upgrade)
    elif fitness.failure:
        fix = f"Make `git status` work here, {restart}"
        if re.search("dubious ownership|unsafe repository", fitness.failure):
            allow = f"git config --global --add safe.directory {shlex.quote(str(root))}"
            fix = f"If you trust the checkout's owner, run `{allow}`, {restart}"
        yield Finding("git", "unusable", fitness.failure, fix)
    elif fitness.version < LEAST_GIT_FOR_MERGES:
        detail = f"{version} is too old for the merge forecast and `lain run --merge`."
        yield Finding("git", "degraded", detail, upgrade)
    else:
        yield Finding("git", "ready", f"{version}.")


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def _versions(running: str) -> Finding:
    if running == VERSION:
        return Finding("versions", "ready", f"The command and the coordinator are both {VERSION}.")
    fix = "Run `lain start`." if starter.is_older(running) else "Upgrade this copy of lain."
    detail = f"The command is {VERSION} and the coordinator is {running}."
    return Finding("versions", "degraded", detail, fix)
