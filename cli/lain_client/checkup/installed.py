"""Find the hooks that Claude Code would run here: from settings files, or from the plugin."""

from dataclasses import dataclass, field
from pathlib import Path

from lain_client.wiring import claude_hooks, json_syntax, rewriting
from lain_client.wiring.claude_code import config_folder, settings_paths
from lain_client.wiring.entries import Hook, own_groups, value_at
from lain_client.wiring.plan import Document
from lain_server.repo.checkout import Checkout


@dataclass(frozen=True, slots=True)
class Installed:
    source: Path
    hooks: dict[str, Hook]
    """By event."""
    environment: dict[str, str] = field(default_factory=dict)


def claude_settings(checkout: Checkout | None) -> dict[Path, Document]:
    """Those that win come first."""
    return {path: _read(path) for path in settings_paths(checkout)}


def installed_hooks(settings: dict[Path, Document]) -> list[Installed]:
    found = [Installed(path, _own_hooks(document)) for path, document in settings.items()]
    return [each for each in [*found, *_plugins(settings)] if each.hooks]


def _own_hooks(document: Document) -> dict[str, Hook]:
    return {
        event: next(filter(claude_hooks.is_ours, groups[0]["hooks"]))
        for event in claude_hooks.EVENTS
        if (groups := own_groups(document, event, claude_hooks.is_ours))
    }


def _plugins(settings: dict[Path, Document]) -> list[Installed]:
    enabled: dict[str, object] = {}
    for document in reversed(settings.values()):
        if isinstance(plugins := document.get("enabledPlugins"), dict):
            enabled |= plugins
    catalogue = _read(config_folder() / "plugins/installed_plugins.json")
    return [
        _plugin(Path(copy["installPath"]))
        for name, is_on in enabled.items()
        if is_on and name.startswith("lain@")
        for copy in (value_at(catalogue, "plugins", name) or [])[:1]
    ]


def _plugin(folder: Path) -> Installed:
    events = _read(folder / "hooks/hooks.json").get("hooks", {})
    hooks = {event: groups[0]["hooks"][0] for event, groups in events.items()}
    return Installed(folder, hooks, {"CLAUDE_PLUGIN_ROOT": str(folder)})


def _read(path: Path) -> Document:
    return rewriting.parse(path, json_syntax, rewriting.read_bytes(path))
