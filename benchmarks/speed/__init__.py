"""How fast lain is. Each figure compares it with a baseline that is measured in the same run."""
