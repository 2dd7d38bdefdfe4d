"""Recognise clones of one repository, whatever their path or the spelling of their remote."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from lain_server.repo.checkout import Checkout, find_checkout

_REMOTE = re.compile(r'^\s*\[remote\s+"([^"]*)"\][^\[]*?^\s*url\s*=\s*"?(.+?)"?\s*$', re.M | re.I)
# `git config lain.repository NAME` joins clones whose remotes differ, such as forks.
_CHOSEN_NAME = re.compile(r'^\s*\[lain\][^\[]*?^\s*repository\s*=\s*"?(.+?)"?\s*$', re.M | re.I)
_URL = re.compile(r"[a-z][\w+.-]*://(?:[^/]*@)?(\[[^\]]+\]|[^/:]+)(?::\d*)?/(.*)", re.I)
_SCP = re.compile(r"(?:[^/]*@)?([^/:]+):(.*)")
_MAX_HOPS = 5


def repository_of(checkout: Checkout) -> str:
    """The remote that the checkout leads back to, or its own git folder when it has none."""
    folder = checkout.common_dir
    for _ in range(_MAX_HOPS):
        config = _config_of(folder)
        if chosen := _CHOSEN_NAME.search(config):
            return chosen[1]
        remotes: dict[str, str] = dict(_REMOTE.findall(config))
        remote = remotes.get("origin") or next(iter(remotes.values()), "")
        if not remote:
            break
        if name := remote_name(remote):
            return name
        local = unquote(remote.removeprefix("file://")) if remote.startswith("file:") else remote
        target = Path(os.path.realpath(folder.parent / local.partition("\0")[0]))
        found = find_checkout(target)
        folder = found.common_dir if found and found.root == target else target
    return str(folder)


def remote_name(url: str) -> str | None:
    """`host/path` for a remote on another machine; None for a path on this one."""
    match = None if url.startswith("file:") else _URL.fullmatch(url) or _SCP.fullmatch(url)
    if not match:
        return None
    host = re.sub(r"^(www|ssh)\.", "", match[1].lower())
    return f"{host}/{unquote(match[2]).strip('/').lower().removesuffix('.git')}"


def _config_of(git_folder: Path) -> str:
    config = git_folder / "config"
    try:
        return config.read_text(errors="replace").replace("\0", "") if config.is_file() else ""
    except OSError:
        return ""
