"""Every interpreter that starts in a scratch copy runs this, after its editable installs.

It must compile on any Python 3, because the command may start an old one.
"""

import os
import sys
from typing import Any

_CHECKOUT, _COPY = os.environ.get("LAIN_COPY_OF", ""), os.environ.get("LAIN_COPY", "")


def _moved(path: str) -> str:
    """The copy's path, unless that only leads back, as into a virtual environment."""
    real = os.path.realpath(path)
    if not (real + "/").startswith(_CHECKOUT + "/") or (real + "/").startswith(_COPY + "/"):
        return path
    moved = _COPY + real[len(_CHECKOUT) :]
    is_installed = "site-packages" in real.split("/") or os.path.realpath(moved) == real
    return path if is_installed else moved


class _Finder:
    """Some editable installs leave `sys.path` alone, and bring a finder of their own."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        others = (it for it in sys.meta_path if it is not self and hasattr(it, "find_spec"))
        spec = next(filter(None, (it.find_spec(name, path, target) for it in others)), None)
        if spec and spec.has_location and spec.origin and _moved(spec.origin) != spec.origin:
            from importlib.util import spec_from_file_location

            if not os.path.exists(_moved(spec.origin)):
                raise ModuleNotFoundError("No module named " + repr(name), name=name)
            return spec_from_file_location(name, _moved(spec.origin))
        if spec and not spec.has_location and isinstance(spec.submodule_search_locations, list):
            spec.submodule_search_locations[:] = map(_moved, spec.submodule_search_locations)
        return spec


_folder = os.path.dirname(os.path.abspath(__file__))
if _CHECKOUT and _COPY:
    sys.path[:] = [_moved(it) for it in sys.path if os.path.abspath(it) != _folder]
    if any("editable" in (str(it) + getattr(it, "__module__", "")).lower() for it in sys.meta_path):
        sys.meta_path.insert(0, _Finder())

    # This file hides the user's own sitecustomize, which must still run.
    _this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", _this)
