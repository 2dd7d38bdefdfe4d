"""Write dispatch sites as rows of the template's four tables."""

from collections.abc import Iterable

from lain_server.common.text import plain
from lain_server.impact.dispatch.inventory import DispatchSite
from lain_server.impact.rows import FILE_LEVEL
from lain_server.languages.dispatching.patterns import Detector

_BUSES = "## Message buses\n\n| Topic | Producers | Consumers |"
_CONTAINERS = "## DI containers\n\n| Token | Resolved in | Implementations |"
_ROUTERS = "## Schema-driven routers\n\n| Route | Called from | Handlers |"
_REFLECTION = "## Reflection\n\n| Key | Looked up in | Reaches |"
_TABLES: dict[Detector, str] = {
    "message_bus": _BUSES,
    "signal": _BUSES,
    "task_queue": _BUSES,
    "container": _CONTAINERS,
    "route": _ROUTERS,
}


def suggested_tables(sites: Iterable[DispatchSite]) -> str:
    rows: dict[str, dict[tuple[str, str], list[DispatchSite]]] = {
        table: {} for table in (_BUSES, _CONTAINERS, _ROUTERS, _REFLECTION)
    }
    for site in sites:
        row = (site.key, "" if site.key else site.filepath)
        rows[_TABLES.get(site.detector, _REFLECTION)].setdefault(row, []).append(site)
    return "\n\n".join(
        "\n".join([table, "| --- | --- | --- |", *(_row(keyed[row]) for row in sorted(keyed))])
        for table, keyed in rows.items()
        if keyed
    )


def _row(sites: list[DispatchSite]) -> str:
    key = _code(sites[0].key) if sites[0].key else "known only at run time"
    senders, handlers = (
        ", ".join(dict.fromkeys(_place(site) for site in sites if site.role == role))
        for role in ("sender", "handler")
    )
    return f"| {key} | {senders} | {handlers} |"


def _place(site: DispatchSite) -> str:
    is_named = site.role == "handler" and site.symbol != FILE_LEVEL
    return _code(f"{site.filepath}::{site.symbol}" if is_named else site.filepath)


def _code(text: str) -> str:
    return "`" + plain(text, 400).replace("`", "'").replace("|", "\\|") + "`"
