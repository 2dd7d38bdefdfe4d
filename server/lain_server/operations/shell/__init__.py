"""The guard around an agent's shell commands. Start at `guard`."""
