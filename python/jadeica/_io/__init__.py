"""Reading data from files, and writing files safely."""
