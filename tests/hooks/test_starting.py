"""A hook starts a coordinator when there is none, and replaces an older one."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from lain_hook import VERSION
from tests.support.impostor import Impostor, coordinator_of
from tests.support.machine import LAIN, edit_payload
from tests.support.window import HOOKS


@pytest.fixture
def recording_lain(machine, tmp_path):
    """Makes a copy of the hooks launch `then`, through a script that counts its launches."""

    def install(then):
        script, launches = tmp_path / "launch", tmp_path / "launches"
        script.write_text(f"#!/bin/sh\necho >> {launches}\n{then}\n")
        script.chmod(0o755)
        machine.home.mkdir()
        (machine.home / "launcher").write_bytes(os.fsencode(script))
        launches.touch()
        return shutil.copytree(HOOKS, tmp_path / "plugin"), lambda: len(launches.read_text())

    return install


def test_scenario_11_ten_hooks_at_once_start_one_coordinator_and_leave_nothing_else(
    machine, repo, recording_lain
):
    repo.commit({f"m{number}.py": f"def f{number}(): ...\n" for number in range(10)})
    copy, launches = recording_lain(f'exec {LAIN} "$@"')

    def edit(number):
        return machine.hook(
            "pre_edit.py", edit_payload(repo / f"m{number}.py", f"w{number}"), folder=copy
        )

    with ThreadPoolExecutor(10) as pool:
        assert not any("deny" in done.stdout for done in pool.map(edit, range(10)))
    assert machine.json("impact", "f3")["target"]["filepath"] == "m3.py"
    assert launches() == 1
    [coordinator] = machine.coordinators()
    assert coordinator.cwd() == "/"
    machine.lain("stop")
    assert machine.coordinators() == []


def test_a_coordinator_that_cannot_start_is_reported_with_its_last_words(
    machine, repo, recording_lain
):
    copy, launches = recording_lain("echo 'the disk is on fire' >&2; exit 1")
    done = machine.hook("pre_edit.py", edit_payload(repo / "a.py"), folder=copy)
    assert "the disk is on fire" in done.stdout
    assert launches() == 1


@pytest.mark.parametrize(
    ("event", "autostart"), [("SessionEnd", "1"), ("SessionStart", "0")], ids=["ending", "told not"]
)
def test_nothing_is_started_by_a_closing_window_or_against_the_setting(
    machine, recording_lain, event, autostart
):
    copy, launches = recording_lain("exit 1")
    machine.hook("session.py", {"hook_event_name": event}, folder=copy, LAIN_AUTOSTART=autostart)
    assert launches() == 0


def test_a_newer_hook_replaces_an_older_coordinator(machine, repo):
    with Impostor(machine.port, coordinator_of("0.0.9")):
        machine.hook("pre_edit.py", edit_payload(repo / "a.py"))
    assert len(machine.coordinators()) == 1
    assert machine.json("status")["version"] == VERSION


def test_an_older_hook_leaves_a_newer_coordinator_alone(machine, repo):
    with Impostor(machine.port, coordinator_of("0.10.0")) as newer:
        machine.hook("pre_edit.py", edit_payload(repo / "a.py"))
    assert len(newer.requests) == 1


def test_a_plugin_newer_than_the_installed_lain_restarts_it_only_once(
    machine, repo, recording_lain
):
    copy, launches = recording_lain("exit 0")
    for _ in range(2):
        with Impostor(machine.port, coordinator_of("0.0.9")):
            machine.hook("pre_edit.py", edit_payload(repo / "a.py"), folder=copy)
    assert launches() == 1
