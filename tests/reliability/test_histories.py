import pytest

from tests.support.coordinator import Coordinator
from tests.support.history import Contest, violations

GRANTS_EVERYTHING = """
from lain_server.claims.store import Claims, Verdict
Claims.judge = lambda self, wanted: Verdict()
"""
FORGETS_CLAIMS = """
from lain_server.store.database import Database
save = Database.change
Database.change = lambda self, kind, *rest: kind == "claim" or save(self, kind, *rest)
"""


def contest_with_restarts(coordinator, restarts):
    with Contest([coordinator, coordinator]) as contest:
        for _ in range(restarts):
            contest.until_grants(15)
            coordinator.restart()
        contest.until_grants(15)
    return contest.history


def test_no_double_grant_and_no_lost_claim_while_the_coordinator_is_killed(coordinator):
    history = contest_with_restarts(coordinator, 6)
    assert {step.outcome for step in history if step.action == "claim"} >= {True, False}
    assert any(step.outcome is None for step in history)
    assert violations(history) == []


@pytest.mark.parametrize(
    ("sabotage", "restarts", "expected"),
    [(GRANTS_EVERYTHING, 0, "double grant"), (FORGETS_CLAIMS, 6, "lost claim")],
    ids=["lock", "store"],
)
def test_the_checker_catches_a_coordinator_that_is_broken_on_purpose(
    tmp_path, repo, sabotage, restarts, expected
):
    with Coordinator(tmp_path / "home", repo.root, prelude=sabotage) as broken:
        found = violations(contest_with_restarts(broken, restarts))
    assert any(each.startswith(expected) for each in found)
