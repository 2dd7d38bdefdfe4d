"""Writes that are found only after the command."""

import re

PRICE = "src/price.py"


def script(path, text="RATE = 9"):
    return f"""python -c "print('{text}', file=open('{path}', 'w'))" """


def writers(coordinator, path):
    events = coordinator.call("get_audit_log", path_glob=path)
    events = events["result"] if isinstance(events, dict) else events
    return [event["name"] for event in events if event["event"] == "edited"]


def test_scenario_12_sed_and_tee_are_conflicts_and_a_script_is_noticed(alice, bob, project):
    alice.call("claim_files", files=[PRICE])
    alice.edit(PRICE, "RATE = 1", "RATE = 5")
    assert "alice" in bob.edit(PRICE, "TAX = 2", "TAX = 3").denial
    assert "alice" in bob.bash(f"sed -i s/2/3/ {PRICE}").denial
    assert "alice" in bob.bash(f"echo 'TAX = 3' | tee {PRICE}").denial
    assert bob.bash(f"cat {PRICE}; grep RATE {PRICE}").text == ""

    to_bob, to_alice = bob.bash(script(PRICE)), alice.bash("true")

    assert not to_bob.denial
    assert "alice" in to_bob.context and PRICE in to_bob.context
    assert "bob" in to_alice.context and PRICE in to_alice.context
    alice.bash(re.search(r"`(lain restore .*?)`", to_alice.context)[1])
    assert (project / PRICE).read_text() == "RATE = 5\nTAX = 2\n"


def test_a_holders_change_that_no_hook_saw_is_saved_too(alice, bob, project):
    alice.call("claim_files", files=[PRICE])
    project.write({PRICE: "RATE = 5\n"})
    assert "alice" in bob.bash(script(PRICE)).context
    alice.call("restore_file", path=PRICE, agent="alice")
    assert (project / PRICE).read_text() == "RATE = 5\n"


def test_a_script_that_deletes_a_peers_ignored_file_and_fails_is_noticed(alice, bob):
    alice.write("local.env", "KEY=1\n")
    said = bob.bash("""python -c "import os; os.remove('local.env'); exit(1)" """)
    assert "local.env" in said.context


def test_a_script_that_keeps_a_peers_change_is_not_remarked_on(alice, bob):
    alice.edit(PRICE, "RATE = 1", "RATE = 5")
    assert bob.bash(script(PRICE, r"RATE = 5\nTAX = 3")).text == ""
    assert alice.bash("true").text == ""


def test_what_a_script_wrote_is_its_agents_work(alice, bob, coordinator, project):
    project.write({"left.py": "LEFT = 'by a person'\n"})
    alice.bash(script("new.py") + "&& python -c 'import new' &&" + script(PRICE))
    denial = bob.bash("git stash -u").denial
    assert writers(coordinator, "*") == ["alice", "alice"]
    assert "new.py" in denial and PRICE in denial and "left.py" not in denial


def test_a_write_while_two_agents_run_scripts_has_an_unknown_writer(alice, bob, coordinator):
    alice.before("Bash", command="make")
    bob.bash(script(PRICE))
    alice.after()
    assert writers(coordinator, PRICE) == ["an unknown writer"]


def test_both_hear_when_an_unknown_writer_overwrites_work(alice, bob):
    alice.edit(PRICE, "RATE = 1", "RATE = 5")
    alice.before("Bash", command="make")
    assert "unknown writer" in bob.bash(script(PRICE)).context
    assert "lain restore" in alice.after().context


def test_a_reading_or_refused_command_casts_no_doubt(alice, bob, window, coordinator):
    alice.before("Bash", command="make")
    alice.end_batch()
    window("carol").before("Bash", command="sleep 60")
    bob.bash(script(PRICE))
    assert writers(coordinator, PRICE) == ["bob"]


def test_a_peers_edits_during_a_command_stay_the_peers(alice, bob, coordinator, project):
    bob.before("Bash", command="pytest")
    alice.edit("left.py", "1", "2")
    alice.begin_edit(PRICE, "RATE = 1", "RATE = 5")
    project.write({PRICE: "RATE = 5\nTAX = 2\n"})
    assert bob.after().text == ""
    alice.after()
    assert writers(coordinator, "*") == ["alice", "alice"]


def test_a_script_over_an_edit_that_is_under_way_is_the_scripts(alice, bob):
    alice.begin_edit(PRICE, "RATE = 1", "RATE = 5")
    assert "your command" in bob.bash(script(PRICE)).context


def test_what_a_merge_brings_is_nobodys_work(alice, bob, coordinator, project):
    project.worktree("side").commit({PRICE: "RATE = 3\n"})
    alice.bash("git merge --squash side && python -c pass")
    assert writers(coordinator, "*") == []
    assert bob.bash("git reset --hard").text == ""


def test_a_lone_agent_is_never_denied_or_told_anything(alice):
    for command in [
        script(PRICE),
        f"echo 'RATE = 2' > {PRICE}",
        "git stash && python -c pass; git stash pop",
        "mv left.py l.py && git add -A && git commit -m move",
        f"rm -rf src; git checkout -- .; echo x > {PRICE}",
        "git reset --hard && git clean -fdx",
    ]:
        assert alice.bash(command).text == "", command
