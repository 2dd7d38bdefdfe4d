"""The stores that an overview reads."""

from dataclasses import dataclass

from lain_server.agents.events import EventLog
from lain_server.agents.presence import Presence
from lain_server.agents.roster import Agents
from lain_server.breaks.alerts import Alerts
from lain_server.breaks.assessments import Assessments
from lain_server.breaks.records import Breaks
from lain_server.breaks.standing import StandingBreaks
from lain_server.changes.journal import Journal
from lain_server.claims.store import Claims
from lain_server.claims.waiting import WaitQueue
from lain_server.conflicts.overwrites import Overwrites
from lain_server.gate.state import Gate
from lain_server.overview.timeline import Timeline
from lain_server.team.solo import Team


@dataclass(frozen=True, slots=True)
class Sources:
    agents: Agents
    presence: Presence
    claims: Claims
    team: Team
    events: EventLog
    journal: Journal
    gate: Gate
    breaks: Breaks
    standing_breaks: StandingBreaks
    alerts: Alerts
    assessments: Assessments
    overwrites: Overwrites
    waits: WaitQueue
    timeline: Timeline
