"""The entry that makes `lain mcp` one of a client's MCP servers."""

from lain_client.wiring import entries
from lain_client.wiring.plan import Document


def add_server(document: Document, table: str, command: list[str], **options: object) -> None:
    if entries.value_at(document, table, "lain") and not _has_ours(document, table):
        raise ValueError('it has another MCP server named "lain", which needs a new name')
    program, *arguments = command
    server = entries.table_at(document, table, "lain")
    server.update(command=program, args=[*arguments, "mcp"], **options)


def remove_server(document: Document, table: str) -> None:
    if _has_ours(document, table):
        entries.discard(document, table, "lain")


def _has_ours(document: Document, table: str) -> bool:
    arguments = entries.value_at(document, table, "lain", "args")
    return isinstance(arguments, list) and arguments[-1:] == ["mcp"]
