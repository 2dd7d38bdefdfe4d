"""One module for each command. `lain --help` loads them all, so they import little."""
