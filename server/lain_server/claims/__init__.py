"""Agents, conflict rules, recent work and their stores."""
