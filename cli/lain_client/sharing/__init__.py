"""What `lain diff`, `commit`, `run` and `undo` do with the user's own git."""
