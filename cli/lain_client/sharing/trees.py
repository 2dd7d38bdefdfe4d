"""Make a git tree from another and some files, without touching the index or the checkout."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import msgspec

from lain_client.coordinator import Json
from lain_client.sharing.git import Git, as_input
from lain_client.sharing.workbench import Workbench
from lain_server.repo.commits import filtered

_MODES = {"": b"100644", "executable": b"100755", "link": b"120000"}
_INERT = (
    *("-c", "core.fsmonitor=false", "-c", "core.splitIndex=false"),
    *("-c", "core.sparseCheckout=false", "-c", f"core.hooksPath={os.devnull}"),
)


class FileVersion(msgspec.Struct, frozen=True):
    path: str
    mode: str
    data: bytes | None
    is_in_checkout: bool = False


def versions_in(rows: list[Json]) -> list[FileVersion]:
    return msgspec.convert(rows, list[FileVersion])


def tree_with(bench: Workbench, git: Git, base: str, versions: Sequence[FileVersion]) -> str:
    """`base`, a commit or nothing, with these files as `git add` would store them.

    Most files are stored as they are, which is quicker without an index of the whole tree.
    """
    if (
        any(it.is_in_checkout or b"\r" in (it.data or b"") for it in versions)
        or filtered(bench.checkout.root, [version.path for version in versions])
        or git.word("config", "--type=bool", "core.fileMode", also_fine=1) == "false"
    ):
        return _added(bench, git, base, versions)
    return _imported(git, base, versions)


def _imported(git: Git, base: str, versions: Sequence[FileVersion]) -> str:
    stream = [b"commit refs/lain\ncommitter lain <> 0 +0000\ndata 0\n"]
    stream += [b"from %s\n" % base.encode()] if base else []
    for it in _removals_first(versions):
        path = b'"%s"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(it.path))
        if it.data is None:
            stream.append(b"D %s\n" % path)
        else:
            head = b"M %s inline %s\ndata %d\n" % (_MODES[it.mode], path, len(it.data))
            stream += [head, it.data, b"\n"]
    stream.append(b'ls ""\n\nreset refs/lain\n')  # With the reset, no such ref is ever written.
    is_private = "GIT_OBJECT_DIRECTORY" in git.variables
    one_pack = ["-c", "fastimport.unpackLimit=0", "-c", "pack.compression=0"] * is_private
    return git.word(*_INERT, *one_pack, "fast-import", "--quiet", stdin=b"".join(stream)).split()[2]


def _added(bench: Workbench, git: Git, base: str, versions: Sequence[FileVersion]) -> str:
    work = bench.scratch / "work"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    for version in versions:
        _write(work / version.path, version, bench.checkout.root)
    git = Git(work, git.variables).having(
        GIT_DIR=bench.checkout.git_dir, GIT_WORK_TREE=work, GIT_INDEX_FILE=bench.scratch / "index"
    )
    git(*_INERT, "read-tree", base or "--empty")
    paths = as_input(version.path for version in _removals_first(versions))
    git(*_INERT, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=paths)
    return git.word(*_INERT, "write-tree")


def _write(file: Path, version: FileVersion, root: Path) -> None:
    if version.data is None:
        return None
    file.parent.mkdir(parents=True, exist_ok=True)
    if version.mode == "link":
        return os.symlink(version.data, os.fsencode(file))
    if version.is_in_checkout:
        shutil.copyfile(root / version.path, file)
    else:
        file.write_bytes(version.data)
    file.chmod(0o755 if version.mode == "executable" else 0o644)


def _removals_first(versions: Sequence[FileVersion]) -> list[FileVersion]:
    """A file may be giving way to a folder of its name."""
    return sorted(versions, key=lambda version: version.data is not None)
