"""Tools that show what an edit would affect. Importing a module declares its tools."""

from lain_server.api.tools.evidence import (
    anchors,
    blast_radius,
    chains,
    coupling,
    dependents,
    files_context,
    overlap,
    similar,
    symbols,
)

MODULES = (
    blast_radius,
    dependents,
    files_context,
    similar,
    coupling,
    anchors,
    symbols,
    chains,
    overlap,
)
