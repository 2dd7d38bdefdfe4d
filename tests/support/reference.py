"""The reference pages, as the code says that they should read."""

from collections import Counter
from inspect import getmodule
from pathlib import Path

import typer

from lain_client.app import create_app
from lain_server.api.tools.call import Arguments
from lain_server.api.tools.catalog import MODULES, TOOLS

DOCS = Path(__file__).resolve().parents[2] / "docs"
_SHARED_FROM = 3

COMMANDS_HEAD = """\
# Commands

Errors go to stderr, with exit 1. `scripts/reference` writes this page from the code.

Several commands share these options:
"""
TOOLS_HEAD = """\
# Tools

Call these over MCP, with `lain call TOOL JSON`, or with a [bare HTTP request](settings.md#routes).
A failure is `isError: true` with a sentence that names the cause. Unknown arguments are ignored.

Every tool also takes `workspace`, a path in the checkout. Without it, lain uses the checkout of an
absolute path argument, or else the caller's, or else the coordinator's first or only one. A caller
that has no hooks passes the `agent_id` and `session_token` from `register_agent`.

[Impact](impact.md) describes the evidence tools' results, and `full`. Required arguments are in
bold. `scripts/reference` writes this page from the code.
"""


def commands_page():
    commands = list(_commands("lain", typer.main.get_command(create_app())))
    uses = Counter(row for _, _, rows in commands for row in rows)
    shared = [
        row for row, count in uses.items() if count >= _SHARED_FROM and row[0].startswith("-")
    ]
    sections = [COMMANDS_HEAD, _list(shared)]
    for name, purpose, rows in commands:
        flags = ", ".join(f"`{row[0].split()[0]}`" for row in rows if row in shared)
        takes = f" Takes {flags}." if flags else ""
        own = _list(row for row in rows if row not in shared)
        sections += filter(None, [f"## `{name}`\n\n{purpose}{takes}\n", own])
    return "\n".join(sections)


def tools_page():
    tools = sorted(TOOLS.values(), key=lambda tool: MODULES.index(getmodule(tool.handler)))
    rows = [
        (f"`{tool.name}`", _arguments(tool.input_schema()), tool.description)
        for tool in tools
        if tool.listed
    ]
    unlisted = ", ".join(f"`{tool.name}`" for tool in tools if not tool.listed)
    foot = f"These serve the commands and the board, and are not listed over MCP: {unlisted}.\n"
    return "\n".join([TOOLS_HEAD, _table(("Tool", "Arguments", "Does"), rows), foot])


PAGES = {"commands.md": commands_page, "tools.md": tools_page}


def _commands(path, command):
    """Each command's name, its purpose, and the usage and meaning of its arguments."""
    for name, child in getattr(command, "commands", {}).items():
        if hasattr(child, "commands"):
            yield from _commands(f"{path} {name}", child)
            continue
        records = filter(
            None, (each.get_help_record(typer.Context(child)) for each in child.params)
        )
        rows = [(usage, " ".join(meaning.split())) for usage, meaning in records]
        yield f"{path} {name}", " ".join(child.help.split()), rows


def _list(rows):
    return "".join(f"- `{usage}`: {meaning}\n" for usage, meaning in rows)


def _arguments(schema):
    names = [name for name in schema["properties"] if name not in Arguments.__struct_fields__]
    return ", ".join(f"**`{n}`**" if n in schema.get("required", ()) else f"`{n}`" for n in names)


def _table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines
    )


if __name__ == "__main__":
    for name, page in PAGES.items():
        (DOCS / name).write_text(page())
