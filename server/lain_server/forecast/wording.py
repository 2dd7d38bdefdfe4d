"""How findings are put to an agent: whose work it meets, where, and one action."""

import os
import shlex
from collections.abc import Sequence
from typing import Literal, NamedTuple

from lain_server.common.text import listed, plain
from lain_server.forecast.findings import Finding, Site
from lain_server.forecast.lines import Line
from lain_server.notices.wording import few

Group = Literal["user", "changer", "twin", "text", "sequence", "check", "keep both"]
MINOR: tuple[Group, ...] = ("check", "keep both")
"""Not worth keeping an agent from ending its turn."""


class Peer(NamedTuple):
    line: Line
    who: str
    """Its agents with their branch and tasks, or else the branch."""
    is_trunk: bool
    is_committed: bool


def group_of(finding: Finding, branch: str) -> Group | None:
    """None for a doubt about someone else's line."""
    if finding.kind != "break":
        return "keep both" if finding.keeps_both else finding.kind
    is_user = finding.sites[0].branch == branch
    if not finding.is_sure:
        return "check" if is_user else None
    return "twin" if finding.is_twin else "user" if is_user else "changer"


def message(group: Group, findings: Sequence[Finding], own: str, peer: Peer) -> str:
    opening = "break alert. " if group in ("user", "changer", "twin", "check") else ""
    said = " ".join(filter(None, [fact(group, findings, own, peer), action(group, findings, peer)]))
    return opening + said


def fact(group: Group, findings: Sequence[Finding], own: str, peer: Peer) -> str:
    mine = _sites([site for each in findings for site in each.sites_of(own)])
    details = few(list(dict.fromkeys(each.detail for each in findings)), 3, 330)
    label = "Still used at" if all(each.is_gone for each in findings) else "No longer fits:"
    match group:
        case "user":
            return f"{peer.who} {details}. {label} {mine}, which git will merge without a conflict."
        case "changer":
            theirs = _sites([each.sites[0] for each in findings])
            return (
                f"You {details}. {label} {theirs}, in the work of {peer.who}, which git will "
                "merge without a conflict."
            )
        case "twin":
            return f"{peer.who} also {details}, so a merge with {mine} defines it twice."
        case "check":
            return f"{peer.who} {details}. Check {mine} before the two are merged."
        case "sequence":
            return f"{mine} clashes with a migration of {peer.who}: {details}."
        case "keep both":
            paths = dict.fromkeys(plain(it.path) for each in findings for it in each.sites_of(own))
            return f"{peer.who} also adds to {listed(list(paths), 3)}: on merging, keep both sides."
        case "text":
            return f"git will report a conflict with {peer.who} at {mine}: {details}."


def action(group: Group, findings: Sequence[Finding], peer: Peer) -> str:
    name = plain(peer.line.name)
    has_landed = peer.is_trunk and peer.is_committed
    if group in MINOR:
        return ""
    if has_landed:
        task = {"text": "settle it", "sequence": "renumber yours", "twin": "keep one"}
        return f"Merge or rebase onto {name}, and {task.get(group, 'update those lines')}."
    match group:
        case "user":
            return f"Update those lines once you have {name}'s change, or avoid what it changes."
        case "changer":
            return f"Keep the old form working, or say in your summary that {name} must follow."
        case "twin":
            return "Rename yours, or use theirs."
        case "sequence":
            return f"Renumber yours to follow {name}'s, unless yours is merged first."
    site = findings[0].sites_of(peer.line.name)[0]
    file = os.path.join(peer.line.root, site.path)
    if not peer.line.has_files:
        where = f"`git show {plain(shlex.quote(f'{peer.line.name}:{site.path}'), 300)}`"
    elif os.path.lexists(file):
        where = f"{plain(file, 300)}:{site.line}"
    else:
        return "Leave that file alone if you can."
    return f"Read theirs at {where}, and keep your change off those lines if you can."


def on_read(path: str, changes: Sequence[str], peer: Peer) -> str:
    name = plain(peer.line.name)
    advice = (
        f"Merge or rebase onto {name} before you add a use."
        if peer.is_trunk and peer.is_committed
        else "A new use of the old form will break when the two are merged."
    )
    return f"in {plain(path)}, {peer.who} {few(changes, 6, 600)}. {advice}"


def _sites(sites: Sequence[Site]) -> str:
    return few(list(dict.fromkeys(f"{plain(it.path, 240)}:{it.line}" for it in sites)), 8, 300)
