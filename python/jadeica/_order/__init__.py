"""How many components the data hold."""
