"""The conflicts that git reports, at the lines where each branch has them."""

import re

from lain_server.common.text import listed, plain
from lain_server.forecast.findings import Finding, Site, pair_of
from lain_server.forecast.markers import SIDES, Marked, Which
from lain_server.forecast.merging import Meeting
from lain_server.forecast.trees import NO_FILE
from lain_server.repo.trials import Conflict

_ID = r"[0-9a-f]{40,64}"


def text_findings(meeting: Meeting) -> list[Finding]:
    found = (_finding(meeting, conflict) for conflict in meeting.conflicts)
    return [finding for finding in found if finding]


def text_caveats(meeting: Meeting) -> list[str]:
    one, other = meeting.sides
    both = set(meeting.tree.differing(one.tree)).intersection(meeting.tree.differing(other.tree))
    by_program: dict[str, list[str]] = {}
    paths = sorted(both.union(conflict.path for conflict in meeting.conflicts))
    for path, program in meeting.merger.store.programs_for(paths):
        by_program.setdefault(program, []).append(plain(path))
    return [
        f"The {plain(program)} was not run, so a real merge of {listed(paths, 3)} may differ."
        for program, paths in by_program.items()
    ]


def _finding(meeting: Meeting, conflict: Conflict) -> Finding | None:
    one, other = (side.name for side in meeting.sides)
    marked, stages = meeting.marked.get(conflict.path), conflict.stages
    if marked and marked.clashes:
        sites = [site for which in SIDES for site in _sites(meeting, which, conflict.path, marked)]
        keeps_both = 1 in stages and all(clash.keeps_both for clash in marked.clashes)
        detail = "both add lines here" if keeps_both else "both change these lines"
        detail = detail if 1 in stages else "both add this file"
        return Finding("text", pair_of(one, other), tuple(sites), detail, keeps_both=keeps_both)
    if marked and not conflict.reason and len({each.mode for each in stages.values()}) == 1:
        return None
    path = re.sub(rf"~{_ID}$", "", conflict.path)  # Git moves a file out of a folder's way.
    sites = [Site(side.name, meeting.path_in(side.own, path), 1) for side in meeting.sides]
    return Finding("text", pair_of(one, other), tuple(sites), _detail(meeting, conflict, path))


def _sites(meeting: Meeting, which: Which, path: str, marked: Marked) -> list[Site]:
    side = meeting.sides[which]
    own_path, lines = meeting.locate(side.own, path, marked.resolved(which, adds_both=False))
    sites = []
    for clash, span in marked.spans(which, adds_both=False):
        # Git's block may begin with lines that only the other side has changed.
        pairs = zip(clash.sides[which].split(b"\n")[:-1], clash.base.split(b"\n"), strict=False)
        unchanged = next((at for at, (own, base) in enumerate(pairs) if own != base), None)
        skipped = min(clash.base.count(b"\n"), max(len(span) - 1, 0))
        start = span.start + (skipped if unchanged is None else unchanged)
        sites.append(Site(side.name, own_path, lines.nearest(start)))
    return sites


def _detail(meeting: Meeting, conflict: Conflict, path: str) -> str:
    one, other = meeting.sides
    kind = re.match(r"CONFLICT \((.*?)\)", conflict.reason)
    if not kind:
        return "both change this file, which git cannot merge by lines"
    if kind[1] == "modify/delete":
        deleter, changer = (one, other) if one.tree.blob(path) == NO_FILE else (other, one)
        return f"{plain(deleter.name)} deletes this file, and {plain(changer.name)} changes it"
    words = conflict.reason[kind.end() :].lstrip(": ")
    known = next((side for side in meeting.sides if side.commit in words), one)
    names = {known.commit: known.name}
    unknown = other.name if known is one else one.name  # It stood in a commit of lain's making.
    words = re.sub(_ID, lambda found: names.get(found[0], unknown), words)
    return plain(f"{kind[1]}: {words}".rstrip("."), 400)
