import pytest


@pytest.fixture(autouse=True)
def _files(repo, monkeypatch):
    monkeypatch.setenv("LAIN_GATE", "block")
    repo.commit({"price.py": "def total():\n    return 1\n"})
    repo.commit({"cart.py": "from price import total\n\ntotal()\n"})
    repo.commit({"leaf.py": "def alone():\n    return 1\n"})
    repo.commit({"plugin.py": "def hook():\n    return 1\n"})
    repo.commit({"docs/dynamic-boundaries.md": "- `plugin.py` is loaded by name\n"})


def status(agent, path):
    return agent.call("get_file_status", path=path)["status"]


def smoke(agent, *, broad, passed):
    agent.call("end_smoke", **agent.call("begin_smoke", broad=broad), passed=passed)


def test_block_denies_until_this_agent_has_analysed_the_file(coordinator, window):
    alice, bob = window(), window()
    assert "get_blast_radius" in alice.edit("price.py", "1", "2").denial
    assert coordinator.call("list_occupancy") == []
    bob.call("get_blast_radius", symbol="total")
    assert alice.edit("price.py", "1", "2").denial
    alice.call("get_blast_radius", symbol="total")
    assert not alice.edit("price.py", "1", "2").denial
    assert (status(alice, "price.py"), status(bob, "price.py")) == ("analyzed", "stale")


def test_evidence_survives_a_restart_but_not_its_ttl(coordinator, window):
    alice = window(LAIN_GATE_TTL_SECS=60)
    alice.call("get_dependents", filepath="price.py")
    coordinator.restart()
    assert status(alice, "price.py") == "analyzed"
    coordinator.advance(61)
    assert status(alice, "price.py") == "unanalyzed"


def test_only_someone_elses_new_dependent_makes_evidence_stale(window, repo):
    alice = window(LAIN_GATE="advise")
    alice.call("get_blast_radius", symbol="price.py")
    alice.write("own.py", "from price import total\n")
    assert status(alice, "price.py") == "analyzed"
    repo.write({"theirs.py": "from price import total\n"})
    assert status(alice, "price.py") == "stale"
    alice.call("get_blast_radius", symbol="price.py")
    assert status(alice, "price.py") == "analyzed"


def test_an_empty_blast_radius_needs_the_three_checks(window):
    alice = window(LAIN_SMOKE_CMD="true")
    alice.call("get_blast_radius", symbol="leaf.py")
    assert "explain_dispatch" in alice.edit("leaf.py", "1", "2").denial
    alice.call("get_coupling_radar", symbol="leaf.py")
    assert status(alice, "leaf.py") == "insufficient_evidence"
    alice.call("find_anchors", path="leaf.py")
    assert status(alice, "leaf.py") == "needs_smoke"
    said = alice.edit("leaf.py", "1", "2")
    assert not said.denial and "lain smoke" in said.context


def test_a_listed_boundary_needs_a_broad_smoke_run_that_passes(window):
    alice = window(LAIN_BROAD_SMOKE_CMD="true")
    alice.call("explain_dispatch", symbol="plugin.py")
    smoke(alice, broad=False, passed=True)
    smoke(alice, broad=True, passed=False)
    assert "lain smoke --broad" in alice.edit("plugin.py", "1", "2").denial
    smoke(alice, broad=True, passed=True)
    assert status(alice, "plugin.py") == "analyzed"


def test_without_a_smoke_command_the_gate_says_so_and_lets_the_edit_through(window):
    alice = window()
    alice.call("get_files_context", filepaths="plugin.py")
    said = alice.edit("plugin.py", "1", "2")
    assert not said.denial and "No smoke command is set" in said.context


def test_a_new_file_is_satisfied_by_a_search_and_stays_so(window):
    alice = window()
    assert "find_similar" in alice.write("new.py", "x = 1\n").denial
    alice.call("find_similar", code="def unheard_of(): ...")
    assert not alice.write("new.py", "x = 1\n").denial
    assert not alice.edit("new.py", "1", "2").denial


def test_files_that_are_not_indexed_skip_the_gate(window):
    assert window().write("notes.txt", "a\n").text == ""


def test_an_unannounced_call_counts_for_the_one_agent_that_was_asked_for_it(coordinator, window):
    alice = window()
    assert alice.begin_edit("price.py").denial
    coordinator.raw("get_blast_radius", {"symbol": "price.py"}, headers={})
    assert not alice.begin_edit("price.py").denial


def test_a_mode_set_for_one_window_or_one_edit_goes_no_further(window):
    alice, bob = window(), window()
    assert (
        "off"
        in alice.hook("UserPromptExpansion", command_name="lain:gate", command_args="off").context
    )
    assert not alice.edit("price.py", "1", "2").denial
    assert bob.edit("leaf.py", "1", "2").denial
    bob.call("set_gate", mode="off", once=True)
    assert not bob.edit("leaf.py", "1", "2").denial
    assert bob.edit("leaf.py", "2", "3").denial


def test_settings_come_from_the_environment_then_the_plugin_then_the_file(window, repo):
    repo.write({".lain.toml": 'gate = "block"\n'})
    assert window(LAIN_GATE="").edit("price.py", "1", "2").denial
    plugin = {"CLAUDE_PLUGIN_OPTION_GATE": "off"}
    assert not window(LAIN_GATE="", **plugin).edit("price.py", "1", "2").denial
    assert window(**plugin).edit("leaf.py", "1", "2").denial


def test_a_bad_setting_is_named_to_the_user_once(window):
    alice = window(LAIN_GATE="blok")
    assert (
        "LAIN_GATE must be advise, block, strict or off, not 'blok'"
        in alice.write("a.txt", "a").notice
    )
    assert alice.write("a.txt", "b").notice == ""


def test_a_mode_for_one_edit_does_not_reach_a_second_begun_beside_it(window):
    alice = window()
    alice.call("set_gate", mode="off", once=True)
    assert not alice.begin_edit("leaf.py").denial
    assert alice.begin_edit("price.py").denial


def test_a_broad_smoke_run_vouches_for_denied_files_in_the_folder_that_it_names(window, repo):
    repo.commit({"shop/till.py": "OPEN = True\n"})
    alice = window(LAIN_SMOKE_CMD="true")
    assert alice.begin_edit("shop/till.py").denial and alice.begin_edit("leaf.py").denial
    run = alice.call("begin_smoke", paths=["shop"], broad=True)
    assert alice.call("end_smoke", **run, passed=True)["files"] == ["shop/till.py"]
    assert (status(alice, "shop/till.py"), status(alice, "leaf.py")) == ("analyzed", "unanalyzed")
    smoke(alice, broad=True, passed=True)
    assert (status(alice, "leaf.py"), status(alice, "price.py")) == ("analyzed", "unanalyzed")


def test_an_unused_definition_does_not_make_its_file_look_unused(window, repo):
    repo.commit({"price.py": "def total():\n    return 1\n\n\ndef spare():\n    return 2\n"})
    alice = window()
    alice.call("explain_dispatch", symbol="spare")
    assert "the file itself is used by cart.py" in alice.begin_edit("price.py").context


@pytest.mark.parametrize("tool", ["get_blast_radius", "explain_dispatch"])
def test_strict_wants_evidence_on_the_definition_whose_interface_changes(window, tool):
    alice = window(LAIN_GATE="strict")
    assert "is unanalyzed" in alice.edit("price.py", "1", "2").denial
    alice.call("get_blast_radius", symbol="price.py")
    assert not alice.edit("price.py", "1", "2").denial
    assert "the interface of total" in alice.edit("price.py", "()", "(tax)").denial
    alice.call(tool, symbol="total")
    assert "No longer fits: cart.py:3" in alice.edit("price.py", "()", "(tax)").context


@pytest.mark.parametrize(("mode", "denied"), [("block", True), ("strict", True), ("advise", False)])
def test_a_shell_write_is_gated_as_an_edit_is(window, mode, denied):
    alice, command = window(LAIN_GATE=mode), "echo 'RATE = 1' >> price.py"
    assert ("Then repeat this command" in alice.bash(command).denial) == denied
    alice.call("get_blast_radius", symbol="price.py")
    assert not alice.bash(command).denial


def test_strict_reads_the_content_that_a_command_spells_out(window):
    alice = window(LAIN_GATE="strict")
    alice.read("price.py")
    alice.call("get_blast_radius", symbol="price.py")
    said = alice.bash("cat > price.py <<'END'\ndef total(tax):\n    return 1\nEND")
    assert "this command changes the interface of total" in said.denial


def test_block_asks_for_no_dependents_again_while_only_the_agent_writes(window, monkeypatch):
    alice = window(LAIN_GATE="block")
    alice.call("get_blast_radius", symbol="price.py")
    asked = []
    monkeypatch.setattr("lain_server.gate.status.direct_users", lambda *it: asked.append(it) or [])
    for _ in range(3):
        assert not alice.edit("price.py", "return ", "return 1 + ").denial
    assert not asked
