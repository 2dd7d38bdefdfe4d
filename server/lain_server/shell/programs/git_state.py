"""What commands do to the git state that agents share: branches, commits and the stash stack."""

from collections.abc import Callable
from dataclasses import replace

from lain_server.shell.call import Call, Program, each
from lain_server.shell.effects import StateAction, StateChange
from lain_server.shell.options import Options, parse_options
from lain_server.shell.words import UNKNOWN

COMMIT_VALUED = "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer"
STRATEGY_VALUED = "-s -X -x -m -F --strategy --strategy-option --exec --onto --depth"
RESUMES = "--continue --abort --skip --quit --edit-todo --show-current-patch"
_HEADS = "refs/heads/"


def note_git(call: Call, settings: tuple[str, ...]) -> None:
    """`call` starts at the subcommand, and `settings` are the values of `git -c`."""
    known = len(call.effects.state)
    if subcommand := _SUBCOMMANDS.get(call.name):
        subcommand(call)
    for change in call.effects.state[known:]:
        change.command, change.settings = f"git {change.command}", settings


def note_lain_commit(call: Call) -> None:
    if not parse_options(call.arguments, "-m -F --message --file").has("--dry-run --help"):
        _record(call, "commit", command="lain commit")


def _record(
    call: Call, action: StateAction, target: str = "", branch: str = "", command: str = ""
) -> StateChange:
    folder = call.shell.start if call.folder == UNKNOWN else call.folder
    change = StateChange(command or call.name, action, folder, target, branch)
    if call.folder == UNKNOWN:
        call.may_write_anything()
    else:
        call.effects.state.append(change)
    return change


def _switch(call: Call) -> None:
    creating, forcing = "-b -c --create --orphan", "-B -C --force-create"
    options = parse_options(call.arguments, f"{creating} {forcing}")
    operands = options.operands
    has_paths = call.name == "checkout" and (
        len(operands) > 1 or (options.dashes_at is not None and options.dashes_at < len(operands))
    )
    if has_paths or options.has("-p --patch --ours --theirs --pathspec-from-file"):
        return
    target = "@{-1}" if operands == ["-"] else next(iter(operands), "")
    if name := options.value(f"{creating} {forcing}"):
        if options.has(forcing):
            _record(
                call,
                "move",
                target or "HEAD",
                name,
                f"{call.name} -{'B' if options.has('-B') else 'C'}",
            )
        _record(call, "switch", target or "HEAD", name).flags = {"creates"}
    elif options.has("-d --detach"):
        _record(call, "switch", target or "HEAD").flags = {"detaches"}
    elif target not in ("", "HEAD", "@"):
        may_be_path = call.name == "checkout" and options.dashes_at is None
        _record(call, "switch", target).flags = {"may be path"} if may_be_path else set()


def _commit(call: Call) -> None:
    options = parse_options(call.arguments, COMMIT_VALUED, attached="-S -u")
    if options.has("--amend"):
        _record(call, "amend", command="commit --amend")
    elif not options.has("--dry-run --short --porcelain"):
        _record(call, "commit")


def _adds_commits(call: Call) -> None:
    if not parse_options(call.arguments).has("--abort --quit -n --no-commit --squash"):
        _record(call, "merge" if call.name == "merge" else "commit")


def _reset(call: Call) -> None:
    options = parse_options(call.arguments)
    if len(options.operands) == 1 and options.dashes_at != 0 and not options.has("-p --patch"):
        change = _record(call, "move", options.operands[0])
        if not options.has("--hard --merge --keep"):
            change.flags = (
                {"keeps files", "keeps index"} if options.has("--soft") else {"keeps files"}
            )
        if options.dashes_at is None and not options.has("--soft --hard --merge --keep"):
            change.flags.add("may be path")


def _rebase(call: Call) -> None:
    options = parse_options(call.arguments, STRATEGY_VALUED.replace("-m ", ""), attached="-r -S")
    if options.has(RESUMES):
        return
    operands = [""] * options.has("--root") + options.operands or ["@{upstream}"]
    if operands[1:]:
        _record(call, "switch", operands[1])
    change = _record(call, "rebase", "@{-1}" if operands[0] == "-" else operands[0])
    if options.has(
        "-i --interactive -f --force-rebase --no-ff --onto --root --autosquash --signoff -x --exec"
    ):
        change.flags = {"forced"}


def _pull(call: Call) -> None:
    options = parse_options(call.arguments, STRATEGY_VALUED, attached="-r")
    if options.has("--ff-only --no-rebase") or options.value("--rebase") == "false":
        _record(call, "merge")
        return
    upstream = "/".join(options.operands[:2]) if options.operands[1:] else "@{upstream}"
    change = _record(call, "rebase", upstream.removeprefix("./"))
    change.flags = set() if options.has("-r --rebase") else {"by setting"}


def _rewrites_all(call: Call) -> None:
    _record(call, "rebase").flags = {"forced"}


def _branch(call: Call) -> None:
    options = parse_options(call.arguments, "-u --set-upstream-to --sort --format --contains")
    names, is_forced = options.operands, options.has("-f --force -D -M -C")
    if options.has("-d -D --delete"):
        for name in names if is_forced and not options.has("-r --remotes") else ():
            _record(call, "delete", "", name, "branch -D")
    elif options.has("-m -M --move -c -C --copy") and names:
        old = names[0] if names[1:] else ""
        if is_forced:
            _record(call, "move", old or "HEAD", names[-1], "branch -M")
        if options.has("-m -M --move"):
            _record(call, "rename", old, names[-1], "branch -m")
    elif is_forced and names:
        _record(call, "move", names[1] if names[1:] else "HEAD", names[0], "branch -f")


def _update_ref(call: Call) -> None:
    options = parse_options(call.arguments, "-m")
    ref, *values = options.operands or [""]
    if ref == "refs/stash" and options.has("-d"):
        _record(call, "clear")
    elif ref == "HEAD" or ref.startswith(_HEADS):
        branch = "" if ref == "HEAD" else ref.removeprefix(_HEADS)
        if options.has("-d"):
            _record(call, "delete", "", branch)
        elif values:
            _record(call, "move", values[0], branch).flags = {"keeps files", "keeps index"}


def _symbolic_ref(call: Call) -> None:
    operands = parse_options(call.arguments, "-m").operands
    if len(operands) == 2 and operands[0] == "HEAD":
        _record(call, "switch", operands[1].removeprefix(_HEADS))


def _bisect(call: Call) -> None:
    """Once it has begun, each step only goes on from a HEAD that is detached already."""
    if call.arguments[:1] == ["start"] and "--no-checkout" not in call.arguments:
        _record(call, "switch", UNKNOWN).flags = {"detaches"}


def _push(call: Call) -> None:
    options = parse_options(call.arguments, "-o --push-option --repo")
    if options.has("-n --dry-run"):
        return
    remote, *refspecs = options.operands or [""]
    for refspec in refspecs or ["HEAD"]:
        source, _, destination = refspec.removeprefix("+").partition(":")
        is_forced = options.has("-f --force --force-with-lease") or refspec.startswith("+")
        if is_forced and source:
            name = (destination or source).removeprefix(_HEADS)
            change = _record(call, "push", source, "" if name == "HEAD" else name, "push --force")
            change.remote = remote


def _stash(call: Call) -> None:
    options = parse_options(call.arguments, "-m --message")
    named = call.arguments and not call.arguments[0].startswith("-")
    verb, *operands = options.operands if named else ["push"]
    command = f"stash {verb}"
    if verb == "branch" and operands:
        _record(call, "switch", "HEAD", operands.pop(0), command).flags = {"creates"}
    entry = next(iter(operands), "0")
    if verb in ("pop", "branch"):
        _record(call, "pop", entry, command=command)
    elif verb == "apply":
        _record(call, "apply", entry, command=command)
    elif verb == "drop":
        _record(call, "drop", entry, command=command)
    elif verb == "clear":
        _record(call, "clear", command=command)
    elif verb in ("push", "save", "store"):
        _record(call, "stash")


def _forge(call: Call) -> None:
    """GitHub's and GitLab's commands, some of which check out a branch."""
    options = parse_options(call.arguments, "-R --repo -b --branch -t --subject --body -n --name")
    words = " ".join(options.operands[:2])
    if "--help" in call.arguments or not _checks_out(words, options):
        call.may_write_anything()
        return
    name = options.value("-b --branch") if "merge" not in words else ""
    command = f"{call.name} {'co' if words.startswith('co ') else words}"
    _record(call, "switch", UNKNOWN, name, command)
    folder = call.shell.start if call.folder == UNKNOWN else call.folder
    call.effects.moved_trees.append(folder)
    if options.has("-f --force"):
        replace(call, folder=folder).run(["git", "reset", "--hard"])


def _checks_out(words: str, options: Options) -> bool:
    if words == "pr merge":  # It leaves the branch that it deletes.
        return options.has("-d --delete-branch") and not options.operands[2:]
    if words == "issue develop":
        return options.has("-c --checkout")
    return words in ("pr checkout", "pr co", "mr checkout") or words.startswith("co ")


_SUBCOMMANDS: dict[str, Callable[[Call], None]] = {
    **each("switch checkout", _switch),
    **each("merge cherry-pick revert am", _adds_commits),
    **each("filter-branch filter-repo", _rewrites_all),
    "commit": _commit,
    "reset": _reset,
    "rebase": _rebase,
    "pull": _pull,
    "branch": _branch,
    "update-ref": _update_ref,
    "symbolic-ref": _symbolic_ref,
    "bisect": _bisect,
    "push": _push,
    "stash": _stash,
}
PROGRAMS: dict[str, Program] = each("gh glab", _forge)
