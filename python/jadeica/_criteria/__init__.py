"""The criteria of Jouan-Rimbaud Bouveresse et al. (2012), each with an automatic reading."""
