import pytest

from lain_server.gate.policy import Decision, Situation, decide

EMPTY = {"age": 1, "radius_known": True}
CHECKED = EMPTY | {"checks_made": True}
FOUND = CHECKED | {"checks_found": True, "can_smoke": True}


@pytest.mark.parametrize(
    ("facts", "status", "satisfied"),
    [
        ({}, "unanalyzed", False),
        ({"age": 1, "conclusive": True}, "analyzed", True),
        ({"age": 3601, "conclusive": True}, "unanalyzed", False),
        ({"age": 61, "ttl": 60, "conclusive": True, "outdated": True}, "unanalyzed", False),
        ({"age": 1, "conclusive": True, "outdated": True}, "stale", False),
        ({"age": 1, "checks_made": True}, "unanalyzed", False),
        (EMPTY, "insufficient_evidence", False),
        (EMPTY | {"is_test": True}, "insufficient_evidence", False),
        (CHECKED, "needs_smoke", True),
        (FOUND, "needs_broad_smoke", False),
        (FOUND | {"is_test": True}, "needs_broad_smoke", True),
        (FOUND | {"can_smoke": False}, "needs_broad_smoke", True),
        (FOUND | {"conclusive": True}, "analyzed", True),
        ({"is_new": True}, "unanalyzed", False),
        ({"is_new": True, "searched_similar": True}, "analyzed", True),
        ({"searched_similar": True}, "unanalyzed", False),
    ],
)
def test_the_policy_decides_from_the_situation_alone(facts, status, satisfied):
    assert decide(Situation(**facts)) == Decision(status, satisfied)
