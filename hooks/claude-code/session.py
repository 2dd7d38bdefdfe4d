#!/usr/bin/env python3
"""Every other event. Usage: session.py [--client NAME]"""

import sys

sys.path.insert(0, __file__.rpartition("/")[0])  # `python -I` leaves this folder out.
try:
    from lain_hook.relay import main
except ImportError:
    sys.stderr.write("lain: session.py needs the lain_hook folder beside it.\n")
else:
    main("session", sys.argv[1:])
