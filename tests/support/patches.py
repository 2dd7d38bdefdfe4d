"""What a patch or a checkout holds."""

import os


def changed_lines(patch):
    lines = patch.splitlines()
    return [it for it in lines if it[:1] in ("+", "-") and it[:4] not in ("+++ ", "--- ")]


def bytes_in(root):
    """Every file of a checkout: its bytes and whether it runs, or where it leads."""
    return {
        str(file.relative_to(root)): (
            os.readlink(file)
            if file.is_symlink()
            else (file.read_bytes(), os.access(file, os.X_OK))
        )
        for file in root.rglob("*")
        if ".git" not in file.relative_to(root).parts and (file.is_symlink() or file.is_file())
    }
