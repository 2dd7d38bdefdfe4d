"""What the coordinator sees of other machines. Without a team database, nothing."""

from collections.abc import Sequence

from lain_server.agents.roster import Agent
from lain_server.claims.rules import Claim, Verdict
from lain_server.team.rows import judge_across


class Team:
    def __init__(self) -> None:
        self.agents: dict[str, Agent] = {}
        self.claims: list[Claim] = []
        self.is_shared = False

    def judge(self, wanted: Sequence[Claim]) -> Verdict:
        """By what was last heard, which is good enough for a hint but not for a grant."""
        return judge_across(wanted, self.claims) if self.claims else Verdict()

    async def confirm(self, wanted: Sequence[Claim], earlier: Sequence[Claim]) -> Verdict:
        """Have the database agree to claims just granted here, or else take them back."""
        return Verdict()

    async def catch_up(self, patience: float = 1) -> None:
        """Publish what changed here and read what changed elsewhere, if that is quick."""

    async def run(self) -> None:
        """Stay in step until cancelled."""

    def problems(self) -> list[str]:
        return []
