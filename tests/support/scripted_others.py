"""Drive the real Codex, Gemini, Copilot and OpenCode with a scripted stand-in for the model.

As for Claude Code: a mock API on loopback, a scrubbed environment, a scratch home and a dummy key.
"""

import json
import os
import signal
import subprocess
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.scripted_claude import Call, MockModel


@dataclass
class Run:
    requests: list
    output: str

    def saw(self, text):
        """Whether the model was sent this text. Do not ask about words of its own calls."""
        return any(json.dumps(text)[1:-1] in json.dumps(request) for request in self.requests)


def run_codex(binary, cwd, steps, *, home, env):
    def command(url):
        (home / ".codex").mkdir(parents=True)
        (home / ".codex/config.toml").write_text(
            f'model = "gpt-5.5"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}/v1"\nenv_key = "MOCK_KEY"\n'
            f"[analytics]\nenabled = false\n[features]\napps = false\nplugins = false\n"
            f'[projects."{cwd}"]\ntrust_level = "trusted"\n'
        )
        # A person approves the hooks under /hooks; a test has only the flag meant for automation.
        flags = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
        flags += ["-c", "mcp_servers.lain.required=true"]  # Or a quick model outruns its start.
        return [binary, "exec", *flags, "Go."], {"MOCK_KEY": "dummy"}

    return _run(command, _codex_events, cwd, steps, {"HOME": str(home), **env})


def run_gemini(binary, cwd, steps, *, home, env):
    def command(url):
        (home / ".gemini").mkdir(parents=True)
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        (home / ".gemini/settings.json").write_text(json.dumps(settings))
        (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(cwd): "TRUST_FOLDER"}))
        variables = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url}
        return [
            binary,
            "--model",
            "gemini-2.5-pro",
            "--approval-mode",
            "yolo",
            "-p",
            "Go.",
        ], variables

    return _run(command, _gemini_events, cwd, steps, {"HOME": str(home), **env})


def run_copilot(binary, cwd, steps, *, home, env, subagents=None, model="claude-sonnet-4.5"):
    def command(url):
        return [binary, "-p", "Go."], {
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": model,
            "COPILOT_OFFLINE": "true",
            "COPILOT_ALLOW_ALL": "true",  # It also trusts the folder.
            # It unpacks 235 MB on its first start, which the tests then share.
            "COPILOT_PKG_CACHE_HOME": str(binary.parents[1] / ".cache/copilot"),
        }

    return _play(command, MockModel(steps, subagents or {}), cwd, {"HOME": str(home), **env})


def run_opencode(binary, cwd, steps, *, home, env, subagents=None):
    def command(url):
        provider = {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": "dummy"}}}
        settings = {"model": "anthropic/claude-sonnet-4-5", "provider": provider, "snapshot": False}
        features = "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "AUTOUPDATE", "SHARE"
        return [binary, "run", "--title", "Test", "Go."], {
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            **{f"OPENCODE_DISABLE_{feature}": "1" for feature in features},
            "npm_config_offline": "true",  # It installs its plugin types beside any plugin.
        }

    return _play(command, MockModel(steps, subagents or {}), cwd, {"HOME": str(home), **env})


def _codex_events(step):
    if not isinstance(step, Call):
        item = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": step}],
        }
    elif step.name == "apply_patch":
        item = {"type": "custom_tool_call", "call_id": step.id, "name": step.name, **step.input}
    else:
        namespace, _, name = step.name.rpartition("__")
        item = {
            "type": "function_call",
            "call_id": step.id,
            "name": name,
            "arguments": json.dumps(step.input),
        }
        item |= {"namespace": namespace} if namespace else {}
    return [
        {"type": "response.created", "response": {"id": "response"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "response"}},
    ]


def _gemini_events(step):
    part = (
        {"functionCall": {"name": step.name, "args": step.input}}
        if isinstance(step, Call)
        else {"text": step}
    )
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


def _run(command, events_of, cwd, steps, env):
    script, requests = deque(steps), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            if not self.path.endswith(("/responses", "streamGenerateContent?alt=sse")):
                return self.send_error(404)
            events = events_of(script.popleft() if script else "done")
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write("".join(f"data: {json.dumps(each)}\n\n" for each in events).encode())

        def log_message(self, *_):
            pass

    model = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    model.requests, model.errors = requests, []
    return _play(command, model, cwd, env)


def _play(command, model, cwd, env):
    with model:
        threading.Thread(target=model.serve_forever, args=[0.05], daemon=True).start()
        words, variables = command(f"http://127.0.0.1:{model.server_port}")
        with subprocess.Popen(
            words,
            cwd=cwd,
            env={"PATH": os.environ["PATH"], **variables, **env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        ) as client:
            try:
                output, _ = client.communicate(timeout=270)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(client.pid, signal.SIGKILL)
                model.shutdown()
    assert client.returncode == 0, output
    if model.errors:
        raise model.errors[0]
    return Run(model.requests, output)
