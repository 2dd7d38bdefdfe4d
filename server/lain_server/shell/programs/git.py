"""What each git command does to uncommitted work."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from lain_server.repo.checkout import find_checkout
from lain_server.shell.call import Call, Program, each
from lain_server.shell.effects import MERGE_BASE, GitAction, GitOperation, State
from lain_server.shell.options import Options, parse_options
from lain_server.shell.programs.editors import apply_patch
from lain_server.shell.programs.git_state import COMMIT_VALUED, RESUMES, note_git
from lain_server.shell.words import UNKNOWN

_STAGED: frozenset[State] = frozenset({"staged"})
_UNSTAGED: frozenset[State] = frozenset({"unstaged"})
_UNTRACKED: frozenset[State] = frozenset({"untracked"})
_IGNORED: frozenset[State] = frozenset({"ignored"})
_TRACKED = _STAGED | _UNSTAGED
_CHANGED_FILES = f"{UNKNOWN}changed"
"""What `git diff --name-only` prints, which only another git command can make use of."""
_ASKS = "-p --patch --interactive"
_LEAVES_FILES_ALONE = """
    annotate blame branch cat-file check-attr check-ignore cherry config count-objects describe
    diff diff-files diff-index diff-tree fetch for-each-ref fsck gc grep help log ls-files
    ls-remote ls-tree merge-tree name-rev notes push range-diff reflog remote rev-list
    shortlog show show-branch show-ref status symbolic-ref tag var verify-commit version whatchanged
"""


def _git(call: Call) -> None:
    options = parse_options(call.arguments, "-C -c --git-dir --work-tree", in_order=True)
    for folder in options.values("-C --work-tree"):
        call = call.inside(folder)
    if options.operands and not {"--help", "-h"}.intersection(call.arguments):
        subcommand = _SUBCOMMANDS.get(options.operands[0], Call.may_write_anything)
        call, known = replace(call, words=options.operands), len(call.effects.git)
        settings = tuple(options.values("-c"))
        subcommand(call)
        note_git(call, settings)
        for operation in call.effects.git[known:]:
            operation.settings = settings


def _record(
    call: Call, action: GitAction, states: frozenset[State], pathspecs: Sequence[str] = ()
) -> GitOperation | None:
    """`call` starts at the subcommand. Paths that are not known yet make it opaque."""
    if list(pathspecs) == [_CHANGED_FILES]:
        pathspecs, states = [":/"], states & _TRACKED
    from_file = any(word.startswith("--pathspec-from-file") for word in call.arguments)
    known = [word for word in pathspecs if UNKNOWN not in word and type(word) is str]
    if from_file or call.folder == UNKNOWN or len(known) < len(pathspecs):
        call.may_write_anything()
        if not known or call.folder == UNKNOWN:
            return None
    operation = GitOperation(call.name, action, call.folder, states, tuple(known))
    if action == "discard" and call.name in ("reset", "checkout", "switch", "restore", "read-tree"):
        asked = [word for word in call.arguments if "-recurse-submodules" in word]
        operation.submodules = "by setting" if not asked else "no" if "-no-" in asked[-1] else "too"
    call.effects.git.append(operation)
    return operation


def _moves_tree(call: Call) -> None:
    call.effects.moved_trees.append(call.shell.start if call.folder == UNKNOWN else call.folder)


def _merges(call: Call) -> None:
    call.effects.merges = True
    _moves_tree(call)


def _submodule(call: Call) -> None:
    words = [word for word in call.arguments if word not in ("-q", "--quiet", "--recursive")]
    options, known = parse_options(words, "-j --jobs --depth --reference"), len(call.effects.git)
    if words[:1] == ["foreach"]:
        call.may_write_anything()
        call.shell.run_script(" ".join(words[1:]), call)
    elif words[:1] in (["update"], ["deinit"]) and options.has("-f --force"):
        states = _TRACKED | _UNTRACKED if words[0] == "deinit" else _TRACKED
        _record(call, "discard", states, options.operands[1:])
    for operation in call.effects.git[known:]:
        operation.submodules = "only"
        operation.pathspecs = () if words[0] == "foreach" else operation.pathspecs
    _moves_tree(call)


def _checkout_index(call: Call) -> None:
    options = parse_options(call.arguments, "--prefix --stage")
    if options.has("--stdin"):
        call.may_write_anything()
    if options.has("-f --force") and not options.has("--prefix --temp"):
        _record(call, "discard", _UNSTAGED, options.operands or ["."])


def _read_tree(call: Call) -> None:
    options = parse_options(call.arguments)
    if options.has("-u") and not options.has("-n --dry-run"):
        if options.has("--reset"):
            _record(call, "discard", _TRACKED)
        _merges(call)


def _after_revision(options: Options) -> tuple[list[str], bool]:
    """The pathspecs of `[revision] [--] paths`, and whether the first may be the revision."""
    if options.dashes_at is not None:
        return options.operands[options.dashes_at :], False
    return options.operands, True


def _reset(call: Call) -> None:
    options = parse_options(call.arguments)
    if options.has("--hard"):
        _record(call, "discard", _TRACKED)
    if options.has("--hard --merge --keep"):
        _moves_tree(call)
    elif not options.has(f"--soft {_ASKS}"):
        pathspecs, unsure = _after_revision(options)
        if operation := _record(call, "unstage", _STAGED, pathspecs):
            operation.may_name_revision = unsure and bool(pathspecs)


def _rebase(call: Call) -> None:
    if parse_options(call.arguments).has("--abort --skip"):
        _record(call, "discard", _TRACKED)
    _integrates(call)


def _integrates(call: Call) -> None:
    options = parse_options(call.arguments)
    asked = [word for word in call.arguments if word in ("--autostash", "--no-autostash")]
    may_stash = asked[-1:] != ["--no-autostash"] and not options.has(f"{RESUMES} --dry-run")
    if may_stash and (operation := _record(call, "stash", _TRACKED)):
        operation.autostash = "yes" if asked else "by setting"
        operation.rebases = call.name == "rebase" or _rebase_option(options)
    _merges(call)


def _rebase_option(options: Options) -> bool | None:
    if options.has("--no-rebase") or options.value("--rebase") == "false":
        return False
    return options.has("-r --rebase") or None


def _checkout(call: Call) -> None:
    new_branch = "-b -B --orphan"
    options = parse_options(call.arguments, new_branch)
    pathspecs, unsure = _after_revision(options)
    may_be_branch = unsure and len(pathspecs) == 1
    is_forced_switch = (
        may_be_branch and options.has("-f --force") and not _is_path(call, pathspecs[0])
    )
    if not pathspecs or is_forced_switch or options.has(f"{new_branch} --detach"):
        _switch(call)
    elif not options.has(_ASKS):
        from_commit = options.dashes_at or (
            unsure and pathspecs[1:] and not _is_path(call, pathspecs[0])
        )
        if operation := _record(call, "discard", _TRACKED if from_commit else _UNSTAGED, pathspecs):
            operation.may_name_revision = unsure
        if may_be_branch:
            _moves_tree(call)


def _is_path(call: Call, word: str) -> bool:
    return os.path.lexists(call.path(word)) or any(mark in word for mark in "*?[:")


def _switch(call: Call) -> None:
    if parse_options(call.arguments, "-b -B -c -C").has("-f --force --discard-changes"):
        _record(call, "discard", _TRACKED)
    _moves_tree(call)


def _restore(call: Call) -> None:
    options = parse_options(call.arguments, "-s --source")
    if options.has(_ASKS) or not options.operands:
        return
    staged = options.has("-S --staged")
    if staged and not options.has("-W --worktree"):
        _record(call, "unstage", _STAGED, options.operands)
    else:
        states = _TRACKED if staged or options.has("-s --source") else _UNSTAGED
        _record(call, "discard", states, options.operands)


def _clean(call: Call) -> None:
    options = parse_options(call.arguments, "-e --exclude")
    if options.has("-n --dry-run -i --interactive") or not options.has("-f --force"):
        return
    states = _UNTRACKED | _IGNORED if options.has("-x") else _UNTRACKED
    states = _IGNORED if options.has("-X") else states
    if operation := _record(call, "discard", states, options.operands or ["."]):
        operation.enters_new_folders = options.has("-d") or bool(options.operands)
        operation.excluded = tuple(options.values("-e --exclude"))


def _stash(call: Call) -> None:
    options = parse_options(call.arguments, "-m --message")
    named = call.arguments and not call.arguments[0].startswith("-")
    verb, *pathspecs = options.operands if named else ["push", *options.operands]
    if verb in ("pop", "apply", "branch"):
        _merges(call)
    elif verb in ("push", "save") and not options.has(_ASKS):
        states = _STAGED if options.has("-S --staged") else _TRACKED
        if options.has("-u --include-untracked -a --all"):
            states |= _UNTRACKED | _IGNORED if options.has("-a --all") else _UNTRACKED
        _record(call, "stash", states, pathspecs if verb == "push" else ())


def _add(call: Call) -> None:
    options = parse_options(call.arguments)
    if options.has(f"-n --dry-run -N --intent-to-add -i {_ASKS}"):
        return
    if options.operands or options.has("-A --all -u --update"):
        states = _UNSTAGED if options.has("-u --update") else _UNSTAGED | _UNTRACKED
        _record(call, "stage", states, options.operands)


def _commit(call: Call) -> None:
    options = parse_options(call.arguments, COMMIT_VALUED, attached="-S -u")
    if options.has("--dry-run --short --porcelain"):
        return
    if options.has("-o --only") and not options.operands:
        return
    if options.has("-i --include"):
        _record(call, "stage", _UNSTAGED, options.operands)
        options.operands.clear()
    states = _TRACKED if options.operands or options.has("-a --all") else _STAGED
    if operation := _record(call, "commit", states, options.operands):
        operation.message = "".join(options.values("-m --message")[:1])
        operation.amends = options.has("--amend")


def _rm(call: Call) -> None:
    options = parse_options(call.arguments)
    if options.has("-n --dry-run --cached") or not options.operands:
        return
    # Without force, git itself refuses to remove a file that has uncommitted changes.
    if options.has("-f --force"):
        _record(call, "discard", _TRACKED, options.operands)
    call.run(["rm", "-r", "--", *options.operands])


def _mv(call: Call) -> None:
    options = parse_options(call.arguments)
    if not options.has("-n --dry-run"):
        call.run(["mv", *([] if options.has("-f --force") else ["-n"]), "--", *options.operands])


def _apply(call: Call) -> None:
    options = parse_options(call.arguments, "-p")
    if not options.has("--check --stat --numstat --summary --cached"):
        apply_patch(call, options.operands, options.value("-p") or "1")


def _worktree(call: Call) -> None:
    options = parse_options(call.arguments)
    if options.operands[:1] == ["add"] and len(options.operands) > 1:
        call.shell.made_folders.update(map(call.path, options.operands[1:]))
    if options.operands[:1] == ["remove"] and options.has("-f --force"):
        for folder in options.operands[1:]:
            _record(call.inside(folder), "discard", _TRACKED | _UNTRACKED)


def _rev_parse(call: Call) -> None:
    if "--show-toplevel" in call.arguments and call.folder != UNKNOWN:
        checkout = find_checkout(call.folder)
        call.stdout.text = str(checkout.root) if checkout else UNKNOWN


def _merge_base(call: Call) -> None:
    if len(call.arguments) == 2 and not any(it.startswith("-") for it in call.arguments):
        call.stdout.text = MERGE_BASE + ":".join(call.arguments)


def _report(call: Call) -> None:
    if " ".join(call.words) in ("diff --name-only", "ls-files -m", "ls-files --modified"):
        call.stdout.text = _CHANGED_FILES
    for word in parse_options(call.arguments, "--output").values("--output"):
        call.writes(word, "overwrite")


_SUBCOMMANDS: dict[str, Callable[[Call], None]] = {
    **each(_LEAVES_FILES_ALONE, _report),
    **each("pull merge", _integrates),
    **each("cherry-pick revert am", _merges),
    "bisect": _moves_tree,
    "submodule": _submodule,
    "checkout-index": _checkout_index,
    "read-tree": _read_tree,
    **each("add stage", _add),
    "reset": _reset,
    "rebase": _rebase,
    "checkout": _checkout,
    "switch": _switch,
    "restore": _restore,
    "clean": _clean,
    "stash": _stash,
    "commit": _commit,
    "rm": _rm,
    "mv": _mv,
    "apply": _apply,
    "worktree": _worktree,
    "rev-parse": _rev_parse,
    "merge-base": _merge_base,
}
PROGRAMS: dict[str, Program] = {"git": _git}
