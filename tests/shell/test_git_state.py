"""The guard on the git state that agents share: scenarios 55 to 58 and 69."""

import pytest

from lain_server.operations import upkeep
from tests.support.machine import Machine
from tests.support.repo import Repo


def runs(agent, command):
    said = agent.bash(command)
    assert not said.denial, said.denial
    return said


def insists(agent, command):
    assert agent.bash(command).denial
    return runs(agent, command)


def stopped(agent, command):
    """The denial, for a command that is asked about and never run."""
    denial = agent.before("Bash", command=command).denial
    agent.hook("PostToolBatch", tool_calls=[agent.last_call | {"tool_response": "refused"}])
    return denial


def commits(agent, path, subject):
    agent.write(path, f"# {subject}\n")
    runs(agent, f"git add {path} && git commit -qm '{subject}' -- {path}")


def check(agent, paused, passing, *words):
    for command in paused:
        denial = stopped(agent, command)
        assert denial and all(word in denial for word in words), (command, denial)
    for command in passing:
        assert not stopped(agent, command), command


@pytest.fixture
def feature(project):
    project.git("switch", "-qc", "feature")


@pytest.fixture
def origin(project, tmp_path):
    remote = Repo(tmp_path / "origin")
    project.git("clone", "-q", "--bare", project.root, remote.root)
    project.git("remote", "add", "origin", remote.root)
    project.git("fetch", "-q", "origin")
    project.git("branch", "-qu", "origin/main")
    return remote


SWITCHES = [
    "git switch main",
    "git checkout main",
    "git checkout -q main --",
    "git switch -",
    "git checkout -b fix",
    "git switch -c fix main",
    "git switch --create=fix",
    "git switch --detach",
    "git checkout HEAD~1",
    "git fetch && git checkout not-fetched-yet",
    'git checkout "$BRANCH"',
    "cd src && git -C .. switch main",
    "gh pr checkout 12",
    "gh pr merge --squash --delete-branch",
    "glab mr checkout 3",
    "git rebase feature main",
    "git symbolic-ref HEAD refs/heads/main",
    "git branch -m renamed",
    "git bisect start HEAD HEAD~1",
]


def test_55_a_switch_under_a_peers_work_is_paused(feature, alice, bob, project):
    alice.edit("left.py", "1", "2")
    (project / "right.py").unlink()
    project.git("commit", "-qm", "Drop", "right.py")
    stays = ["git switch feature", "git checkout feature", "git checkout HEAD", "git branch fix"]
    others = ["git checkout src", "git checkout main -- right.py", "git worktree add ../w main"]
    others += ["gh pr view 12", "gh pr merge 12 -d", "git branch -m main trunk"]
    check(bob, SWITCHES, stays + others, "from branch feature", "alice: left.py (working")
    assert f"`git worktree add -b fix {project.root}-fix`" in stopped(bob, "git switch -c fix -q")


@pytest.mark.parametrize("work", ["commit", "claim"])
def test_55_commits_and_claims_are_work_under_way(feature, alice, bob, work):
    if work == "commit":
        commits(alice, "new.py", "Add new")
    else:
        alice.call("claim_files", files=["left.py"])
    assert "alice: " in stopped(bob, "git switch main")


def test_55_is_silent_alone_for_a_departed_agent_and_in_another_worktree(
    feature, alice, bob, window, project
):
    alice.edit("left.py", "1", "2")
    elsewhere = window("carol", repo=project.worktree("side"))
    assert not runs(elsewhere, "git switch -qc other").text
    assert not runs(alice, "git switch -qc mine && git switch -q feature").text
    project.git("switch", "-qc", "by-hand")
    assert not alice.read("left.py").text
    alice.hook("SessionEnd")
    assert not runs(bob, "git switch -q main").text


@pytest.mark.parametrize("commit", ["git commit -qam Mine", "lain commit -m Mine"])
@pytest.mark.parametrize("mover", ["repeat", "script", "person"])
def test_55_a_commit_is_paused_after_an_unheard_move(feature, alice, bob, project, commit, mover):
    alice.edit("left.py", "1", "2")
    bob.read("left.py")
    if mover == "repeat":
        assert not insists(bob, "git switch -q main").text
    elif mover == "script":
        runs(bob, "python3 -c \"import os; os.system('git switch -q main')\"")
    else:
        project.git("switch", "-q", "main")
    said = alice.bash(commit)
    assert "from branch feature to branch main" in said.denial and said.text.count("moved") == 1
    assert ("bob moved" in said.denial) == (mover != "person")
    assert not alice.bash(commit).text
    assert project.git("log", "-1", "--format=%s", "main") == "Mine\n"


def test_55_a_move_that_was_heard_stops_nothing_and_may_be_taken_back(feature, alice, bob):
    alice.edit("left.py", "1", "2")
    alice.end_batch()
    insists(bob, "git switch -q main")
    assert "bob moved" in alice.read("left.py").context
    assert stopped(alice, "git commit -am 'In the same batch, so unread'")
    assert not stopped(alice, "git commit -am Later")
    runs(bob, "git switch -q feature")
    assert "to branch feature" in alice.read("left.py").context


REWRITES = [
    "git commit --amend --no-edit",
    "git reset --hard HEAD~1",
    "git reset --soft HEAD^",
    "git reset @~",
    "git reset --keep main",
    "git reset --soft $(git merge-base main HEAD)",
    "git reset --hard $(cat target)",
    "git rebase -i HEAD~1",
    "git rebase --onto main~1 main",
    "git rebase -i --root",
    "git checkout -B feature main",
    "git update-ref refs/heads/feature main",
    "git filter-branch --msg-filter cat",
    "git commit --allow-empty -m Mine && git reset --hard HEAD~2",
]


def test_56_a_peers_commit_is_not_rewritten_or_dropped(feature, alice, bob, project):
    commits(bob, "new.py", "Add new")
    project.git("tag", "kept-elsewhere-too")
    harmless = ["git reset --hard", "git reset HEAD", "git reset left.py", "git reset main -- x"]
    harmless += ["git rebase main", "git revert HEAD", "git commit --fixup HEAD"]
    harmless += ["git commit --allow-empty -m Mine && git commit --amend -m Better"]
    harmless += ["git commit --allow-empty -m Mine && git reset --soft HEAD~1"]
    check(alice, REWRITES, harmless, '"Add new" by bob (working on branch feature)')
    check(bob, [], REWRITES)


def test_56_ones_own_commit_on_top_passes(feature, alice, bob):
    commits(bob, "theirs.py", "Theirs")
    commits(alice, "mine.py", "Mine")
    check(alice, ["git reset --hard HEAD~2"], ["git reset --hard HEAD~1"], "a commit", "Theirs")
    runs(alice, "git commit -q --amend -m Better")
    assert "by alice" in stopped(bob, "git commit --amend")
    runs(alice, "git commit -q --amend -m Best")


def test_56_the_maker_hears_how_to_get_a_dropped_commit_back(feature, alice, bob, project):
    commits(bob, "new.py", "Add new")
    insists(alice, "git reset -q --hard HEAD~1")
    way_back = bob.read("left.py").context.partition("missing, `")[2].partition("`")[0]
    runs(bob, way_back)
    assert (project / "new.py").exists()


def test_56_a_persons_commit_and_a_departed_agents_pass(feature, alice, bob, window, project):
    project.commit({"by_hand.py": ""})
    alice.read("left.py")
    bob.bash("git commit -m 'Nothing to commit, so this fails'")
    assert not stopped(alice, "git commit --amend")
    commits(bob, "new.py", "Add new")
    bob.hook("SessionEnd")
    assert not stopped(alice, "git commit --amend")
    window("carol").read("left.py")
    assert "by bob (ended)" in stopped(alice, "git commit --amend")


@pytest.mark.parametrize(
    "command",
    [
        "lain commit -m Made",
        "python3 -c \"import os; os.system('git commit -qam Made')\"",
        "git commit -qam Made && false",
        "GIT_COMMITTER_DATE=2001-01-01T00:00:00 git commit -qam Made",
        "git commit -qam Made && git switch -qc next && git switch -q -",
    ],
)
def test_a_commit_is_its_makers_however_it_was_made(alice, bob, coordinator, command):
    bob.edit("right.py", "1", "2")
    runs(bob, command)
    coordinator.restart()
    assert '"Made" by bob' in stopped(alice, "git commit --amend")


def test_a_commit_that_a_person_makes_of_an_agents_lines_is_that_agents(
    alice, bob, coordinator, project, tmp_path
):
    alice.edit("src/price.py", "RATE = 1", "RATE = 3")
    bob.edit("src/price.py", "TAX = 2", "TAX = 4")
    Machine(tmp_path, project.root).use(coordinator).lain("commit", "--agent", "bob", "-m", "Tax")
    denial = stopped(alice, "git commit --amend")
    assert '"Tax" by bob' in denial and "bob committed" in denial
    runs(alice, "lain commit -m Rate")
    log = coordinator.call("get_audit_log")
    assert [it["name"] for it in log if it["event"] == "committed"] == ["bob", "alice"]


def test_commands_that_overlap_each_get_their_own_commit(alice, bob, window, project):
    carol = window("carol")
    carol.before("Bash", command="./build")
    for agent, name in ((alice, "alice"), (bob, "bob")):
        agent.before("Bash", command=f"git commit --allow-empty -m 'By {name}' && sleep 60")
    project.commit(message="By alice")
    project.commit(message="By bob")
    carol.after()
    alice.after()
    denial = stopped(carol, "git reset --hard HEAD~2")
    assert '"By alice" by alice' in denial and '"By bob" by bob' in denial


def test_a_commit_in_the_background_is_its_makers(alice, bob, project, coordinator):
    bob.before("Bash", command="git commit --allow-empty -m Slow", run_in_background=True)
    bob.after(backgroundTaskId="1")
    bob.stop()
    project.commit(message="Slow")
    coordinator.run(upkeep.sweep)
    assert "by bob" in stopped(alice, "git commit --amend")


def test_56_makers_survive_a_rebase(origin, alice, bob, project):
    commits(bob, "new.py", "Add new")
    assert not stopped(alice, "git pull --rebase")
    side = project.worktree("side")
    side.git("reset", "-q", "--hard", "origin/main")
    side.commit({"upstream.py": ""})
    side.git("push", "-q", "origin", "side:main")
    check(alice, ["git pull --rebase", "git -c pull.rebase=true pull", "git rebase"], ["git pull"])
    insists(alice, "git rebase -q")
    assert '"Add new" by bob' in stopped(alice, "git commit --amend")


def test_56_other_branches_and_the_remote(origin, alice, window, project):
    side = project.worktree("side")
    bob = window("bob", repo=side, LAIN_GATE="off")
    commits(bob, "new.py", "Add new")
    side.git("switch", "-q", "--detach")
    moves = ["git branch -D side", "git branch -f side main", "git branch -M main side"]
    check(alice, moves, ["git branch -d side", "git branch -f new main"], "Add new")

    runs(alice, "git merge -q side")
    check(alice, ["git commit --amend"], ["git branch -D side", "git reset --hard HEAD~1"])
    project.git("push", "-q")
    project.git("reset", "-q", "--hard", "HEAD~1")
    pushes = ["git push -f", "git push origin +main", "git push --force-with-lease origin HEAD"]
    check(alice, pushes, ["git push", "git push -f origin HEAD:other"], "origin/main", "Add new")


@pytest.fixture
def stashes(alice, window, project):
    """Bob's entry, from another worktree, lies on top of alice's."""
    bob = window("bob", repo=project.worktree("side"), LAIN_GATE="off")
    for agent, path in ((alice, "left.py"), (bob, "right.py")):
        agent.edit(path, "1", "2")
        runs(agent, "git stash -q")
    return bob


def test_57_a_peers_stash_entry_is_not_taken(stashes, alice, project):
    takes = ["git stash pop", "git stash apply", "git stash drop", "git stash pop --index 0"]
    takes += ["git stash clear", "git stash branch fix", "git stash apply 'stash@{0}'"]
    takes += ["git stash && git pull; git stash pop"]  # She has nothing to stash.
    own = ["git stash pop stash@{1}", "git stash drop 1", "git stash list", "git stash show -p"]
    check(alice, takes, own, "bob (working on branch side)", "Yours is stash@{1}")
    check(stashes, ["git stash pop && git stash pop"], ["git stash pop"], "alice")

    alice.edit("src/price.py", "1", "2")
    runs(alice, "git stash -q && git stash pop -q")
    runs(alice, stopped(alice, "git stash pop -q").partition("run `")[2].partition("`")[0])
    assert (project / "left.py").read_text() == "LEFT = 2\n"
    assert "No entry is yours" in stopped(alice, "git stash drop -q")


def test_57_is_silent_once_the_peer_has_left(stashes, alice):
    stashes.hook("SessionEnd")
    assert not runs(alice, "git stash pop -q").text


def test_57_an_agent_may_pop_its_work_from_a_peers_entry(alice, bob):
    alice.edit("left.py", "1", "2")
    insists(bob, "git stash -q")
    assert "alice" in stopped(bob, "git stash drop")
    runs(alice, "git stash pop -q")


def test_57_a_persons_entry_counts_only_over_ones_own(alice, bob, project):
    bob.read("left.py")
    alice.edit("left.py", "1", "2")
    runs(alice, "git stash -q")
    project.write({"right.py": "RIGHT = 3\n"})
    project.git("stash", "-q")
    assert "Yours is stash@{1}" in stopped(alice, "git stash pop")
    assert not stopped(bob, "git stash pop")


def test_58_autostash_is_paused_as_a_stash_is(origin, alice, bob, project):
    bob.edit("right.py", "1", "2")
    asked = ["git pull --rebase --autostash", "git rebase --autostash origin/main"]
    asked += ["git merge --autostash origin/main", "git -c rebase.autoStash=true pull -r"]
    unasked = ["git pull --rebase", "git rebase origin/main", "git merge origin/main", "git pull"]
    check(alice, asked, unasked, "would stash", "bob: right.py", "--no-autostash")

    project.git("config", "rebase.autoStash", "true")
    refusals = ["git pull -r --no-autostash", "git rebase --continue"]
    check(alice, unasked[:2], unasked[2:] + refusals, "bob: right.py")
    project.git("config", "branch.main.rebase", "merges")
    check(alice, ["git pull"], ["git pull --no-rebase"])
    project.git("config", "merge.autoStash", "yes")
    check(alice, ["git merge origin/main"], [])
    check(bob, [], asked)
    bob.hook("SessionEnd")
    check(alice, [], asked)


@pytest.fixture
def behind(bob, window, project):
    """Alice's branch has two commits. Main has since gained bob's file, and a line of his."""
    alice = window("alice", repo=project.worktree("side"), LAIN_GATE="off")
    commits(alice, "one.py", "One")
    commits(alice, "two.py", "Two")
    bob.edit("right.py", "1", "2")
    bob.write("bobs.py", "BOB = 1\n")
    runs(bob, "git add -A && git commit -qm 'Add bobs'")
    return alice


def test_69_a_squash_onto_a_newer_main_is_paused(behind, bob, project):
    squashes = [
        "git reset --soft main && git commit -m All",
        "git reset main; git add -A; git commit -m All",
        "git reset --mixed main && git commit -am All",
    ]
    fine = ["git reset --soft $(git merge-base main HEAD) && git commit -m All"]
    fine += ["git reset --soft HEAD~2 && git commit -m All", "git reset --soft main"]
    fine += ["git reset main && git add one.py && git commit -m One"]
    fine += ["git reset --hard main && git commit --allow-empty -m None"]
    check(behind, squashes, fine, "delete bobs.py and undo changes to right.py", "by bob")

    bob.hook("SessionEnd")
    runs(behind, "git reset -q --soft main")
    denial = stopped(behind, "git commit -m All")
    assert "delete bobs.py" in denial
    reset, rebase = denial.split("`")[3::2]
    runs(behind, f"{reset} && git commit -qm All && {rebase}")
    assert behind.repo.git("diff", "--name-only", "main").split() == ["one.py", "two.py"]
    runs(behind, "git rm -q bobs.py && git commit -qm 'On purpose'")


def test_69_passes_once_the_files_are_brought_back(behind):
    runs(behind, "git reset -q --soft main")
    runs(behind, "git checkout -q HEAD -- bobs.py")
    assert "would undo changes to right.py." in stopped(behind, "git commit -m All")
    runs(behind, "git checkout -q HEAD -- right.py")
    runs(behind, "git commit -qm All")


def test_69_is_paused_once(behind):
    runs(behind, "git reset -q --soft main")
    insists(behind, "git commit -qm 'On purpose'")
    behind.edit("right.py", "1", "3")
    runs(behind, "git commit -qam Later")


def test_69_is_silent_for_an_agent_alone(alice, project):
    project.git("branch", "side")
    project.commit({"by_hand.py": "X = 1\n"})
    runs(alice, "git switch -q side")
    assert not runs(alice, "git reset -q --soft main && git commit -qm All").text


@pytest.mark.parametrize("whole", [False, True])
def test_an_agent_hears_when_a_peer_commits_a_file_that_they_share(alice, bob, window, whole):
    carol = window("carol", LAIN_GATE="off")
    carol.edit("left.py", "1", "2")
    alice.edit("src/price.py", "RATE = 1", "RATE = 3")
    bob.edit("src/price.py", "TAX = 2", "TAX = 4")
    if whole:
        insists(bob, "git commit -qm Tax src/price.py")
    else:
        runs(bob, "lain commit -m Tax")
    told = alice.read("right.py").context
    assert "bob committed " in told and '"Tax"' in told
    assert ("It has your lines of src/price.py" in told) == whole
    assert ("src/price.py, where your lines are still uncommitted" in told) != whole
    assert "committed" not in carol.read("right.py").context


def test_block_never_lets_it_through_and_advise_only_says_so(feature, window, bob):
    commits(bob, "new.py", "Add new")
    strict, lax = window(LAIN_CONFLICTS="block"), window(LAIN_CONFLICTS="advise")
    assert all(strict.bash("git reset --hard HEAD~1").denial for _ in range(2))
    assert "by bob" in runs(lax, "git commit -q --amend -m Other").context


def test_a_failing_git_pauses_only_where_there_are_peers(alice, bob, project):
    (project / ".git/config").write_text("[broken")
    assert not stopped(alice, "git branch -D old")
    bob.read("left.py")
    assert "could not check" in stopped(alice, "git branch -D old")
