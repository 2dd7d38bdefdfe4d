"""Changes that break their users, and who must hear of each."""
