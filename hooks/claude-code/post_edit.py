#!/usr/bin/env python3
"""The PostToolUse family: release the file, report the impact. Usage: post_edit.py [PATH]"""

import sys

sys.path.insert(0, __file__.rpartition("/")[0])  # `python -I` leaves this folder out.
try:
    from lain_hook.relay import main
except ImportError:
    sys.stderr.write("lain: post_edit.py needs the lain_hook folder beside it.\n")
else:
    main("post", sys.argv[1:])
