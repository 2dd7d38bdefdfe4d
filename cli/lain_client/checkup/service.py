"""Check the coordinator, its version and its index."""

from collections.abc import Iterator

from lain_client.checkup.findings import Finding
from lain_client.coordinator import Coordinator
from lain_client.progress import is_read, wait_for_index
from lain_hook import VERSION, Unavailable, starter
from lain_hook.target import local_token
from lain_server.common.errors import LainError
from lain_server.common.text import counted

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
    if lain.target.is_local and not local_token():
        fix = "Set LAIN_HOME as it was for the coordinator."
        yield Finding("coordinator", "degraded", "Its local token is not in this home.", fix)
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


def _versions(running: str) -> Finding:
    if running == VERSION:
        return Finding("versions", "ready", f"The command and the coordinator are both {VERSION}.")
    fix = "Run `lain start`." if starter.is_older(running) else "Upgrade this copy of lain."
    detail = f"The command is {VERSION} and the coordinator is {running}."
    return Finding("versions", "degraded", detail, fix)
