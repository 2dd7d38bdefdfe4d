"""Real parts for tests: repositories, coordinators, hooks and clients."""
