"""Two branches that take the same place in a series of migrations, which git merges cleanly."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lain_server.common.text import plain
from lain_server.forecast.findings import Finding, Site, pair_of
from lain_server.forecast.merging import Meeting, Side
from lain_server.forecast.trees import NO_FILE

_FLYWAY = re.compile(r"V(\d+(?:[._]\d+)*)__.+")
_NUMBERED = re.compile(r"((?:19|20)\d\d[_-]\d\d[_-]\d\d(?:[_-]\d+)?|\d+)[_.-].+")
_SERIES = re.compile(r"(?i)migrat|evolutions|\.sql$|(^|/)(alembic|versions|adrs?|decisions)/")
_ALEMBIC = r"(?m)^{}\b[^=\n]*=\s*(\([^)]*\)|\[[^]]*\]|[^\n#]*)"
_DJANGO = re.compile(r"(?ms)^\s+dependencies\b[^=\n]*=\s*[\[(](.*?)(?:\]|^\s*\)\s*$|\)\s*\))")
_DEPENDENCY = re.compile(r"""\(\s*["'](\w+)["']\s*,\s*["'](\w+)["']""")
_QUOTED = re.compile(r"""["']([^"']+)["']""")


class _Place(NamedTuple):
    folder: str
    kind: Literal["number", "revision", "parent"]
    value: str


class _Taken(NamedTuple):
    site: Site
    spelling: str
    entry: str
    """The file or folder that is the migration."""


def sequence_findings(meeting: Meeting) -> list[Finding]:
    one, other = meeting.sides
    ours, theirs = _added(meeting, one, other), _added(meeting, other, one)
    folders = _folders(ours) & _folders(theirs)
    first, second = (
        dict(reversed([it for path in paths for it in _places(meeting, side, path, folders)]))
        for side, paths in ((one, ours), (other, theirs))
    )
    found: dict[tuple[str, str], Finding] = {}
    for place in sorted(first.keys() & second.keys(), key=lambda it: (it.kind == "parent", it)):
        mine, yours = first[place], second[place]
        if place.kind == "number" and not _is_series(meeting, place, mine, yours):
            continue
        what = f"follow {mine.spelling}" if place.kind == "parent" else ""
        what = what or f"take the {place.kind} {mine.spelling}"
        detail = plain(f"{mine.entry} and {yours.entry} both {what}", 300)
        sites, names = (mine.site, yours.site), pair_of(one.name, other.name)
        subject = f"{place.kind} {place.value}"
        found.setdefault(
            (mine.site.path, yours.site.path), Finding("sequence", names, sites, detail, subject)
        )
    return list(found.values())


def may_be_migration(path: str) -> bool:
    return bool(_SERIES.search(path) or _number(posixpath.basename(path)))


def _added(meeting: Meeting, side: Side, other: Side) -> list[str]:
    twice = [it.path for it in meeting.conflicts if it.stages.keys() == {2, 3}]
    return twice + [
        path
        for path in meeting.tree.differing(other.tree)
        if other.tree.blob(path) == NO_FILE != side.tree.blob(path)
    ]


def _folders(paths: list[str]) -> set[str]:
    """A migration is a file, or a folder of files."""
    parents = {posixpath.dirname(path) for path in paths}
    return parents | {posixpath.dirname(parent) for parent in parents}


def _places(
    meeting: Meeting, side: Side, path: str, folders: set[str]
) -> Iterator[tuple[_Place, _Taken]]:
    for folder, name in (posixpath.split(path), posixpath.split(posixpath.dirname(path))):
        if folder in folders and (number := _number(name)):
            parts = [str(int(part)) for part in re.findall(r"\d+", number)]
            value = re.sub(r"(\.0)+$", "", ".".join(parts))
            yield _Place(folder, "number", value), _Taken(Site(side.name, path, 1), number, name)
    folder, name = posixpath.split(path)
    if folder in folders and name.endswith(".py"):
        text = (meeting.merger.blobs.one(side.tree.blob(path)) or b"").decode(errors="replace")
        for place, at in (*_alembic(folder, text), *_django(meeting, folder, text)):
            site = Site(side.name, path, text.count("\n", 0, at) + 1)
            yield place, _Taken(site, place.value, name)


def _number(name: str) -> str:
    found = _FLYWAY.fullmatch(name) or _NUMBERED.fullmatch(name)
    return found[1] if found else ""


def _alembic(folder: str, text: str) -> Iterator[tuple[_Place, int]]:
    own, parents, labels = (
        re.search(_ALEMBIC.format(name), text)
        for name in ("revision", "down_revision", "branch_labels")
    )
    if own and parents:
        for name in _QUOTED.findall(own[1]):
            yield _Place(folder, "revision", name), own.start()
        if not (labels and _QUOTED.search(labels[1])):  # A label marks a branch made on purpose.
            for name in _QUOTED.findall(parents[1]) or ["base"]:
                yield _Place(folder, "parent", name), parents.start()


def _django(meeting: Meeting, folder: str, text: str) -> Iterator[tuple[_Place, int]]:
    """Only a parent in the same app makes two leaves. An app's label need not be its folder."""
    if "Migration" not in text or not (listed := _DJANGO.search(text)):
        return
    parents = list(_DEPENDENCY.finditer(text, *listed.span(1)))
    own = [it for it in parents if it[1] in folder.split("/")]
    if parents and not own:
        names = meeting.merger.store.names_in(meeting.tree.trunk, folder)
        own = [it for it in parents if f"{it[2]}.py" in names]
        own = sorted(own, key=lambda it: it[2])[-1:]
    yield from ((_Place(folder, "parent", it[2]), it.start()) for it in own)


def _is_series(meeting: Meeting, place: _Place, mine: _Taken, yours: _Taken) -> bool:
    """By its name, or because each number in its folder is used once. Posts and fixtures differ."""
    if mine.entry == yours.entry and mine.site.path != yours.site.path:
        return False  # Two files of one numbered folder.
    if _SERIES.search(mine.site.path) or _FLYWAY.fullmatch(mine.entry):
        return True
    names = meeting.merger.store.names_in(meeting.tree.trunk, place.folder)
    numbers = [_number(name) for name in names if name not in (mine.entry, yours.entry)]
    earlier = [int(number) for number in numbers if number.isdigit()]
    is_next = mine.spelling.isdigit() and int(mine.spelling) - 1 in earlier
    return is_next and len(set(earlier)) == len(earlier)
