"""Keep a file that names this machine's paths out of commits, without touching .gitignore."""

from pathlib import Path

from lain_server.repo.checkout import Checkout
from lain_server.repo.git import git_paths

_COMMENT = b"# Added by `lain setup`\n"


def is_tracked(checkout: Checkout, path: Path) -> bool:
    return bool(git_paths(checkout.root, "ls-files", "--", str(path.relative_to(checkout.root))))


def ignore(checkout: Checkout, path: Path) -> None:
    file, entry = checkout.common_dir / "info/exclude", _entry(checkout, path)
    content = file.read_bytes() if file.exists() else b""
    if entry not in content:
        file.parent.mkdir(exist_ok=True)
        separator = b"\n" if content and not content.endswith(b"\n") else b""
        file.write_bytes(content + separator + entry)


def stop_ignoring(checkout: Checkout, path: Path) -> None:
    file, entry = checkout.common_dir / "info/exclude", _entry(checkout, path)
    # Worktrees share this list, and another of them may still be wired.
    if file.exists() and not (checkout.common_dir / "worktrees").exists():
        content = file.read_bytes()
        if entry in content:
            file.write_bytes(content.replace(entry, b""))


def _entry(checkout: Checkout, path: Path) -> bytes:
    return _COMMENT + b"/" + bytes(path.relative_to(checkout.root)) + b"\n"
