"""What stands in the way of a write, and who is told when work is overwritten anyway."""
