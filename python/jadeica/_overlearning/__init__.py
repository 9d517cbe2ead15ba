"""Which components to trust."""
