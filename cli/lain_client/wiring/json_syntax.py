"""JSON settings files, written back in their own layout."""

import json
import re
from typing import Any

from lain_client.wiring.plan import Document


def parse(text: str) -> Document:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        # Writing the file back would drop one of the two.
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise ValueError(f"{_lines_of(key, text)}the key {key!r} is given twice")
            seen.add(key)
        return dict(pairs)

    try:
        document = json.loads(text if text.strip() else "{}", object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno}, column {error.colno}: {error.msg}") from None
    if not isinstance(document, dict):
        raise ValueError("line 1: the file must hold one JSON object")
    return document


def render(document: Document, like: str) -> str:
    indented = re.search(r"^[ \t]+(?=\S)", like, re.MULTILINE)
    text = json.dumps(document, indent=indented[0] if indented else 2, ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n") if "\r\n" in like else text


def _lines_of(key: str, text: str) -> str:
    spelled = re.escape(json.dumps(key, ensure_ascii=False)) + r"\s*:"
    lines = {text.count("\n", 0, match.start()) + 1: 0 for match in re.finditer(spelled, text)}
    return f"line {' or '.join(map(str, lines))}: " if lines else ""
