#!/usr/bin/env python3
"""The plugin's MCP server: become `lain mcp`, wherever `lain` is installed."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))
from lain_hook import NotInstalled
from lain_hook.launcher import find_lain

try:
    command = [*find_lain(), "mcp"]
    os.execv(command[0], command)
except (NotInstalled, OSError) as reason:
    sys.exit(f"lain: {reason}")
