"""Files that cannot be compared by line, and saved versions that cannot be read."""

import zlib

import pytest

from lain_server.common.limits import DAY, MAX_LINES_PER_FILE
from lain_server.operations import upkeep
from tests.support.coordinator import ToolError

WHOLE = {
    "binary": b"\x89PNG\0\1\2\n",
    "undecodable": "caf\xe9 = 1\n".encode("latin-1"),
    "utf-16": "NAME = 1\n".encode("utf-16"),
    "too many lines": b"1\n" * (MAX_LINES_PER_FILE + 1),
}
NOTES, BOBS = "one\ntwo\n", "one\ntwo\nby bob\n"


@pytest.fixture(autouse=True)
def _files(repo, monkeypatch):
    monkeypatch.setenv("LAIN_GATE", "off")
    repo.commit({"notes.md": NOTES})


@pytest.fixture(params=WHOLE)
def bobs_bytes(request, window, repo):
    """`data.bin` as bob's script left it."""
    repo.commit({"data.bin": WHOLE[request.param]})
    (bob := window("bob")).before("Bash", command="python generate.py")
    repo.write({"data.bin": (changed := WHOLE[request.param] + b"\n\n")})
    bob.after(stdout="")
    return changed


def test_a_file_that_is_not_text_is_owned_whole(window, bobs_bytes):
    alice = window("alice")
    denial = alice.bash("cp notes.md data.bin").denial
    assert "by bob" in denial and "not compared by line" in denial
    assert "bob: data.bin" in alice.bash("git reset --hard").denial


def test_its_loss_is_told_and_its_bytes_come_back(window, repo, bobs_bytes):
    repo.git("checkout", "data.bin")
    bob = window("bob")
    assert "overwrote your change to data.bin" in bob.end_batch().context
    bob.call("restore_lost", path="data.bin")
    assert (repo / "data.bin").read_bytes() == bobs_bytes


def test_a_file_over_the_limit_is_owned_whole_and_never_restored_by_guess(window, repo):
    repo.commit({"dump.sql": "small\n"})
    alice, bob = window("alice"), window("bob")
    bob.before("Bash", command="python dump.py")
    repo.write({"dump.sql": (huge := b"INSERT 1;\n" * 1_700_000)})
    bob.after(stdout="")
    assert "by bob" in alice.write("dump.sql", "other\n").denial
    with pytest.raises(ToolError, match="cannot be saved first"):
        alice.call("restore_file", path="dump.sql")
    assert (repo / "dump.sql").read_bytes() == huge
    repo.write({"dump.sql": "small\n"})
    told = bob.end_batch().context
    assert "overwrote your change" in told and "lain restore" not in told
    for tool in ("restore_lost", "restore_file"):
        with pytest.raises(ToolError, match="never saved"):
            bob.call(tool, path="dump.sql", agent="bob")
    assert (repo / "dump.sql").read_text() == "small\n"


@pytest.fixture(params=["deleted", "cut short", "another's bytes"])
def damage(request, coordinator):
    """Spoil the saved version with this content, while no coordinator has it in memory."""

    def spoil(content):
        coordinator.stop()
        saved = (coordinator.home / "versions/1").iterdir()
        (file,) = (it for it in saved if zlib.decompress(it.read_bytes()) == content)
        if request.param == "deleted":
            file.unlink()
        else:
            is_cut = request.param == "cut short"
            file.write_bytes(file.read_bytes()[:-3] if is_cut else zlib.compress(b"other\n"))
        coordinator.start()

    return spoil


def test_a_spoilt_version_is_refused_and_the_file_left_alone(window, repo, damage):
    alice, bob = window("alice"), window("bob")
    bob.write("notes.md", BOBS)
    alice.edit("notes.md", "one", "first")
    damage(BOBS.encode())
    with pytest.raises(ToolError, match=r"is damaged|no saved version by bob"):
        bob.call("restore_file", path="notes.md", agent="bob")
    assert (repo / "notes.md").read_text() == BOBS.replace("one", "first")


def test_the_file_itself_makes_good_its_spoilt_last_version(window, repo, damage):
    alice, bob = window("alice"), window("bob")
    bob.write("notes.md", BOBS)
    damage(BOBS.encode())
    assert "+by bob" in alice.write("notes.md", NOTES).denial
    alice.write("notes.md", NOTES)
    window("carol").call("restore_file", path="notes.md", agent="bob")
    assert (repo / "notes.md").read_text() == BOBS


def test_a_restore_never_relies_on_a_spoilt_copy_of_what_it_replaces(
    window, repo, coordinator, damage
):
    bob = window("bob")
    bob.write("notes.md", BOBS)
    damage(BOBS.encode())
    replaced = bob.call("restore_file", path="notes.md")["replaced"]
    coordinator.restart()
    bob.call("restore_file", path="notes.md", version=replaced)
    assert (repo / "notes.md").read_text() == BOBS


def test_authorship_that_is_past_saving_is_reported(window, repo, damage):
    bob = window("bob")
    bob.write("notes.md", BOBS)
    damage(BOBS.encode())
    repo.write({"notes.md": "typed by hand\n"})
    said = bob.end_batch()
    assert "damaged or missing" in said.context and "by bob" in said.notice


def test_lost_bytes_whose_version_is_spoilt_are_not_guessed_at(window, repo, damage):
    repo.commit({"logo.png": b"\0old"})
    (bob := window("bob")).bash(r"printf '\0new' > logo.png")
    repo.git("checkout", "logo.png")
    assert "overwrote" in bob.end_batch().context
    damage(b"\0new")
    with pytest.raises(ToolError, match="damaged or missing"):
        bob.call("restore_lost", path="logo.png")
    assert (repo / "logo.png").read_bytes() == b"\0old"


def test_upkeep_keeps_every_version_that_can_be_asked_for(window, repo, coordinator):
    alice, bob = window("alice"), window("bob")
    bob.write("notes.md", BOBS)
    alice.edit("notes.md", "one", "first")
    repo.commit()
    coordinator.advance(6 * DAY)
    coordinator.run(upkeep.sweep)
    coordinator.run(upkeep.trim)
    coordinator.restart()
    versions = coordinator.call("list_versions", path="notes.md")["versions"]
    for row, content in zip(versions[:2], (NOTES, BOBS), strict=True):
        bob.call("restore_file", path="notes.md", version=row["version"])
        assert (repo / "notes.md").read_text() == content


@pytest.mark.parametrize("committed", [False, True])
def test_after_a_week_upkeep_keeps_only_uncommitted_work(window, repo, coordinator, committed):
    window("bob").write("notes.md", BOBS)
    repo.commit() if committed else None
    coordinator.run(upkeep.sweep)
    coordinator.advance(8 * DAY)
    coordinator.run(upkeep.trim)
    coordinator.restart()
    assert len(list((coordinator.home / "versions/1").iterdir())) == (not committed)
    assert ("by bob" in window("alice").write("notes.md", NOTES).denial) != committed
