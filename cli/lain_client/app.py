"""The table of commands, and how their failures reach the user."""

import errno
import importlib
import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from lain_hook import Unavailable
from lain_hook.target import home
from lain_server import __version__
from lain_server.common.errors import LainError

# Each is the function of that name in the module of that name, with "_" for "-".
COMMANDS = (
    "setup",
    "doctor",
    "demo",
    "status",
    "statusline",
    "board",
    "diff",
    "run",
    "commit",
    "undo",
    "impact",
    "forecast",
    "boundaries",
    "trace",
    "smoke",
    "gate",
    "log",
    "restore",
    "call",
    "path",
    "start",
    "stop",
    "server",
    "mcp",
)
HOOK_COMMANDS = ("claim", "release", "pre-commit", "overlap-check")
_PASSES_ARGUMENTS_ON = {
    "trace": {"allow_interspersed_args": False, "ignore_unknown_options": True},
    "run": {"allow_interspersed_args": False},
}
_HOME_ADVICE = (
    ". This shell cannot write lain's home, as happens in a sandbox. Run the command outside the "
    "sandbox, or check LAIN_HOME."
)


def run(arguments: Sequence[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        create_app(arguments)(arguments, prog_name="lain")
    except (LainError, Unavailable) as error:
        sys.exit(f"lain: {error}")
    except OSError as error:
        is_refused = error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
        in_home = is_refused and str(error.filename).startswith(home())
        sys.exit(f"lain: {error}{_HOME_ADVICE if in_home else ''}")
    except SystemExit as leaving:
        # A usage error would exit with 2, which blocks the edit when the command is a hook.
        if leaving.code == 2 and hasattr(leaving.__context__, "format_message"):
            sys.exit(1)
        raise


def create_app(arguments: Sequence[str] = ()) -> typer.Typer:
    """Loads only the command that `arguments` name, or every command if they name none."""
    app = _group("File claims and an impact gate for several coding agents on one repository.")
    app.callback()(_options)
    first, second, *_ = *arguments, "", ""
    if first != "hooks":
        _register(app, COMMANDS, first)
    if first not in COMMANDS:
        hooks = _group("Claim files and guard commits, from scripts and git hooks.")
        _register(hooks, HOOK_COMMANDS, second)
        app.add_typer(hooks, name="hooks")
    return app


def _group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def _register(group: typer.Typer, names: Sequence[str], wanted: str) -> None:
    for name in [wanted] if wanted in names else names:
        identifier = name.replace("-", "_")
        module = importlib.import_module(f"lain_client.commands.{identifier}")
        command = group.command(name, context_settings=_PASSES_ARGUMENTS_ON.get(name))
        command(getattr(module, identifier))


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"lain {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    pass
