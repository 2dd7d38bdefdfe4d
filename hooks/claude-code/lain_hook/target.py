"""Where the coordinator is, and what every request tells it about the caller."""

import posix

from lain_hook import VERSION, NotRunning, Unavailable

DEFAULT_URL = "http://localhost:9999"
SETTING_PREFIXES = (b"LAIN_", b"LIEN_", b"CLAUDE_PLUGIN_OPTION_", b"CLAUDE_PLUGIN_ROOT")
WINDOW_VARIABLES = (
    b"CLAUDE_CODE_SESSION_ID",
    b"CLAUDE_PID",
    b"CODEX_THREAD_ID",
    b"GEMINI_SESSION_ID",
    b"COPILOT_AGENT_SESSION_ID",
    b"OPENCODE_SESSION_ID",
    b"OPENCODE_PID",
)
CLIENT_PREFIXES = ("CLAUDE", "CODEX_", "COPILOT_", "GEMINI_", "OPENCODE", "LAIN_AGENT_")
"""A process that keeps these variables is taken for the agent whose shell started it."""
IMPORT_VARIABLES = (b"PATH", b"VIRTUAL_ENV", b"PYTHONPATH")
"""They tell a coordinator on this machine which checkout's code a test run would import."""
SECRETS = (b"LAIN_API_KEY", b"LAIN_API_KEYS", b"LAIN_STORE")
_UNRESERVED = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/"


class Target:
    def __init__(self, url: str = "") -> None:
        given = url.strip() or setting("LAIN_URL") or DEFAULT_URL
        scheme, _, rest = given.rpartition("://")
        self.scheme = scheme.lower() or "http"
        self.authority, slash, path = rest.partition("/")
        self.prefix = (slash + path).rstrip("/").removesuffix("/mcp")
        host, colon, port = self.authority.rpartition(":")
        if not colon or port.endswith("]"):
            host, port = self.authority, "443" if self.scheme == "https" else "80"
        self.host = host.strip("[]").lower()
        self.port = int(port) if port.isdecimal() and len(port) < 6 else 0
        if (
            self.scheme not in ("http", "https")
            or not (self.host and 0 < self.port < 65536)
            or rest.encode("ascii", "replace").translate(None, _UNRESERVED + b":[]")
        ):
            raise Unavailable(f"LAIN_URL or --url must look like {DEFAULT_URL}, not {given!a}.")
        self.url = f"{self.scheme}://{self.authority}{self.prefix}"

    @property
    def is_loopback(self) -> bool:
        parts = self.host.split(".")
        numeric = len(parts) == 4 and all(part.isdigit() and int(part) < 256 for part in parts)
        return self.host in ("localhost", "::1") or (numeric and parts[0] == "127")

    @property
    def is_local(self) -> bool:
        """Whether this is an address that a coordinator started here would serve."""
        return self.is_loopback and self.scheme == "http" and not self.prefix

    @property
    def address(self) -> str:
        return "127.0.0.1" if self.host == "localhost" else self.host

    def headers(self) -> dict[str, str]:
        headers = {"Lain-Version": VERSION, "Lain-Pid": str(posix.getpid())}
        # With two copies of the hooks wired, this lets the coordinator answer only one.
        headers["Lain-Wiring"] = quote(__file__.encode(errors="surrogateescape"))
        for name, value in posix.environ.items():
            wanted = name.startswith(SETTING_PREFIXES) or name in WINDOW_VARIABLES
            if wanted and name not in SECRETS and name.replace(b"_", b"").isalnum():
                headers[f"Lain-Env-{name.decode()}"] = quote(value)
        for name in IMPORT_VARIABLES if self.is_loopback else ():
            if 0 < len(value := posix.environ.get(name, b"")) < 8192:
                headers[f"Lain-Env-{name.decode()}"] = quote(value, _UNRESERVED + b":")
        if folder := _working_folder():
            headers["Lain-Cwd"] = quote(folder)
        if key := setting("LAIN_API_KEY"):
            if not (key.isascii() and key.isprintable()):
                raise Unavailable("LAIN_API_KEY must be printable ASCII.")
            headers["Authorization"] = f"Bearer {key}"
        if self.is_loopback and (token := local_token()):
            headers["Lain-Token"] = token
        return headers

    def not_running(self) -> NotRunning:
        fix = "Run `lain start`." if self.is_local else "Check LAIN_URL."
        return NotRunning(f"No coordinator is running at {self.url}. {fix}")


def setting(name: str) -> str:
    return posix.environ.get(name.encode(), b"").decode(errors="surrogateescape").strip()


def home() -> str:
    folder = setting("LAIN_HOME") or "~/.lain"
    if folder.startswith("~/") and (user_home := setting("HOME")):
        folder = user_home + folder[1:]
    if folder.startswith("/"):
        return folder
    import os

    return os.path.abspath(os.path.expanduser(folder))


def local_token() -> str:
    try:
        with open(home() + "/token", "rb", buffering=0) as file:
            return quote(file.read(256).strip(), _UNRESERVED + b"+=")
    except OSError:
        return ""


def quote(value: bytes, safe: bytes = _UNRESERVED) -> str:
    if not value.translate(None, safe):
        return value.decode()
    return "".join(chr(byte) if byte in safe else f"%{byte:02X}" for byte in value)


def _working_folder() -> bytes:
    try:
        return posix.getcwdb()
    except OSError:  # It was deleted.
        return b""
