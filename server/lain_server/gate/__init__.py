"""Where claims meet impact: the policy, evidence and what agents are told."""
