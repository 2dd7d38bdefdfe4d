"""The clients, by the name in `/hooks/<client>`."""

from lain_server.clients import claude_code
from lain_server.clients.events import Adapter

ADAPTERS: dict[str, Adapter] = {
    "claude-code": claude_code,
}
