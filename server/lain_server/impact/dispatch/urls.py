"""Match a URL, which may have holes, against a route in any framework's notation."""

import re
from functools import lru_cache

from lain_server.impact.dispatch.keys import HOLE, Match

_ORIGIN = re.compile(r"(?:https?|wss?|\0):?//([^/]*)")
_GROUP = r"\((?:[^()]|\([^()]*\))*\)\??"
_PARAMETER = re.compile(
    rf"{_GROUP}|<[^<>]*>|\{{[^{{}}]*\}}|(?:^|(?<=[/.-])):\w+(?:{_GROUP})?[?*+]?|\*+\w*|\0"
)
_TAKES_THE_REST = re.compile(r"<path:|:path\}|\*|\.\.\.|\.\+|\0")
_TAKES_DIGITS = re.compile(r"<int:|:int\b|\\d[+*]|\[0-9\][+*]")


def url_path(text: str, *, relative: bool) -> str | None:
    """The path alone. It starts with a hole if what comes before it is unknown."""
    text = re.split(r"[?#]", text)[0]
    if origin := _ORIGIN.match(text):
        path = text[origin.end() :]
        return path or (None if "." in origin[1] else "/")
    if text.startswith(HOLE):
        rest = text.lstrip(HOLE + "/")
        return f"{HOLE}/{rest}" if rest else None
    return text if text.startswith("/") else "/" + text if relative and text else None


def joined_path(*parts: str) -> str:
    pieces = [
        part.strip("/").removeprefix("^").removesuffix("$").removesuffix("/?") for part in parts
    ]
    return "/" + "/".join(filter(None, (piece.strip("/") for piece in pieces)))


def match_route(url: str, route: str) -> Match | None:
    has_unknown_start, words = url.startswith(HOLE), fixed_words(route)
    if words[-1].lower() not in url.lower() if words else has_unknown_start:
        return None
    url = re.sub(r"//+", "/", url.removeprefix(HOLE)).rstrip("/")
    # A hole stuck to the last word is usually a query string.
    for candidate in dict.fromkeys([url, re.sub(r"(?<=\w)\0+$", "", url)]):
        if candidate == route.rstrip("/"):
            return "exact"
        segments = _segments(route)
        starts = range(len(segments) if has_unknown_start else 1)
        for start in starts:
            is_plain = not start or re.match(r"/[\w\\]", segments[start])
            if is_plain and re.fullmatch("".join(segments[start:]), candidate, re.IGNORECASE):
                return "pattern"
    return None


@lru_cache(maxsize=4096)
def fixed_words(route: str) -> list[str]:
    """Of two routes that match, the one with more of these is meant."""
    return re.findall(r"\w+", _PARAMETER.sub(" ", route))


@lru_cache(maxsize=4096)
def _segments(route: str) -> list[str]:
    """A regular expression for each segment, with its leading slash."""
    parameters = iter(_PARAMETER.findall(route))
    segments: list[str] = []
    for segment in filter(None, _PARAMETER.sub(HOLE, route).split("/")):
        first, *rest = segment.replace("\\", "").split(HOLE)
        found = [next(parameters) for _ in rest]
        if segment == HOLE and (
            _TAKES_THE_REST.search(found[0]) and not _TAKES_DIGITS.search(found[0])
        ):
            is_first = not any(".*" in each for each in segments)
            segments.append("(?:/.*)?" if is_first else "(?:/[^/]+)?")
        elif segment == HOLE and found[0].rstrip("}").endswith("?"):
            segments.append("(?:/[^/]+)?")
        elif segment == HOLE and _TAKES_DIGITS.search(found[0]):
            segments.append("/[0-9\0]+")
        else:
            # Only the ends are compared, since a run of wildcards can take exponential time.
            segments.append(
                "/" + re.escape(first) + ("[^/]+" + re.escape(rest[-1]) if rest else "")
            )
    return segments
