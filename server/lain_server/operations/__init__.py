"""What happens on a read, a write, a turn's end or a claim. Only it sees the whole coordinator."""
