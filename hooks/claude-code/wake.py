#!/usr/bin/env python3
"""Wake an idle window, by exiting with 2 and the news on stderr."""

import sys

sys.path.insert(0, __file__.rpartition("/")[0])  # `python -I` leaves this folder out.
try:
    from lain_hook.relay import wake
except ImportError:
    sys.stderr.write("lain: wake.py needs the lain_hook folder beside it.\n")
else:
    wake()
