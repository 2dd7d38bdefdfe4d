"""The checkout that a command runs in, and paths as they are typed there."""

import os
from pathlib import Path

from lain_server.common.errors import LainError
from lain_server.repo.checkout import Checkout, find_checkout


def checkout_here() -> Checkout | None:
    try:
        return find_checkout(".")
    except FileNotFoundError:
        raise LainError("The current folder no longer exists. Change to another.") from None


def root_here() -> Path:
    if checkout := checkout_here():
        return checkout.root
    raise LainError("This folder is not in a git checkout. Change to one, or run `git init`.")


def from_here(path: str) -> str:
    """A path counts from this folder, as for git, unless only the checkout's root has it."""
    if os.path.isabs(path):
        return path
    if os.path.lexists(path):
        return os.path.join(os.getcwd(), path)
    checkout = checkout_here()
    if not path or not checkout or os.path.lexists(checkout.root / path.replace("\\", "/")):
        return path
    return os.path.join(os.getcwd(), path)
