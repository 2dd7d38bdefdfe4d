"""Wire a client, or unwire it. Every file is parsed before any is written."""

from lain_client.wiring import ignoring, originals, rewriting
from lain_client.wiring.plan import SettingsFile
from lain_client.wiring.rewriting import Rewrite
from lain_server.common.errors import LainError
from lain_server.repo.checkout import Checkout
from lain_server.repo.git import git


def install(
    files: list[SettingsFile], checkout: Checkout | None
) -> tuple[list[Rewrite], list[str]]:
    """What was changed, and warnings."""
    rewrites = [rewriting.with_lain(file) for file in files]
    warnings = _keep_out_of_git(files, checkout) if checkout else []
    changes = [each for each in rewrites if each.after != each.before]
    for change in changes:
        if not rewriting.is_wired(change.file, change.before):
            originals.save(change.file.path, change.before)
        rewriting.apply(change)
    return changes, warnings


def uninstall(
    files: list[SettingsFile], checkout: Checkout | None
) -> tuple[list[Rewrite], list[str]]:
    """What was changed, and warnings."""
    shared = [file for file in files if checkout and _is_committed_wired(file, checkout)]
    warnings = [
        f"{file.path.name} is committed with lain's entry, so it stays for whoever else uses it. "
        "To drop the MCP tools for everyone, take the entry out and commit that."
        for file in shared
    ]
    rewrites = [rewriting.without_lain(file) for file in files if file not in shared]
    changes = [each for each in rewrites if each.after != each.before]
    for change in changes:
        rewriting.apply(change)
        originals.save(change.file.path, None)
    for file in files:
        if checkout and file.machine_paths:
            ignoring.stop_ignoring(checkout, file.path)
    return changes, warnings


def _is_committed_wired(file: SettingsFile, checkout: Checkout) -> bool:
    """A file with this machine's paths is of use to nobody else, even when it is committed."""
    if file.machine_paths or not rewriting.is_wired(file, rewriting.read_bytes(file.path)):
        return False
    name = f"HEAD:{file.path.relative_to(checkout.root)}"
    try:
        return rewriting.is_wired(file, git(checkout.root, "cat-file", "blob", name))
    except LainError:
        return False


def _keep_out_of_git(files: list[SettingsFile], checkout: Checkout) -> list[str]:
    local = [file for file in files if file.machine_paths]
    warnings = []
    for file in local:
        if ignoring.is_tracked(checkout, file.path):
            name = file.path.relative_to(checkout.root)
            fix = f"Run `git rm --cached {name}`, or use `lain setup --user`."
            if file.secret:
                raise LainError(f"Git tracks {name}, so it must not hold the local token. {fix}")
            warnings.append(f"Git tracks {name}, which now names this machine's paths. {fix}")
    for file in local:
        ignoring.ignore(checkout, file.path)
    return warnings
