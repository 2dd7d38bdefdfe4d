"""The plugin file that setup writes for OpenCode: JSON, inside a few lines of JavaScript."""

import json

from lain_client.wiring import json_syntax
from lain_client.wiring.plan import Document

_BEFORE = "// Written by `lain setup --agent opencode`. `--remove` takes it out.\nconst wiring = "
# Once lain is uninstalled the import fails, and the plugin does nothing.
_AFTER = """;

export const Lain = (input) =>
  import(wiring.plugin).then((lain) => lain.connect(input, wiring), () => ({}));
"""


def parse(text: str) -> Document:
    _, is_ours, rest = text.replace("\r\n", "\n").partition(_BEFORE)
    if text.strip() and not is_ours:
        raise ValueError("line 1: `lain setup` did not write this file, which needs a new name")
    return json_syntax.parse(rest.partition(";\n")[0])


def render(document: Document, like: str) -> str:
    return _BEFORE + json.dumps(document, indent=2) + _AFTER if document else ""
