"""Options that several commands take."""

import os
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Paths = Annotated[
    list[str] | None,
    typer.Option("--path", metavar="PATH", help="A file, folder or glob. Takes several."),
]
MorePaths = Annotated[list[str] | None, typer.Argument(metavar="PATH", hidden=True)]
AgentName = Annotated[str, typer.Option(help="Act as this agent. Default: LAIN_AGENT_NAME.")]
AgentKind = Annotated[str, typer.Option(help="What the agent is, such as claude-code or ci.")]
ParentSessionId = Annotated[str, typer.Option(help="The session of the agent's parent.")]
WhoseChange = Annotated[
    str, typer.Option("--agent", metavar="NAME", help="This agent's change, live or ended.")
]
WithChanges = Annotated[
    list[str] | None,
    typer.Option(
        "--with", metavar="NAME", help="Also this agent's change, or `person` for a person's."
    ),
]
ChangedPaths = Annotated[
    list[str] | None,
    typer.Argument(metavar="[PATH]...", help="Only in these files or folders.", show_default=False),
]
Url = Annotated[str, typer.Option(help="The coordinator. Default: LAIN_URL.")]


def act_as(agent_name: str, agent_kind: str, parent_session_id: str, url: str) -> None:
    """These flags are settings, and settings travel with each request as the environment."""
    given = {
        "LAIN_AGENT_NAME": agent_name,
        "LAIN_AGENT_KIND": agent_kind,
        "LAIN_PARENT_SESSION_ID": parent_session_id,
        "LAIN_URL": url,
    }
    os.environ.update({name: value for name, value in given.items() if value})
