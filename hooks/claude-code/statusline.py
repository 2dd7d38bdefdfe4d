#!/usr/bin/env python3
"""`lain statusline`, without the start-up of an installed command."""

import sys

sys.path.insert(0, __file__.rpartition("/")[0])  # `python -I` leaves this folder out.
try:
    from lain_hook.status_line import main
except ImportError:
    sys.stderr.write("lain: statusline.py needs the lain_hook folder beside it.\n")
else:
    main()
