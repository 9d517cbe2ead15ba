"""A fitted model: making it, using it and storing it."""
