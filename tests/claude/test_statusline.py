"""The status line, in the real client's interactive terminal."""


def test_the_line_under_the_prompt_follows_the_peers(machine, terminal):
    machine.lain("setup", "--statusline")
    machine.lain("start")
    window = terminal()
    window.wait_for("lain: no peers")
    machine.lain("hooks", "claim", "--path", "lonely.py", LAIN_AGENT_NAME="alice")
    window.wait_for("lain: 1 peer")
