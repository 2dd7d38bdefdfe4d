"""Share agents, claims and events between machines, through PostgreSQL."""
