"""Commands that name the files they write."""

import pytest

PRICE = "src/price.py"
SED = f"sed -i.bak s/1/9/ {PRICE}"
REWRITE = f"echo 'RATE = 9' > {PRICE}"


def hold(window, path=PRICE):
    assert window.call("claim_files", files=[path])["granted"]


def test_every_way_to_change_a_held_file_is_a_conflict_of_its_own(alice, bob, project):
    hold(alice)
    for command in [
        SED,
        REWRITE,
        "cd src && echo x >> price.py",
        f"(cd src; cat ../left.py | tee price.py) && wc -l {PRICE}",
        f"mv {PRICE} cost.py",
        f"cp left.py {PRICE}",
        "rm src/*.py",
        "rm -rf src",
        f"rm -rf {project.root}",
        "find . -name '*.py' -delete",
        "ruff format .",
    ]:
        said = bob.before("Bash", command=command)
        assert f"{PRICE} is held by alice" in said.denial, command
        assert [each["name"] for each in said.conflict["conflicts"]] == ["alice"]
        bob.end_batch()
    assert bob.edit(PRICE, "1", "9").denial


def test_commands_that_leave_the_held_file_alone_pass_in_silence(alice, bob):
    alice.edit(PRICE, "RATE = 1", "RATE = 5")
    hold(alice)
    for command in [
        f"cat {PRICE} | grep RATE",
        f"cp {PRICE} copy.txt",
        "find . -name '*.pyc' -delete",
        f"echo 'rm {PRICE}' > notes.txt",
        f"ln -s {PRICE} link.txt",
        "rm link.txt",
        "git status && git diff",
    ]:
        said = bob.bash(command)
        assert (said.text, said.conflict) == ("", None), command


def test_repeating_the_same_command_goes_through_and_tells_the_holder(alice, bob, project):
    hold(alice)
    assert bob.bash(SED).denial
    assert not bob.bash(SED).denial
    assert "RATE = 9" in (project / PRICE).read_text()
    assert "bob" in alice.bash("true").context


@pytest.mark.parametrize(("mode", "denied"), [("block", True), ("advise", False)])
def test_the_conflicts_setting_decides(alice, window, mode, denied):
    hold(alice)
    bob = window("bob", LAIN_CONFLICTS=mode)
    first, second = bob.bash(SED), bob.bash(SED)
    assert "alice" in first.text
    assert (bool(first.denial), bool(second.denial)) == (denied, denied)


def test_the_guard_can_be_turned_off(alice, bob, project):
    project.commit({".lain.toml": "shell_guard = false\n"})
    alice.edit(PRICE, "RATE = 1", "RATE = 5")
    hold(alice)
    assert bob.bash(f"{SED}; git reset --hard; sh -c true").text == ""


def test_a_claim_on_a_glob_covers_the_files_of_a_deleted_folder(alice, bob):
    hold(alice, "src/**")
    assert f"{PRICE} is held by alice" in bob.bash("rm -r src").denial


def test_a_file_is_held_while_the_command_runs_and_no_longer(alice, bob):
    bob.before("Bash", command=SED)
    assert "held by bob" in alice.begin_edit(PRICE).denial
    bob.after("PostToolUseFailure")
    assert bob.call("my_claims") in ([], {"result": []})


def test_a_denied_command_claims_none_of_its_files(alice, bob):
    hold(alice)
    assert bob.bash(f"rm left.py {PRICE}").denial
    assert not alice.edit("left.py", "1", "2").denial


def test_replacing_unseen_work_is_denied_with_its_diff_until_the_file_is_read(alice, bob):
    alice.edit(PRICE, "TAX = 2", "TAX = 7")
    assert "+TAX = 7" in bob.bash(REWRITE).denial
    bob.bash(f"head -n 1 {PRICE}")
    assert "+TAX = 7" in bob.bash(f"rm {PRICE}").denial
    bob.bash(f"cat {PRICE}")
    assert not bob.bash(f"echo 'RATE = 8' > {PRICE}").denial


def test_a_write_that_keeps_the_unseen_work_passes(alice, bob):
    alice.edit(PRICE, "TAX = 2", "TAX = 7")
    for command in [SED, f"cat > {PRICE} <<'E'\nRATE = 3\nTAX = 7\nE", f"echo '# x' >> {PRICE}"]:
        assert not bob.bash(command).denial, command


def test_an_edit_in_place_that_undoes_unseen_work_is_told_afterwards(alice, bob):
    alice.edit(PRICE, "TAX = 2", "TAX = 7")
    assert "lain restore" in bob.bash(f"sed -i.bak /TAX/d {PRICE}").context
    assert "bob" in alice.bash("true").context


def test_a_shell_write_is_protected_like_an_edit(alice, bob):
    bob.read(PRICE)
    alice.bash(SED)
    assert "+RATE = 9" in bob.write(PRICE, "RATE = 1\nTAX = 3\n").denial


def test_scratch_files_outside_the_checkout_are_shared_freely(alice, bob, tmp_path):
    alice.bash(f"echo one > {tmp_path}/out.log")
    assert bob.bash(f"echo two > {tmp_path}/out.log").text == ""


def test_a_command_from_a_worktree_into_the_main_checkout_is_paused(window, project):
    worktree = project.worktree("side")
    said = window("bob", repo=worktree).bash(f"echo x >> {project / PRICE}")
    assert str(worktree / PRICE) in said.denial


def test_deleting_a_folder_is_a_conflict_only_while_a_peers_work_in_it_is_uncommitted(
    alice, bob, project
):
    alice.edit(PRICE, "TAX = 2", "TAX = 7")
    assert "+TAX = 7" in bob.bash("rm -rf src").denial
    project.commit()
    assert bob.bash("rm -r src").text == ""
    assert f"bob: {PRICE}" in alice.bash("git checkout .").denial
