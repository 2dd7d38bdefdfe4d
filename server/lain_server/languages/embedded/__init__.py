"""Formats that hold another language's code: components, notebooks and scripts with a shebang."""
