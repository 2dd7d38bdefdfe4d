import copy
import json
import random
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from lain_server.api.tools.catalog import TOOLS
from lain_server.common.settings import PARSERS, load_settings
from lain_server.common.text import plain

PAYLOADS = sorted((Path(__file__).parents[1] / "hooks/payloads").glob("*.json"))
ODD = [
    None,
    True,
    -1,
    2**70,
    1.5,
    "",
    " ",
    "\0",
    "\ud83d",
    "é\n",
    "a" * 5000,
    "..",
    "*",
    "a.py",
    "a.py::f",
    [],
    [None],
    ["a.py"],
    [{}],
    {},
    {"a": {}},
]


def mutated(value, chance):
    value = copy.deepcopy(value)
    for _ in range(chance.randint(1, 3)):
        node = value
        while node:
            key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not isinstance(node[key], dict | list) or chance.random() < 0.3:
                node[key] = copy.deepcopy(chance.choice(ODD))
                break
            node = node[key]
    return value


def test_no_mangled_hook_payload_is_an_error(coordinator, repo):
    repo.commit({"a.py": "x = 1\n", "n.ipynb": "{}"})
    chance, headers = random.Random(1), {"Lain-Token": coordinator.token}
    recorded = [json.loads(file.read_text().replace("/repo", str(repo.root))) for file in PAYLOADS]
    for _ in range(1000):
        body = json.dumps(mutated(chance.choice(recorded), chance)).encode()
        body = body[: chance.randrange(len(body))] if chance.random() < 0.05 else body
        reply = coordinator.http.post(
            "/hooks/claude-code?script=pre", content=body, headers=headers
        )
        assert reply.status_code == 200, body
        assert "Traceback" not in coordinator.log, body


def test_no_odd_argument_makes_a_tool_fail_inside(coordinator, repo):
    repo.commit({"a.py": "def f(): ...\n"})
    chance, headers = (
        random.Random(2),
        {"Lain-Token": coordinator.token, "Lain-Env-LAIN_AGENT_NAME": "a"},
    )
    for name, tool in TOOLS.items():
        schema = tool.input_schema()
        optional = sorted(set(schema["properties"]) - {"wait_seconds"})
        for _ in range(30):
            arguments = {
                key: chance.choice(["a.py", ["a.py"], "f"]) for key in schema.get("required", [])
            }
            arguments[chance.choice(optional)] = chance.choice(ODD)
            text = coordinator.raw(name, arguments, headers=headers)["content"][0]["text"]
            assert "failed inside" not in text, (name, arguments)


values = st.text(max_size=8) | st.sampled_from(
    ["off", "1e999", "nan", "-1", "true", "[1]", '"block"', "{a=1}"]
)


@given(st.dictionaries(st.sampled_from(sorted(PARSERS)), values), st.binary(max_size=20))
def test_any_settings_load_and_problems_stay_on_one_line(tmp_path_factory, chosen, junk):
    root = tmp_path_factory.mktemp("settings")
    lines = "".join(f"{name} = {value}\n" for name, value in chosen.items())
    (root / ".lain.toml").write_bytes(lines.encode() + junk)
    settings = load_settings(
        {f"LAIN_{name.upper()}": value for name, value in chosen.items()}, root
    )
    assert settings.gate in ("advise", "block", "off") and settings.gate_ttl_secs >= 0
    assert not any("\n" in problem for problem in settings.problems)


@given(st.text(st.characters()))
def test_plain_text_is_one_encodable_line_without_controls(text):
    shown = plain(text).encode().decode()
    assert len(shown.splitlines()) <= 1 and "\x1b" not in shown
