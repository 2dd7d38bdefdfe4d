"""The `lain` command."""

import sys

_HOOK_SCRIPTS = {("hooks", "claim"): "pre", ("hooks", "release"): "post"}


def main() -> None:
    arguments = sys.argv[1:]
    # Wired as a hook, the command runs on every edit, and has no options for typer to parse.
    if len(arguments) == 2 and (script := _HOOK_SCRIPTS.get((arguments[0], arguments[1]))):
        from lain_client.hooking import act_as_hook

        act_as_hook(script)
    if arguments == ["statusline"]:
        from lain_hook import status_line

        status_line.main()
    from lain_client.app import run

    run(arguments)
