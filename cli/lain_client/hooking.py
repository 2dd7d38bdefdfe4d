"""`lain hooks claim` and `lain hooks release` with no path, which are the hook scripts."""

import sys

from lain_hook import relay


def act_as_hook(script: str) -> None:
    if sys.stdin and sys.stdin.isatty():
        sys.exit("lain: Name a file with --path, or pipe in a hook's payload.")
    relay.main(script, [])
