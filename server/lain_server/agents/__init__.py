"""Who is working, how two agents are related, and the log of what they did."""
