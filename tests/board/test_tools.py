import pytest

from tests.support.coordinator import ToolError, unwrap


def timeline(coordinator):
    return [(e["event"], e["times"]) for e in coordinator.call("get_board")["timeline"]]


def conflicts(coordinator):
    return [(e["name"], e["event"]) for e in coordinator.call("get_board")["conflicts"]]


def test_looking_is_nobodys_evidence_and_makes_no_agent(coordinator, window):
    alice = window("alice", LAIN_GATE="block")
    assert alice.begin_edit("shop/pricing.py").denial
    before = coordinator.call("get_audit_log")

    for headers in ({}, {"Lain-Token": coordinator.token}):
        unwrap(coordinator.raw("get_board", headers=headers))
        assert unwrap(coordinator.raw("draw_radius", {"path": "shop/pricing.py"}, headers=headers))

    assert coordinator.call("get_audit_log") == before
    assert alice.begin_edit("shop/pricing.py").denial


def test_each_file_of_a_radius_hangs_from_the_file_that_it_uses(coordinator):
    branches = coordinator.call("draw_radius", path="shop/pricing.py")["branches"]
    assert {each["path"]: each["via"] for each in branches} == {
        "shop/cart.py": "shop/pricing.py",
        "shop/invoice.py": "shop/pricing.py",
        "shop/refunds.py": "shop/pricing.py",
        "tests/test_pricing.py": "shop/pricing.py",
        "shop/api/basket.py": "shop/cart.py",
        "shop/api/checkout.py": "shop/cart.py",
        "shop/mail/receipt.py": "shop/invoice.py",
    }


def test_a_release_needs_the_token_and_its_holder_is_told(coordinator, repo, window):
    alice = window("alice")
    alice.call("claim_files", files=["shop/"])
    holder = alice.call("who_am_i")["agent_id"]
    claim = {"holder": holder, "root": str(repo.root), "path": "shop"}

    with pytest.raises(ToolError, match="without the local token"):
        unwrap(coordinator.raw("release_claim", claim, headers={}))
    assert coordinator.call("release_claim", **claim) == {"released": ["shop"]}

    assert "you no longer hold shop" in alice.edit("shop/cart.py", "return", "return 1 +").text


def test_the_timeline_shows_repeated_edits_as_one_line(coordinator, window):
    alice = window("alice", LAIN_GATE="off")
    for _ in range(3):
        alice.edit("shop/cart.py", "return", "return 1 +")
    assert timeline(coordinator) == [("edited", 3), ("joined", 1)]


@pytest.mark.parametrize("held", ["shop/cart.py", "shop/", "shop/*.py"])
def test_a_conflict_stands_until_the_holder_lets_go(coordinator, held):
    alice, bob = coordinator.register("alice"), coordinator.register("bob")
    alice("claim_files", files=[held])
    for _ in range(2):
        bob("claim_files", files=["shop/cart.py"])
    assert conflicts(coordinator) == [("bob", "conflict")]

    alice("release_files", all=True)
    assert conflicts(coordinator) == []


def test_an_override_replaces_its_conflict_and_fades_with_time(coordinator, window):
    alice, bob = window("alice"), window("bob")
    alice.call("claim_files", files=[{"path": "shop/cart.py", "ttl_seconds": 3600}])
    for _ in range(2):
        bob.edit("shop/cart.py", "return", "return 1 +")
    assert conflicts(coordinator) == [("bob", "overrode")]

    coordinator.advance(16 * 60)
    bob.read("shop/cart.py")
    assert conflicts(coordinator) == []


def test_a_checkout_that_is_not_attached_is_neither_shown_nor_attached(coordinator, repo):
    report = coordinator.call("get_board", prefer=str(repo.worktree("side").root))
    assert [report["workspace"]] == report["checkouts"] == [str(repo.root)]
