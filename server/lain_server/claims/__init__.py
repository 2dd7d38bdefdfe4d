"""Who holds which file, and who waits for it."""
