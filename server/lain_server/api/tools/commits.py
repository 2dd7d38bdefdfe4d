"""The tool behind git's pre-commit hook."""

from lain_server.api.tools.call import Arguments, Call
from lain_server.api.tools.registry import tool
from lain_server.operations.commits import peers_files


class Staged(Arguments):
    paths: list[str]
    blobs: dict[str, str] = {}
    """By path, for those whose staged version is known."""


@tool(listed=False)
async def check_commit(call: Call, given: Staged) -> dict[str, object]:
    """Which of these staged paths a live peer holds, or has lines in."""
    root, checkouts = call.checkout(*given.paths).root, call.lain.checkouts
    staged = {
        checkouts.locate(it, call.origin, root): given.blobs.get(it, "") for it in given.paths
    }
    caller = call.caller()
    return {
        "conflicts": await peers_files(call.lain, caller, root, staged)
        if caller.settings.pre_commit
        else []
    }
