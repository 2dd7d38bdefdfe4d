"""What becomes of a value that is looked up. The text of the lines around it tells."""

import re

from lain_server.impact.dispatch.forms import Call, label
from lain_server.impact.dispatch.names import scope_at
from lain_server.index.graph import Graph

_BINDING = re.compile(
    r"^\s*(?:\w+ )?\(?([\w$, \[\]]+?)(?:: [^=]+)? ?:?= ?"
    r"|\bfor ?\(?(.+?) (?:in|of|:=?) |\bas ([\w$ =>]+)\)"
    r"|\|([\w, ]+)\||\(\(?([\w$, \[\]]+?)\)? ?[=-]>"
)
_LINES_BELOW = 40


def is_run(graph: Graph, lookup: Call) -> bool:
    """Whether it is called, at once or from the variable that it is put in."""
    return lookup.invoked or _follows(graph, lookup, r"NAME(?:\?\.|!|\.call|\.invoke|\.apply)?\(")


def is_passed_on(graph: Graph, lookup: Call) -> bool:
    return _follows(graph, lookup, r"(?:\(|, )NAME[,)]")


def is_put_to_work(graph: Graph, lookup: Call) -> bool:
    """For a class or an object: whether it is called, has a method called, or is returned."""
    line, table = graph.line(lookup.path, lookup.line), re.escape(label(lookup.receiver))
    found = rf"{table}(?:\[[^]]*\]|\.\w+\([^()]*\))"
    method = r"[?!]?(?:\.|->|::)(?:new\b|\w+\()"
    return (
        is_run(graph, lookup)
        or bool(re.search(rf"{found}{method}|\b(?:return|new) [\w.$>-]*{found}", line))
        or _follows(graph, lookup, rf"NAME{method}|\breturn NAME\b(?![.\[])")
    )


def _follows(graph: Graph, lookup: Call, shape: str) -> bool:
    """Whether a variable that the lookup's line binds is then written in this shape."""
    scope = scope_at(graph, lookup.path, lookup.line)
    bound = " ".join(map(" ".join, _BINDING.findall(graph.line(lookup.path, lookup.line)[:300])))
    names = set(re.findall(r"[\w$]+", bound)) - {"const", "let", "var", "_"}
    if not (scope and names):
        return False
    pattern = re.compile(shape.replace("NAME", rf"(?<![\w.])(?:{'|'.join(map(re.escape, names))})"))
    last = min(scope.definition.end_line, lookup.line + _LINES_BELOW)
    return any(pattern.search(graph.line(lookup.path, n)) for n in range(lookup.line, last + 1))
