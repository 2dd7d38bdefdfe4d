"""`lain smoke`."""

import subprocess

import pytest

from tests.support.machine import LAIN


def status_of_lonely(shell):
    return shell.json("call", "get_file_status", '{"path": "lonely.py"}')["status"]


def test_a_passing_broad_run_is_evidence_and_a_failed_one_is_not(shell, repo):
    repo.write({".lain.toml": 'smoke_cmd = "true"\nbroad_smoke_cmd = "test -e fixed"\n'})
    assert "not evidence" in shell.lain("smoke", "--broad", "lonely.py", exits=1).stderr
    assert status_of_lonely(shell) == "unanalyzed"
    repo.write({"fixed": ""})
    assert shell.json("smoke", "--broad", "../lonely.py", cwd=repo / "shop")["files"] == [
        "lonely.py"
    ]
    assert status_of_lonely(shell) == "analyzed"


def test_with_no_command_it_says_how_to_set_one(shell):
    assert "LAIN_SMOKE_CMD" in shell.lain("smoke", exits=1).stderr


@pytest.mark.timeout(60)
def test_the_time_limit_ends_everything_that_the_command_started(shell):
    # The run's output closes only when the background child that shares it has gone too.
    stubborn = "(trap '' TERM; sleep 600) & sleep 600"
    done = shell.lain("smoke", exits=1, LAIN_SMOKE_CMD=stubborn, LAIN_SMOKE_TIMEOUT_SECS="0.2")
    assert "timed out" in done.stderr


@pytest.mark.timeout(60)
def test_output_is_live_and_ending_lain_ends_the_command(shell, repo):
    env = shell.env | {"LAIN_SMOKE_CMD": "echo begun; sleep 600"}
    with subprocess.Popen([LAIN, "smoke"], cwd=repo.root, env=env, stdout=subprocess.PIPE) as run:
        assert run.stdout.readline() == b"begun\n"
        run.terminate()
        run.stdout.read()
        assert run.wait() != 0
