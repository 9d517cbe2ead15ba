"""The algorithms, and the compression that comes before them."""
