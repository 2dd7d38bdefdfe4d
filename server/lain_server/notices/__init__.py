"""What lain says, and the outbox that it waits in."""
