"""The reference pages, as the code says that they should read."""

from inspect import getmodule
from pathlib import Path

import typer

from lain_client.app import create_app
from lain_server.api.tools.call import Arguments
from lain_server.api.tools.catalog import MODULES, TOOLS

DOCS = Path(__file__).resolve().parents[2] / "docs"

COMMANDS_HEAD = """\
# Commands

Errors go to stderr, with exit 1. `scripts/reference` writes this page from the code.
"""
TOOLS_HEAD = """\
# Tools

Call these over MCP, with `lain call TOOL JSON`, or with a [bare HTTP request](settings.md#routes).
A failure is `isError: true` with a sentence that names the cause. Unknown arguments are ignored.

Every tool also takes `workspace`, a path in the checkout. Without it, the checkout comes from an
absolute path argument, then the caller, then the coordinator's starting or only checkout. A caller
that has no hooks passes the `agent_id` and `session_token` from `register_agent`.

[Impact](impact.md) describes the evidence tools' results, and `full`. Required arguments are in
bold. `scripts/reference` writes this page from the code.
"""


def commands_page():
    return "\n".join([COMMANDS_HEAD, *_sections("lain", typer.main.get_command(create_app()))])


def tools_page():
    sections = [TOOLS_HEAD]
    for title, listed in [
        ("For models", True),
        ("For commands and the board, not listed over MCP", False),
    ]:
        rows = [
            (f"`{tool.name}`", _arguments(tool.input_schema()), tool.description)
            for tool in sorted(
                TOOLS.values(), key=lambda tool: MODULES.index(getmodule(tool.handler))
            )
            if tool.listed == listed
        ]
        sections += [f"## {title}\n", _table(("Tool", "Arguments", "Does"), rows)]
    return "\n".join(sections)


PAGES = {"commands.md": commands_page, "tools.md": tools_page}


def _sections(path, command):
    for name, child in getattr(command, "commands", {}).items():
        if hasattr(child, "commands"):
            yield from _sections(f"{path} {name}", child)
            continue
        yield f"## `{path} {name}`\n\n{' '.join(child.help.split())}\n"
        records = filter(
            None, (each.get_help_record(typer.Context(child)) for each in child.params)
        )
        if rows := [(f"`{usage}`", " ".join(meaning.split())) for usage, meaning in records]:
            yield _table(("Argument", "Meaning"), rows)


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
