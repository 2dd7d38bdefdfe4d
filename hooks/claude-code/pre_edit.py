#!/usr/bin/env python3
"""PreToolUse: claim the file and ask the gate. Usage: pre_edit.py [PATH]"""

import sys

sys.path.insert(0, __file__.rpartition("/")[0])  # `python -I` leaves this folder out.
try:
    from lain_hook.relay import main
except ImportError:
    sys.stderr.write("lain: pre_edit.py needs the lain_hook folder beside it.\n")
else:
    main("pre", sys.argv[1:])
