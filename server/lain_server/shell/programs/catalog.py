"""Every program that is known. Any other may write anything."""

import re

from lain_server.shell.call import Call, Program
from lain_server.shell.programs import (
    editors,
    files,
    find,
    formatters,
    git,
    git_state,
    readers,
    test_runners,
    wrappers,
)

_PROGRAMS: dict[str, Program] = {
    name: program
    for module in (
        editors,
        files,
        find,
        formatters,
        git,
        git_state,
        readers,
        test_runners,
        wrappers,
    )
    for name, program in module.PROGRAMS.items()
}
_VERSION = re.compile(r"(?<=^python)[\d.]+$|(?<=.)@[\w.]+$")


def program_named(name: str) -> Program:
    return _PROGRAMS.get(_VERSION.sub("", name), Call.may_write_anything)
