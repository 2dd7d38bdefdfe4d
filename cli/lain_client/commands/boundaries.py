"""`lain boundaries`."""

from typing import Annotated

import typer

from lain_client.coordinator import Coordinator, Json
from lain_client.options import AsJson
from lain_client.output import print_json, print_text, section, warn
from lain_client.progress import wait_for_index
from lain_server.common.text import counted

_INDEX_PATIENCE_SECONDS = 600


def boundaries(
    suggest: Annotated[
        bool, typer.Option("--suggest", help="Print rows to paste for the unlisted sites.")
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 if anything is found.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check docs/dynamic-boundaries.md against the code."""
    lain = Coordinator()
    wait_for_index(lain, _INDEX_PATIENCE_SECONDS)
    audit = lain.call("check_boundaries")
    if as_json:
        print_json(audit)
    elif not suggest:
        print("\n".join(_lines(audit)))
    elif audit["suggestion"]:
        print_text(audit["suggestion"])
    else:
        warn("Every dispatch site that was found is listed, so there is nothing to add.")
    if strict and (audit["dangling"] or audit["unlisted"]):
        raise typer.Exit(1)


def _lines(audit: Json) -> list[str]:
    dangling = [[f"line {row['line']}", row["path"], row["reason"]] for row in audit["dangling"]]
    unlisted = [
        [f"{row['filepath']}:{row['line']}", row["detector"], row["role"], row["key"] or "(blind)"]
        for row in audit["unlisted"]
    ]
    entries = counted(audit["entries"], "entry", "entries")
    if unlisted:
        closing = "`lain boundaries --suggest` prints rows to paste."
    else:
        closing = "No unlisted dispatch site was found."
    return [
        f"{audit['file']} {f'has {entries}' if audit['exists'] else 'does not exist'}.",
        *section("Entries that point at nothing", dangling),
        *section("Dispatch sites that are not listed", unlisted),
        *section("Caveats", [[caveat] for caveat in audit["caveats"]]),
        "",
        closing,
    ]
