"""Tools that report on the coordinator as a whole."""

import os
from collections.abc import Mapping

from lain_server import __version__
from lain_server.api.tools.agents import repository_in_view
from lain_server.api.tools.call import Arguments, Call
from lain_server.api.tools.registry import Answer, tool
from lain_server.common.tasks import off_loop
from lain_server.common.text import counted
from lain_server.overview.view import View, view_of
from lain_server.repo.fitness import git_fitness


@tool(read_only=True)
async def get_health(call: Call, _: Arguments) -> Answer:
    """Whether the index is ready, and anything that is wrong with the coordinator."""
    checkouts, checkout = call.lain.checkouts, call.find_checkout()
    in_view = [checkout] if checkout else checkouts.attached()
    progress = [checkouts.attach(each).progress() for each in in_view]
    is_read = all(each.state == "ready" for each in progress)
    is_linking = is_read and any(each.linked is not None for each in progress)
    state = "ready" if is_read and not is_linking else "indexing"
    files, done = sum(each.files for each in progress), sum(each.done for each in progress)
    problems, linking = call.lain.problems(), {}
    summary = (
        f"is ready, with {counted(files, 'file')}"
        if state == "ready"
        else f"has read {done} of {files} files"
    )
    if is_linking:
        linking["linked"] = sum(e.files if e.linked is None else e.linked for e in progress)
        summary += (
            f" and linked {linking['linked']}. Until that is done, answers are whole but slow"
        )
    return Answer(
        " ".join([f"The index {summary}.", *problems]),
        {
            "version": __version__,
            "pid": os.getpid(),
            "workspace": str(checkout.root) if checkout else None,
            "index": {"state": state, "files": files, "done": done, **linking},
            "store": "postgresql" if call.lain.team.is_shared else "sqlite",
            "problems": problems,
        },
    )


@tool(listed=False)
async def get_git_fitness(call: Call, _: Arguments) -> Answer:
    """The version of the coordinator's git, and why it fails in this checkout, if it does."""
    checkout = call.find_checkout()
    fitness = await off_loop(git_fitness, checkout.root if checkout else None)
    return Answer(fitness.failure or "git works.", fitness)


@tool(listed=False)
async def get_status(call: Call, given: Arguments) -> dict[str, object]:
    """Live and ended agents, their claims, changes and file statuses, and what is not settled."""
    return await status_of(call, await view_for(call), wait=True)


async def view_for(call: Call, attached: Mapping[str, str] | None = None) -> View:
    repository = await repository_in_view(call)
    root = str(call.checkout().root) if repository else ""
    call.commit(required=False)  # The log is read from the state file.
    return await view_of(call.lain.overview, root, repository, attached)


async def status_of(call: Call, view: View, *, wait: bool) -> dict[str, object]:
    lain = call.lain
    forecast = lain.forecasts.latest(call.checkout()) if view.root else None
    report = await lain.reports.report(view, forecast, call.origin, wait=wait)
    health = (await get_health(call, call.arguments)).fields
    assert isinstance(health, dict)
    return health | report | {"problems": [*lain.problems(), *call.origin_settings().problems]}
