"""`lain call`."""

import json
import sys
from typing import Annotated

import typer

from lain_client import options
from lain_client.coordinator import Coordinator, Json, fields_of, text_of
from lain_client.output import print_json, print_text
from lain_client.progress import index_progress
from lain_server.common.errors import LainError

_EXAMPLE = """'{"symbol": "parse"}'"""


def call(
    tool: Annotated[str, typer.Argument(help="Such as get_blast_radius.")],
    arguments: Annotated[
        str, typer.Argument(metavar="JSON", help="The tool's arguments, or - for stdin.")
    ] = "{}",
    agent_name: options.AgentName = "",
    url: options.Url = "",
    as_json: options.AsJson = False,
) -> None:
    """Call any tool as the current agent."""
    options.act_as(agent_name, "", "", url)
    given = _parsed(sys.stdin.buffer.read() if arguments == "-" else arguments)
    lain = Coordinator()
    with index_progress(lain):
        result = lain.result(tool, given)
    text = text_of(result)
    if as_json:
        print_json(fields_of(result))
    elif len(result["content"]) == 1 and _is_json(text):
        print_json(json.loads(text))
    else:
        print_text(text)


def _parsed(arguments: str | bytes) -> Json:
    try:
        given = json.loads(arguments.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise LainError(
            f"The arguments are not JSON ({error}). Write them as {_EXAMPLE}."
        ) from None
    if not isinstance(given, dict):
        raise LainError(f"The arguments must be a JSON object, such as {_EXAMPLE}.")
    return given


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
