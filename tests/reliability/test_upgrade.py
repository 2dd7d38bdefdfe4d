"""Work is done under the real 0.1.0, which is then killed. This release takes over its home."""

import sys

import pytest

from tests.support.in_process import InProcess
from tests.support.machine import Machine
from tests.support.window import Window

RULES = "READ = 1\n\n\ndef can_read(user):\n    return True\n\n\nWRITE = 2\n"
ALICES = RULES.replace("READ = 1", "READ = 10")
BOTH = ALICES.replace("WRITE = 2", "WRITE = 20")


class Upgrade:
    """Its windows stay open while the coordinator is changed under them."""

    def __init__(self, old, repo):
        self.coordinator, self._repo, self._windows = old, repo, []

    def window(self, name, **environment):
        self._windows.append(Window(self.coordinator, self._repo, name, **environment))
        return self._windows[-1]

    def now(self):
        self.coordinator.__exit__()
        self.coordinator = InProcess(self.coordinator.home, self._repo.root).start()
        for window in self._windows:
            window.coordinator = self.coordinator
        assert self.coordinator.call("get_health")["problems"] == []
        return self.coordinator


@pytest.fixture
def upgrade(release, tmp_path, repo, monkeypatch):
    monkeypatch.setenv("LAIN_GATE", "off")
    repo.commit({"rules.py": RULES, "use.py": "from rules import can_read\n\ncan_read(1)\n"})
    upgrade = Upgrade(release.coordinator(tmp_path / "home", repo.root).start(), repo)
    try:
        assert upgrade.coordinator.call("get_health")["version"] == "0.1.0"
        yield upgrade
    finally:
        upgrade.coordinator.__exit__()
    assert "Traceback" not in upgrade.coordinator.log, upgrade.coordinator.log


@pytest.fixture
def editors(upgrade):
    """Each has changed one line of rules.py. Only bob has seen the other's."""
    alice, bob = upgrade.window("alice"), upgrade.window("bob")
    alice.read("rules.py")
    alice.edit("rules.py", "READ = 1", "READ = 10")
    bob.read("rules.py")
    bob.edit("rules.py", "WRITE = 2", "WRITE = 20")
    return alice, bob


def test_claims_hold_and_tokens_still_work(upgrade):
    alice, bob = upgrade.window("alice"), upgrade.window("bob", LAIN_HOLD="turn")
    alice.call("claim_files", files=["billing/**", {"path": "uv.lock", "ttl_seconds": 600}])
    bob.edit("rules.py", "READ = 1", "READ = 10")
    script = upgrade.coordinator.register("script")
    script("claim_files", files=["use.py"])
    coordinator, carol = upgrade.now(), upgrade.window("carol")
    holders = {"billing/a.py": "alice", "uv.lock": "alice", "rules.py": "bob", "use.py": "script"}
    for path, name in holders.items():
        assert f"held by {name}" in carol.begin_edit(path).denial
    bob.stop()
    coordinator.call("release_files", all=True, **script.identity)
    assert [row["path"] for row in coordinator.call("list_occupancy")] == ["billing/**", "uv.lock"]


@pytest.mark.parametrize("restarts", [False, True])
def test_earlier_edits_stay_protected_and_attributed(upgrade, editors, restarts):
    alice, bob = editors
    coordinator = upgrade.now()
    coordinator.restart() if restarts else None
    denial = alice.write("rules.py", ALICES + "MORE = 3\n").denial
    assert "by bob" in denial and "+WRITE = 20" in denial and "READ" not in denial
    denial = upgrade.window("carol").bash("git reset --hard").denial
    assert "alice: rules.py" in denial and "bob: rules.py" in denial
    assert not bob.write("rules.py", BOTH.replace("READ = 10", "READ = 11")).denial


def test_an_earlier_edit_that_was_committed_is_nobodys_work(upgrade, editors, repo):
    repo.commit()
    upgrade.now()
    assert upgrade.window("carol").bash("git reset --hard").text == ""
    assert "+WRITE = 20" in editors[0].write("rules.py", ALICES).denial


def test_a_loss_between_the_releases_is_told_and_can_be_brought_back(upgrade, editors, repo):
    upgrade.coordinator.stop()
    repo.write({"rules.py": ALICES})
    upgrade.now()
    assert "overwrote your change to rules.py" in editors[1].end_batch().context
    editors[1].bash("lain restore rules.py --agent bob --lost")
    assert (repo / "rules.py").read_text() == BOTH


def test_saved_versions_restore(upgrade, editors, repo):
    listed = upgrade.coordinator.call("list_versions", path="rules.py")["versions"]
    assert [each["name"] for each in listed] == ["", "alice", "bob"]
    coordinator = upgrade.now()
    coordinator.run(lambda lain: lain.journal.trim())
    assert coordinator.call("list_versions", path="rules.py")["versions"] == listed
    for row, content in zip(listed, (RULES, ALICES, BOTH), strict=True):
        editors[0].call("restore_file", path="rules.py", version=row["version"])
        assert (repo / "rules.py").read_text() == content


def test_new_deleted_binary_and_executable_files_carry_over(upgrade, repo):
    repo.commit({"logo.png": b"\x89PNG\0old", "run.sh": "echo 1\n", "old.txt": "old\n"})
    (repo / "run.sh").chmod(0o755)
    repo.commit()
    bob = upgrade.window("bob")
    bob.write("notes/new.md", "by bob\n")
    bob.edit("run.sh", "1", "2")
    bob.bash(r"rm old.txt; printf '\211PNG\0new' > logo.png")
    upgrade.now()
    alice = upgrade.window("alice")
    for path in ("notes/new.md", "logo.png", "run.sh"):
        assert "by bob" in alice.write(path, "x\n").denial
    assert "bob: logo.png, old.txt, run.sh" in alice.bash("git reset --hard").denial
    assert "bob: notes/new.md" in alice.bash("git clean -fd").denial
    bob.bash("lain restore logo.png; lain restore old.txt; lain restore run.sh")
    assert repo.git("status", "--porcelain") == "?? notes/\n"


def test_a_break_made_under_the_release_still_holds_up_the_turn(upgrade):
    alice = upgrade.window("alice", LAIN_GATE="advise")
    alice.call("get_blast_radius", symbol="rules.py")
    assert "use.py:3" in alice.edit("rules.py", "(user)", "(user, item)").context
    upgrade.now()
    assert "Still broken: use.py:3" in alice.stop().context


def test_a_trace_opens(upgrade, release, repo, tmp_path):
    repo.commit({"hidden.py": "def run(): ...\n", "main.py": "__import__('hid' + 'den').run()\n"})
    with Machine(tmp_path, repo.root) as machine:
        command = "trace", "--", sys.executable, "-B", "main.py"
        machine.use(upgrade.coordinator).lain(*command, **release.env)
    callers = upgrade.now().call("explain_dispatch", symbol="run")["runtime_callers"]
    assert [(row["filepath"], row["line"]) for row in callers] == [("main.py", 1)]


def test_the_release_refuses_an_upgraded_home_and_leaves_it_whole(upgrade, editors, release):
    coordinator = upgrade.now()
    editors[0].end_batch()
    coordinator.stop()
    before = (state := coordinator.home / "state.sqlite3").read_bytes()
    old = release.coordinator(coordinator.home)
    with pytest.raises(AssertionError, match="written by a newer lain"), old.http:
        old.start()
    assert state.read_bytes() == before
    coordinator.start()
    assert "by bob" in editors[0].write("rules.py", ALICES).denial
