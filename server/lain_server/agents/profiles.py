"""What a person knows an agent by: its name, its task, its branch and its state."""

import itertools
import re
from collections.abc import Callable

import msgspec

from lain_server.agents.roster import Agent, Agents, State
from lain_server.common.limits import MAX_NAME_CHARS, MAX_TASK_CHARS
from lain_server.common.origin import Origin
from lain_server.common.text import plain
from lain_server.repo.branches import branch_at

# What the client submits by itself, and lain's own slash commands.
_NOT_TYPED = re.compile(r"<(task-notification|teammate-message|local-command-\w+)\b|/lain:")
_ASSENT = re.compile(
    r"(?i)(\b(y|yes|yep|yeah|no|ok|okay|sure|please|thanks|thank you|continue|proceed|resume|"
    r"go|ahead|on|do it|keep going|carry on|try again|retry|lgtm|sounds good|\d)\b|\W)+"
)


class Profile(msgspec.Struct, frozen=True):
    name: str
    task: str
    """Empty when there is none, or when its reader may not see prompts."""
    branch: str
    """Empty for a detached HEAD, and for an agent that has left."""
    state: State


def profile_of(
    agents: Agents,
    agent: Agent,
    reader: Origin | None = None,
    branch_of: Callable[[str], str] = branch_at,
) -> Profile:
    """Without a `reader` there is no task, so the result may be logged or sent to a team."""
    if agents.get(agent.id) is None:  # Its own machine worked these out.
        return Profile(agent.name, "", plain(agent.branch, MAX_NAME_CHARS), agent.state)
    task = agent.task if reader and reader.may_see_tasks else ""
    if agent.ending:
        return Profile(agent.name, task, "", "idle")
    is_waiting = any(waits(agent.id) for waits in agents.wait_checks)
    branch = plain(branch_of(agent.root), MAX_NAME_CHARS)
    return Profile(agent.name, task, branch, "waiting" if is_waiting else agent.state)


def who(agents: Agents, agent_id: str, reader: Origin | None = None) -> str:
    """Such as `search-fix (working on branch main, task "Fix the search box")`."""
    return f"{agents.name_of(agent_id)} ({about(agents, agent_id, reader)})"


def about(agents: Agents, agent_id: str, reader: Origin | None = None) -> str:
    """What `who` has in its brackets."""
    agent = agents.get(agent_id) or agents.elsewhere.get(agent_id)
    if agent is None:
        return "ended"
    profile = profile_of(agents, agent, reader)
    state = "ended" if agent.ending else profile.state
    branch = f" on branch {profile.branch}" if profile.branch else ""
    task = ', task "{}"'.format(profile.task.replace('"', "'")) if profile.task else ""
    return state + branch + task


def take_title(agents: Agents, agent: Agent, title: str) -> None:
    """Name a window or a teammate. A name that a live agent has already gains a number."""
    title = plain(" ".join(title.split()), MAX_NAME_CHARS)
    if not title or agent.handle.startswith("name:"):
        return
    repository = agent.repositories[-1] if agent.repositories else None
    taken = {other.name for other in agents.live(repository) if other is not agent}
    if title == agent.title and agent.name not in taken:
        return
    numbered = (f"{title}-{number}" for number in itertools.count(2))
    agent.title = title
    rename(agents, agent, next(it for it in itertools.chain([title], numbered) if it not in taken))


def rename(agents: Agents, agent: Agent, name: str) -> None:
    earlier, agent.name = agent.name, name
    agents.table.put(agent)
    prefix = f"{earlier[:60]}/"
    for child in agents.table.where("parent", agent.id):
        if child.handle.startswith("subagent:") and child.name.startswith(prefix):
            child.name = f"{name[:60]}/{child.name.removeprefix(prefix)}"
            agents.table.put(child)
    if name != earlier:
        agents.log("renamed", agent.id, detail=f"was {earlier}")


def take_task(agents: Agents, agent: Agent, prompt: str) -> None:
    """A bare "yes, go on" leaves the task as it was."""
    start = prompt.lstrip("\ufeff \t\r\n")[: 10 * MAX_TASK_CHARS]
    line = " ".join(next(iter(start.splitlines()), "").split())
    if line and not _NOT_TYPED.match(line) and not (agent.task and _ASSENT.fullmatch(line)):
        agent.task = plain(line, MAX_TASK_CHARS)
        agents.table.put(agent)


def forget_task(agents: Agents, agent: Agent) -> None:
    if agent.task:
        agent.task = ""
        agents.table.put(agent)


def set_state(agents: Agents, agent: Agent, state: State) -> None:
    if agent.state != state:
        agent.state = state
        agents.table.put(agent)
