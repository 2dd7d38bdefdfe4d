"""One adapter per agent client: its payloads in, its replies out."""
