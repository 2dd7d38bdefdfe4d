"""Cases of what breaks whom, as data.

`=== title` starts a case and `--- path` a file. `«old→new»` is an edit, and `--- path → other`
moves a file. A line that ends in the comment `broken` or `check` must be reported so after the
edit, and no other line may be.
"""

import re

_EDIT = re.compile(r"«([^→]*)→([^»]*)»")
_MARK = re.compile(r"(?:#|//|/\*|<!--) (broken|check)(?: \*/}?| -->| #})?$")


def cases_in(files):
    return {
        f"{file.stem}: {title}": body
        for file in sorted(files)
        for title, body in re.findall(r"(?ms)^=== (.*?)\n(.*?)(?=^=== |\Z)", file.read_text())
    }


def trees(body):
    before, after = {}, {}
    for names, text in re.findall(r"(?ms)^--- (.*?)\n(.*?)(?=^--- |\Z)", body):
        path, _, moved = names.partition(" → ")
        before[path], after[path] = _EDIT.sub(r"\1", text).encode(), None
        after[moved or path] = _EDIT.sub(r"\2", text).encode()
    return before, after


def marked(tree):
    return {
        (path, number): mark[1]
        for path, text in tree.items()
        for number, line in enumerate((text or b"").decode().split("\n"), 1)
        if (mark := _MARK.search(line))
    }
