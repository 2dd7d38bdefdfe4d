import os
import resource
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from lain_server.common.clock import steady_clock
from lain_server.common.limits import MAX_BODY_BYTES
from tests.support.coordinator import Coordinator, ToolError, free_port
from tests.support.repo import Repo
from tests.support.window import Window

SHOP = {"price.py": "def total(): ...\n", "cart.py": "from price import total\n"}


def dependents(coordinator, **arguments):
    found = coordinator.call("get_dependents", filepath="price.py", **arguments)
    return [row["filepath"] for row in found["dependents"]]


def failed_start(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "lain_server", *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd="/",
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr
    return done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_on_a_full_disk_no_claim_is_falsely_acknowledged_and_hooks_still_protect(
    coordinator, window
):
    alice, limit = coordinator.register("alice"), resource.RLIMIT_FSIZE
    _, most = resource.prlimit(coordinator.process.pid, limit)
    resource.prlimit(coordinator.process.pid, limit, (0, most))
    with pytest.raises(ToolError, match="cannot save its state"):
        alice("claim_files", files=["a.txt"])
    assert alice("my_claims") == []
    bob = window("bob")
    assert "cannot save its state" in bob.write("b.txt", "1").notice
    assert bob.begin_edit("b.txt").notice == ""
    assert "held by bob" in window().begin_edit("b.txt").denial
    resource.prlimit(coordinator.process.pid, limit, (most, most))
    assert alice("claim_files", files=["a.txt"])["granted"]
    coordinator.restart()
    assert [row["path"] for row in coordinator.call("list_occupancy")] == ["a.txt", "b.txt"]


@pytest.mark.parametrize("damage", ["garbage", "a page"])
def test_a_damaged_state_file_is_set_aside_and_reported(coordinator, window, damage):
    coordinator.register("alice")("claim_files", files=["a.py"])
    coordinator.stop()
    state = coordinator.home / "state.sqlite3"
    with closing(sqlite3.connect(state)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    damaged = (state.read_bytes()[:4096] if damage == "a page" else b"") + b"\xff" * 8192
    state.write_bytes(damaged)
    coordinator.start()
    (aside,) = coordinator.home.glob("state.sqlite3.damaged-*[0-9]")
    assert aside.read_bytes() == damaged
    assert str(aside) in window().begin_edit("a.txt").notice
    assert coordinator.register("bob")("claim_files", files=["a.py"])["granted"]


def test_a_state_file_from_a_newer_release_is_refused_and_not_touched(tmp_path):
    state = tmp_path / "home/state.sqlite3"
    state.parent.mkdir()
    with closing(sqlite3.connect(state)) as connection:
        connection.execute("PRAGMA user_version = 99")
    stored = state.read_bytes()
    assert "newer lain" in failed_start("--port", free_port())
    assert state.read_bytes() == stored


def test_a_damaged_index_is_rebuilt(coordinator, repo):
    repo.commit(SHOP)
    assert dependents(coordinator) == ["cart.py"]
    coordinator.stop()
    stores = [file for file in (coordinator.home / "index").rglob("*") if file.is_file()]
    assert stores
    for file in stores:
        file.write_bytes(b"\xff" * 8192)
    coordinator.start()
    assert dependents(coordinator) == ["cart.py"]


def test_a_port_that_another_program_has_is_named():
    with socket.create_server(("127.0.0.1", 0)) as other:
        assert "taken by another program" in failed_start("--port", other.getsockname()[1])


def test_a_second_coordinator_cannot_share_a_home(coordinator):
    assert f"port {coordinator.port}" in failed_start("--port", free_port())


def test_binding_beyond_loopback_needs_keys():
    assert "LAIN_API_KEYS" in failed_start("--bind", "0.0.0.0", "--port", free_port())


def test_a_deleted_checkout_harms_no_other_and_can_come_back(coordinator, repo, tmp_path):
    repo.commit(SHOP)
    doomed = Repo.create(tmp_path / "doomed", SHOP)
    alice = Window(coordinator, doomed)
    alice.edit("price.py", "total()", "total(tax)")
    shutil.rmtree(doomed.root)
    with pytest.raises(ToolError, match="does not exist"):
        dependents(coordinator, workspace=str(doomed.root))
    assert coordinator.call("get_status")["agents"]
    assert dependents(coordinator) == ["cart.py"]
    Repo.create(doomed.root, {"price.py": "def total(): ...\n", "pay.py": "import price\n"})
    assert dependents(coordinator, workspace=str(doomed.root)) == ["pay.py"]


def test_setting_the_system_clock_does_not_move_leases(monkeypatch):
    clock, before = steady_clock(), time.time()
    monkeypatch.setattr(time, "time", lambda: before + 86_400)
    assert before - 1 < clock() < before + 3600


def test_without_git_claims_and_the_index_still_work(tmp_path, repo):
    repo.commit(SHOP)
    with Coordinator(tmp_path / "home", repo.root, PATH=str(tmp_path / "empty")) as coordinator:
        alice, bob = Window(coordinator, repo, "alice"), Window(coordinator, repo, "bob")
        assert dependents(coordinator) == ["cart.py"]
        assert "git" in " ".join(
            coordinator.call("get_coupling_radar", symbol="price.py")["caveats"]
        )
        alice.write("notes.txt", "mine\n")
        alice.hook("SessionEnd")
        assert "+mine" in bob.write("notes.txt", "theirs\n").denial
    assert "Traceback" not in coordinator.log


def test_a_repositorys_git_configuration_cannot_run_a_program(coordinator, window, repo, tmp_path):
    repo.commit(SHOP | {".gitattributes": "* filter=x diff=x\n"})
    alice, bob = window("alice"), window("bob")
    program, proof = tmp_path / "program", tmp_path / "ran"
    program.write_text(f"#!/bin/sh\ntouch {proof}\ncat\n")
    program.chmod(0o755)
    for key in [
        "core.fsmonitor",
        "core.pager",
        "diff.external",
        "diff.x.textconv",
        "diff.x.command",
        "filter.x.clean",
        "filter.x.smudge",
        "gpg.program",
    ]:
        repo.git("config", key, program)
    repo.git("config", "log.showSignature", "true")
    coordinator.restart()
    alice.edit("price.py", "total()", "total(tax)")
    os.utime(repo / "cart.py", (1, 1))
    assert bob.before("Bash", command="git reset --hard").denial
    bob.before("Bash", command="make")
    bob.after()
    bob.call("explain_dispatch", symbol="price.py")
    bob.call("check_overlap", base="HEAD~1")
    assert not proof.exists()
    repo.git("status")
    assert proof.exists()


def test_a_body_over_the_limit_is_refused_before_it_is_sent(coordinator):
    with socket.create_connection(("127.0.0.1", coordinator.port)) as connection:
        head = (
            f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: {MAX_BODY_BYTES + 1}\r\n\r\n"
        )
        connection.sendall(head.encode())
        with connection.makefile("rb") as stream:
            answer = stream.read()
    assert b" 413 " in answer and b"32 MiB" in answer


def test_a_large_write_is_well_within_the_limit(window):
    window("alice").begin_edit("big.txt")
    assert "held by alice" in window().write("big.txt", "x" * 8_000_000).denial
