"""`lain path`."""

from typing import Annotated

import typer

from lain_client.here import root_here
from lain_server.common.errors import LainError
from lain_server.common.home import lain_home


def path(
    store: Annotated[bool, typer.Option("--store", help="State, indexes and logs.")] = False,
    root: Annotated[bool, typer.Option("--root", help="This checkout's root.")] = False,
    hooks: Annotated[bool, typer.Option("--hooks", help="The hook scripts and plugin.")] = False,
    extensions: Annotated[bool, typer.Option("--extensions", help="What is indexed.")] = False,
) -> None:
    """Print one path, or the indexed file extensions."""
    if store + root + hooks + extensions != 1:
        raise LainError("Give exactly one of --store, --root, --hooks and --extensions.")
    if store:
        print(lain_home())
    elif root:
        print(root_here())
    elif hooks:
        from lain_client.wiring.scripts import hooks_folder

        print(hooks_folder())
    else:
        from lain_server.languages.registry import indexed_extensions

        print("\n".join(sorted(each.lstrip(".") for each in indexed_extensions())))
