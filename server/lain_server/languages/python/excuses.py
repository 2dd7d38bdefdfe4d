"""Lines on which a test expects an error."""

import re
from collections.abc import Sequence

from lain_server.languages.type_rules import Excuse

_EXPECTING = re.compile(r"\b(?:raises|assertRaises\w*)\(\s*(\([^)]*|[\w.]+)")
_ERRORS: dict[str, set[Excuse]] = {
    "TypeError": {"call", "type"},
    "ValidationError": {"call", "type"},
    "AttributeError": {"name"},
    "ImportError": {"name"},
    "ModuleNotFoundError": {"name"},
}
_NO_MISMATCH = re.compile(r"\s*(?:no-any|no-untyped|no-redef|import|unused|type-arg|redundant)")
"""mypy's codes for complaints other than a type that does not fit."""
_MAX_LINES = 200


def excused(lines: Sequence[str], number: int) -> set[Excuse]:
    """Looks at the line itself, and at each statement that it is indented under."""
    found: set[Excuse] = set()
    own = "".join(lines[number - 1 : number])
    ignored = re.search(r"#\s*(?:type|pyright|ty):\s*ignore(?:\[([^]]*)\])?", own)
    if ignored and not all(map(_NO_MISMATCH.match, (ignored[1] or "").split(","))):
        found.add("type")
    depth = len(own) + 1
    for index in reversed(range(len(lines))[max(number - _MAX_LINES, 0) : number]):
        code = lines[index].lstrip()
        indent = len(lines[index]) - len(code)
        if indent < depth and code and code[0] not in "#)":
            depth = indent
            expecting = "aises" in code and _EXPECTING.search(" ".join(lines[index : index + 3]))
            for name in re.findall(r"\w+", expecting[1]) if expecting else ():
                found |= _ERRORS.get(name, set())
    return found
