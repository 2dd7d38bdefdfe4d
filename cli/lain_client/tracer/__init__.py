"""Record the calls of a command's Python processes, in whatever interpreter they use."""
