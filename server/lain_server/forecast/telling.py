"""Who hears of a finding. Each hears once, and nothing of one that has gone."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

from lain_server.agents.presence import Presence
from lain_server.agents.profiles import profile_of
from lain_server.agents.roster import Agent, Agents
from lain_server.changes.revisions import Revisions
from lain_server.common.clock import Clock
from lain_server.common.limits import HISTORY_SECS
from lain_server.common.text import plain
from lain_server.forecast import wording
from lain_server.forecast.findings import Finding
from lain_server.forecast.forecaster import Forecast
from lain_server.forecast.lines import Line
from lain_server.forecast.pairs import Depth
from lain_server.forecast.wording import MINOR, Group, Peer
from lain_server.notices.merges import InterfaceNews, MergeAside, MergeNotice, StillStanding
from lain_server.notices.outbox import Outbox
from lain_server.notices.reply import fitted
from lain_server.store.database import Database
from lain_server.store.table import Table

_SAVE_EVERY_SECS = 3600
_AT_FINISH = "finish:"


class _WorkedOn(msgspec.Struct):
    repository: str
    """Its git folder."""
    branch: str
    agent_id: str
    at: float


class _Item(NamedTuple):
    own: str
    group: Group
    finding: Finding
    topics: list[str]


class Teller:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        agents: Agents,
        presence: Presence,
        revisions: Revisions,
        outbox: Outbox,
    ) -> None:
        self._clock, self._agents, self._presence = clock, agents, presence
        self._revisions, self._outbox = revisions, outbox
        self._worked_on = Table(
            database,
            "worked_on",
            _WorkedOn,
            lambda row: [row.repository, row.branch],
            repository=lambda row: row.repository,
        )
        self._standing: dict[tuple[str, str], dict[str, tuple[str, str]]] = {}
        """By repository and agent, the topics that stood when it was last told."""
        self._listed: dict[str, set[str]] = {}
        """By agent, the topics of a finish check that is on its way."""
        for kind in (MergeNotice, MergeAside):
            outbox.withdraw_when(kind, self._was_told)

    def recent_branches(self, repository: str) -> list[str]:
        rows, oldest = self._worked_on.where("repository", repository), self._clock() - HISTORY_SECS
        self._worked_on.delete(*(row for row in rows if row.at < oldest))
        return [row.branch for row in rows if row.at >= oldest]

    def agents_in(self, root: str) -> list[Agent]:
        return [it for it in self._agents.table if root and it.root == root and not it.ending]

    def is_waiting(self, agent_id: str) -> list[str]:
        """The keys of the findings that it has yet to be given."""
        waiting = self._outbox.waiting
        return waiting(agent_id, MergeNotice) + waiting(agent_id, MergeAside)

    def publish(self, repository: str, forecast: Forecast) -> None:
        for line in forecast.all_lines:
            for agent in self.agents_in(line.root)[:1]:
                known, now = self._worked_on.get(repository, line.name), self._clock()
                if not known or known.agent_id != agent.id or now - known.at > _SAVE_EVERY_SECS:
                    self._worked_on.put(_WorkedOn(repository, line.name, agent.id, now))
        items = self._items(forecast)
        roots = {line.root for line in forecast.all_lines}
        present = (it.id for it in self._agents.table if it.root in roots and not it.ending)
        earlier = (agent_id for known, agent_id in self._standing if known == repository)
        for agent_id in {*items, *present, *earlier}:
            self._tell(repository, forecast, agent_id, items.get(agent_id, []))

    def list_at_finish(self, repository: str, forecast: Forecast, agent: Agent) -> None:
        items = self._items(forecast).get(agent.id, [])
        if trunk := forecast.trunk:  # What is on the trunk has been merged already.
            items = [
                item
                for item in items
                if item.own != trunk.name
                or any(it.path in trunk.tree.changes for it in item.finding.sites_of(item.own))
            ]
        owed = [it for it in items if self._is_news(agent.id, it, _AT_FINISH)]
        if all(item.group in MINOR for item in owed):
            return
        lines, covers = [], []
        for (own, group, peer), some in self._grouped(repository, forecast, agent.id, items):
            findings = [item.finding for item in some]
            line = f"- {wording.fact(group, findings, own, peer)}"
            if any(self._is_news(agent.id, item) for item in some):
                line += f" {wording.action(group, findings, peer)}".rstrip()
            lines.append(line)
            covers.append([topic for item in some for topic in item.topics])
        head = "before you finish, this stands between your work and a merge that works:"
        tail = "Fix what is yours to fix, and name the rest in your summary. See `lain forecast`."
        words = fitted(head, lines, tail)
        topics = [_AT_FINISH + topic for some in covers for topic in some]
        topics += [
            it for line, some in zip(lines, covers, strict=True) if line in words for it in some
        ]
        self._outbox.send(agent.id, StillStanding("finish", words, topics))
        for key in self.is_waiting(agent.id):
            self._outbox.withdraw(agent.id, key)
        self._listed[agent.id] = set(topics)

    def on_read(
        self,
        repository: str,
        forecast: Forecast,
        agent: Agent,
        path: str,
        changes: Mapping[str, Sequence[str]],
    ) -> None:
        """`changes` are to the file's interface, by branch."""
        for name, all_changes in changes.items():
            topics = {f"interface:{name}:{path}:{change}": change for change in all_changes}
            news = {k: it for k, it in topics.items() if not self._outbox.was_told(agent.id, k)}
            if news:
                peer = self._peer(repository, forecast, agent.id, name, [path])
                words = wording.on_read(path, list(news.values()), peer)
                self._outbox.send(agent.id, InterfaceNews(f"{name}:{path}", words, list(news)))

    def _peer(
        self, repository: str, forecast: Forecast, reader: str, name: str, paths: Sequence[str]
    ) -> Peer:
        """The other line, as it is named to an agent. `paths` are its files that matter."""
        line, is_trunk = forecast.line_named(name), name == forecast.lines.trunk.name
        uncommitted = forecast.trunk.tree.changes if is_trunk and forecast.trunk else {}
        agents = [agent for path in paths for agent in self._involved(forecast, line, path)]
        if not agents and not is_trunk and (known := self._worked_on.get(repository, name)):
            agents += filter(None, [self._agents.get(known.agent_id)])
        who = f"branch {plain(name)}"
        if agents:
            profile = profile_of(self._agents, agents[0], self._presence.of(reader).origin)
            task = ', task "{}"'.format(profile.task.replace('"', "'")) if profile.task else ""
            who = f"{profile.name} ({who}{task})"
        return Peer(line, who, is_trunk, not any(path in uncommitted for path in paths))

    def _tell(
        self, repository: str, forecast: Forecast, agent_id: str, items: Sequence[_Item]
    ) -> None:
        standing = {topic: item.finding.branches for item in items for topic in item.topics}
        for topic, names in self._standing.pop((repository, agent_id), {}).items():
            if topic not in standing and _is_settled(forecast, names):
                self._outbox.forget(agent_id, topic, _AT_FINISH + topic)  # Its return is news.
            elif topic not in standing:
                standing[topic] = names
        agent = self._agents.get(agent_id)
        if standing and agent and not agent.ending:
            self._standing[repository, agent_id] = standing
        if not self._outbox.waiting(agent_id, StillStanding):
            self._listed.pop(agent_id, None)
        listed = self._listed.get(agent_id, set())
        news = [it for it in items if self._is_news(agent_id, it) and not listed >= set(it.topics)]
        notices = [
            (MergeAside if group in MINOR else MergeNotice)(
                f"{own}:{group}:{peer.line.name}",
                wording.message(group, [item.finding for item in some], own, peer),
                [topic for item in some for topic in item.topics],
            )
            for (own, group, peer), some in self._grouped(repository, forecast, agent_id, news)
        ]
        for key in self.is_waiting(agent_id):
            self._outbox.withdraw(agent_id, key)
        for notice in notices:
            self._outbox.send(agent_id, notice)

    def _items(self, forecast: Forecast) -> dict[str, list[_Item]]:
        items: dict[str, list[_Item]] = {}
        seen = Counter[str]()
        for finding in forecast.findings():
            for own in finding.branches:
                if not (group := wording.group_of(finding, own)):
                    continue
                sites, topics = finding.sites_of(own), []
                # Lines move, so a site is known by how many like it come before.
                for site in finding.sites[:1] if finding.kind == "break" else sites:
                    parts = own, finding.other(own), group, finding.subject, site.path
                    topic = ":".join(("merge", *parts))
                    seen[topic] += 1
                    topics.append(f"{topic}:{seen[topic]}")
                for agent in self._involved(forecast, forecast.line_named(own), sites[0].path):
                    if self._wants(forecast, agent, finding):
                        items.setdefault(agent.id, []).append(_Item(own, group, finding, topics))
        return items

    def _wants(self, forecast: Forecast, agent: Agent, finding: Finding) -> bool:
        """An agent with break alerts off neither gets nor causes one."""
        settings_of, cause = self._presence.settings_of, finding.sites[-1]
        parties = []
        if finding.kind == "break":
            parties = [
                agent,
                *self._involved(forecast, forecast.line_named(cause.branch), cause.path),
            ]
        return settings_of(agent.id, agent.root).forecast and all(
            settings_of(each.id, each.root).break_alerts for each in parties
        )

    def _involved(self, forecast: Forecast, line: Line, path: str) -> list[Agent]:
        """Those who changed the file. Failing that, whoever is on the branch, but for the trunk."""
        authors = {it.agent_id for it in self._revisions.of_path(line.root, path) if line.root}
        heirs = ((author, self._agents.heir_of(author)) for author in sorted(authors))
        found = {
            heir.id: heir
            for author, heir in heirs
            if heir and (heir.id != author or self._is_at_work_in(heir, line.root))
        }
        if found or line is forecast.lines.trunk:
            return list(found.values())
        here = self.agents_in(line.root)
        return [agent for agent in here if all(agent.parent_id != each.id for each in here)]

    def _is_at_work_in(self, agent: Agent, root: str) -> bool:
        """Its shell may be in another checkout than the files that it edits."""
        last = self._revisions.last_of(agent.id)
        return root in (agent.root, last and last.place.root)

    def _grouped(
        self, repository: str, forecast: Forecast, reader: str, items: Sequence[_Item]
    ) -> Iterator[tuple[tuple[str, Group, Peer], list[_Item]]]:
        groups: dict[tuple[str, Group, str], list[_Item]] = {}
        for item in sorted(items, key=lambda it: (it.group in MINOR, it.finding.kind)):
            groups.setdefault((item.own, item.group, item.finding.other(item.own)), []).append(item)
        for (own, group, other), some in groups.items():
            paths = [site.path for item in some for site in item.finding.sites_of(other)]
            yield (own, group, self._peer(repository, forecast, reader, other, paths)), some

    def _is_news(self, agent_id: str, item: _Item, occasion: str = "") -> bool:
        return not all(self._outbox.was_told(agent_id, occasion + it) for it in item.topics)

    def _was_told(self, agent_id: str, notice: MergeNotice) -> bool:
        """It was sent again while an earlier copy was on its way."""
        return all(self._outbox.was_told(agent_id, topic) for topic in notice.topics)


def _is_settled(forecast: Forecast, names: tuple[str, str]) -> bool:
    """Whether a finding of these two that is missing has gone, and is not just out of sight."""
    if not (pair := forecast.pairs.get(names)):
        return not forecast.failures
    is_whole = all(line.has_files or not line.root for line in map(forecast.line_named, names))
    return is_whole and pair.depth > Depth.MERGED and not pair.is_partial
