"""`python -m lain_server`: the coordinator without the command line's start-up cost."""

import argparse
import sys

from lain_server.api.serve import serve
from lain_server.common.errors import LainError


def main() -> None:
    parser = argparse.ArgumentParser("python -m lain_server")
    parser.add_argument("--port", type=int, default=9999)
    parser.add_argument("--bind", default="127.0.0.1")
    parser.add_argument("--workspace", action="append", default=[])
    parser.add_argument("--background", action="store_true")
    options = parser.parse_args()
    try:
        serve(options.port, options.bind, options.workspace, options.background)
    except LainError as error:
        sys.exit(f"lain: {error}")


if __name__ == "__main__":
    main()
