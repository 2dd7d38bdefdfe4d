"""Work out a settings file's new bytes, and put them in place whole or not at all."""

import codecs
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lain_client.wiring import originals
from lain_client.wiring.plan import Document, SettingsFile, Syntax
from lain_server.common.errors import LainError
from lain_server.common.files import replace_file
from lain_server.common.text import plain


@dataclass(frozen=True, slots=True)
class Rewrite:
    file: SettingsFile
    before: bytes | None
    after: bytes | None
    """None when there is no such file."""


def with_lain(file: SettingsFile) -> Rewrite:
    before = read_bytes(file.path)
    return Rewrite(file, before, _edited(file, before, file.add))


def without_lain(file: SettingsFile) -> Rewrite:
    before = read_bytes(file.path)
    after = _edited(file, before, file.remove)
    if after == before:
        return Rewrite(file, before, before)
    # Unless the user has changed a setting since, the file gets its very bytes back.
    original = originals.load(file.path)
    if original is not None and _settings_of(file, original) == _settings_of(file, before):
        return Rewrite(file, before, original)
    is_empty = not parse(file.path, file.syntax, after) and not file.path.is_symlink()
    return Rewrite(file, before, None if is_empty else after)


def is_wired(file: SettingsFile, content: bytes | None) -> bool:
    return _edited(file, content, file.remove) != content


def apply(rewrite: Rewrite) -> None:
    path = Path(os.path.realpath(rewrite.file.path))
    try:
        if rewrite.after is None:
            path.unlink()
            _prune(path.parent)
        else:
            _replace(path, rewrite.after, secret=rewrite.file.secret)
    except OSError as error:
        raise LainError(f"{path} cannot be written: {error.strerror}.") from None


def read_bytes(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise LainError(f"{path} cannot be read: {error.strerror}.") from None


def parse(path: Path, syntax: Syntax, content: bytes | None) -> Document:
    try:
        return syntax.parse(_text(content))
    except (ValueError, RecursionError) as error:
        raise _refusal(path, error) from None


def _edited(
    file: SettingsFile, content: bytes | None, edit: Callable[[Document], None]
) -> bytes | None:
    document = parse(file.path, file.syntax, content)
    try:
        edit(document)
    except ValueError as error:
        raise _refusal(file.path, error) from None
    if document == parse(file.path, file.syntax, content):
        return content
    mark = codecs.BOM_UTF8 if content and content.startswith(codecs.BOM_UTF8) else b""
    return mark + file.syntax.render(document, _text(content)).encode(errors="backslashreplace")


def _settings_of(file: SettingsFile, content: bytes | None) -> Document:
    """The user's own settings, without the empty tables that removing lain's would prune."""
    document = parse(file.path, file.syntax, content)
    with suppress(ValueError):
        file.add(document)
    file.remove(document)
    return document


def _text(content: bytes | None) -> str:
    try:
        return (content or b"").decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line}: the text is not UTF-8") from None


def _refusal(path: Path, error: Exception) -> LainError:
    return LainError(f"{path}: {plain(str(error))}. No file was changed. Fix it and try again.")


def _prune(folder: Path) -> None:
    """Take away a client's folders that held nothing else."""
    if folder.name in ("hooks", "plugins") and not any(folder.iterdir()):
        folder.rmdir()
        folder = folder.parent
    if folder.name.startswith(".") and not any(folder.iterdir()):
        folder.rmdir()


def _replace(path: Path, content: bytes, *, secret: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    replace_file(path, content, 0o600 if secret else path.stat().st_mode)
