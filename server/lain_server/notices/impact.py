"""Notices about what a change does to the code that uses it."""

from collections.abc import Sequence
from itertools import groupby
from typing import Self

import msgspec

from lain_server.common.limits import MAX_MESSAGE_CHARS
from lain_server.common.text import counted, listed, plain
from lain_server.notices.notice import Notice
from lain_server.notices.reply import fitted
from lain_server.notices.wording import few

_ROOM = MAX_MESSAGE_CHARS - 100
_ALL_OF_THEM = "get_breaks lists them all."


class Finding(msgspec.Struct, frozen=True):
    """What one changed definition does to its users. Sites are `path:line`, already inert."""

    path: str
    symbol: str
    what: str
    broken: Sequence[str] = ()
    label: str = "No longer fits:"
    doubtful: Sequence[str] = ()
    detail: str = ""

    def sentence(self, sites: int) -> str:
        parts = [f"- {self.what}."]
        if self.broken:
            parts.append(f"{self.label} {few(self.broken, sites)}.")
        if self.doubtful:
            parts.append(f"Check {few(self.doubtful, min(sites, 4))}.")
        return " ".join(filter(None, [*parts, self.detail]))


class EditReport(Notice, frozen=True):
    paths: Sequence[str]
    findings: Sequence[Finding]
    remarks: Sequence[str]
    """Whose work it reaches, caveats, and in a full report the tests."""

    @property
    def key(self) -> str:
        return "report"

    def after(self, earlier: Self) -> Self:
        findings = {(it.path, it.symbol): it for it in (*earlier.findings, *self.findings)}
        return msgspec.structs.replace(
            self,
            paths=list(dict.fromkeys([*earlier.paths, *self.paths])),
            findings=list(findings.values()),
            remarks=list(dict.fromkeys([*earlier.remarks, *self.remarks])),
        )

    def text(self) -> str:
        """In as much detail as fits, but with every broken line before any detail."""
        remarks = fitted("", list(self.remarks), room=450)
        for sites in (12, 6):
            lines = self._by_file(sites)
            if len("\n".join([*lines, remarks])) + len(_ALL_OF_THEM) < _ROOM:
                is_cut = any(" more." in it.sentence(sites) for it in self.findings if it.broken)
                return "\n".join(filter(None, [*lines, _ALL_OF_THEM * is_cut, remarks]))
        return self._summary(remarks)

    def _by_file(self, sites: int) -> list[str]:
        lines = []
        for path, findings in groupby(self.findings, lambda finding: finding.path):
            lines += [f"lain: your edit to {plain(path)}", *(it.sentence(sites) for it in findings)]
        return lines or [f"lain: your edit to {plain(listed(self.paths, 3))}"]

    def _summary(self, remarks: str) -> str:
        broken = list(dict.fromkeys(site for it in self.findings for site in it.broken))
        doubtful = list(dict.fromkeys(site for it in self.findings for site in it.doubtful))
        files = plain(listed(self.paths, 12), 240)
        what = counted(len(self.findings), "definition")
        what = self.findings[0].what if len(self.findings) == 1 else f"changed {what}"
        head = f"lain: your edit to {files}\n- {what}."
        room = max(_ROOM - len(head) - len(remarks) - 120, 120)
        lines = [head]
        if broken:
            lines.append(
                f"No longer fits: {few(broken, len(broken), room * 3 // 4 if doubtful else room)}."
            )
        if doubtful:
            lines.append(f"Check {few(doubtful, len(doubtful), room // 4 if broken else room)}.")
        return "\n".join(filter(None, [" ".join([*lines, _ALL_OF_THEM]), remarks]))


class BreakAlert(Notice, frozen=True):
    cause: str
    """The break's topic."""
    what: str
    sites: Sequence[str]
    files: Sequence[str]
    """The file of each site."""
    is_sure: bool
    elsewhere: str = ""
    """The checkout of the change, when it is not the reader's."""

    @property
    def key(self) -> str:
        return f"alert:{self.cause}"

    @property
    def topics(self) -> Sequence[str]:
        """Lines move, so a use is known by how many came before it in its file."""
        return [f"{self.key}:{it}:{self.files[:at].count(it)}" for at, it in enumerate(self.files)]

    def text(self) -> str:
        if self.elsewhere:
            action = (
                "It will break when the two are merged."
                if self.is_sure
                else "Check it before you merge."
            )
        else:
            action = "Update it." if self.is_sure else "Check that it still works."
        where = f" (in {plain(self.elsewhere, 120)})" if self.elsewhere else ""
        sites = few(self.sites, 8)
        return f"lain: break alert. {self.what}{where}. Your work uses it at {sites}. {action}"


class Unfinished(Notice, frozen=True):
    """What the finish check found."""

    lines: Sequence[str]
    covers: Sequence[str]

    @property
    def key(self) -> str:
        return "finish"

    @property
    def topics(self) -> Sequence[str]:
        return self.covers

    def text(self) -> str:
        return fitted("lain: before you finish:", [f"- {line}" for line in self.lines])
