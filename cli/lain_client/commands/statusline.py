"""`lain statusline`. With no option, `main` answers it before typer is loaded."""

from lain_hook import status_line


def statusline() -> None:
    """Print one line for a client's status line: peers, conflicts and breaks."""
    status_line.main()
