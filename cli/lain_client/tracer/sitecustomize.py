"""Copied beside `lain_recorder.py` onto PYTHONPATH, so that every interpreter runs it at start.

It must compile on any Python, however old, because the traced command may start one.
"""

import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))
_recorder = __import__("lain_recorder") if sys.hexversion >= 0x03070000 else None
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]

# This file hides the user's own sitecustomize, which must still run.
_this = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as error:
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
finally:
    sys.modules.setdefault("sitecustomize", _this)
    if _recorder:
        _recorder.start(_folder)
