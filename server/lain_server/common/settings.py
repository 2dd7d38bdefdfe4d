"""The settings of one hook or command: its environment, the plugin's options, `.lain.toml`."""

import os
import tomllib
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Literal

import msgspec

from lain_server.common.text import plain

GateMode = Literal["advise", "block", "strict", "off"]
SETTINGS_FILE = ".lain.toml"
_MAX_FILE_BYTES = 64 * 1024


class Settings(msgspec.Struct, frozen=True):
    agent_name: str = ""
    conflicts: Literal["pause", "block", "advise"] = "pause"
    hold: Literal["edit", "turn"] = "edit"
    gate: GateMode = "advise"
    report: Literal["breaks", "full"] = "breaks"
    gate_ttl_secs: float = 3600
    smoke_cmd: str = ""
    broad_smoke_cmd: str = ""
    smoke_timeout_secs: float = 600
    break_alerts: bool = True
    forecast: bool = True
    shell_guard: bool = True
    finish_check: bool = True
    undo: bool = True
    waiting: bool = True
    pre_commit: bool = True
    tasks: bool = True
    wake: bool = True
    problems: tuple[str, ...] = ()
    """One sentence for each value that was passed over."""


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("text")
    return value.strip()


def _one_of(*choices: str) -> Callable[[object], str]:
    def parse(value: object) -> str:
        choice = "off" if value is False else str(value).strip().lower()
        if choice not in choices:
            raise ValueError(f"{', '.join(choices[:-1])} or {choices[-1]}")
        return choice

    return parse


def _seconds(value: object) -> float:
    try:
        seconds = float(str(value))
    except ValueError:
        seconds = -1
    if not 0 <= seconds < 1e9:
        raise ValueError("a number of seconds")
    return seconds


def _switch(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("1", "on", "true", "yes", "0", "off", "false", "no"):
        raise ValueError("on or off")
    return word in ("1", "on", "true", "yes")


PARSERS: dict[str, Callable[[object], object]] = {
    "agent_name": _text,
    "conflicts": _one_of("pause", "block", "advise"),
    "hold": _one_of("edit", "turn"),
    "gate": _one_of("advise", "block", "strict", "off"),
    "report": _one_of("breaks", "full"),
    "gate_ttl_secs": _seconds,
    "smoke_cmd": _text,
    "broad_smoke_cmd": _text,
    "smoke_timeout_secs": _seconds,
    "break_alerts": _switch,
    "forecast": _switch,
    "shell_guard": _switch,
    "finish_check": _switch,
    "undo": _switch,
    "waiting": _switch,
    "pre_commit": _switch,
    "tasks": _switch,
    "wake": _switch,
}
_ENVIRONMENT_ONLY = {"url", "home", "api_key", "api_keys", "store", "autostart"}


def load_settings(environment: Mapping[str, str], root: str | Path | None) -> Settings:
    """Never fails: a bad value is named in `problems`, and the next source counts instead."""
    file, stamp = f"{root}/{SETTINGS_FILE}", None
    if root and os.access(file, os.F_OK) and os.path.isfile(file):
        status = os.stat(file)
        stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return _load(tuple(environment.items()), file, stamp)


@lru_cache(maxsize=512)
def _load(variables: tuple[tuple[str, str], ...], file: str, stamp: object) -> Settings:
    environment = dict(variables)
    table, problems = _read_file(file) if stamp else ({}, [])
    values: dict[str, object] = {}
    for name, parse in PARSERS.items():
        aliases = ["LIEN_GATE"] if name == "gate" else []
        sources = [f"LAIN_{name.upper()}", *aliases, f"CLAUDE_PLUGIN_OPTION_{name.upper()}"]
        candidates: list[tuple[str, object]] = [(key, environment.get(key)) for key in sources]
        for source, value in [*candidates, (f"{name} in {SETTINGS_FILE}", table.get(name))]:
            if value is None or value == "":
                continue
            try:
                values[name] = parse(value)
                break
            except ValueError as wanted:
                shown = plain(repr(value), 60)
                problems.append(f"{source} must be {wanted}, not {shown}, so it is ignored.")
    return msgspec.convert({**values, "problems": problems}, Settings)


def _read_file(file: str) -> tuple[dict[str, object], list[str]]:
    try:
        with open(file, "rb") as stream:
            data = stream.read(_MAX_FILE_BYTES + 1)
        if len(data) > _MAX_FILE_BYTES:
            raise ValueError("it is larger than 64 KiB")
        utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
        table = tomllib.loads(data.decode("utf-16" if utf16 else "utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        return {}, [f"{SETTINGS_FILE} cannot be read, so it is ignored: {plain(str(error))}."]
    return table, [_misplaced(key) for key in table if key not in PARSERS][:5]


def _misplaced(key: str) -> str:
    if key in _ENVIRONMENT_ONLY:
        return f"{key} is never read from {SETTINGS_FILE}: set LAIN_{key.upper()} instead."
    meant = key.lower().replace("-", "_").removeprefix("lain_")
    hint = f" Write it as {meant}." if meant in PARSERS else ""
    return f"{SETTINGS_FILE} has an unknown setting, {plain(repr(key), 60)}.{hint}"
