"""The whole job, on one data set."""
