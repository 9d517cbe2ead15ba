"""From independent sources to pure, named spectra."""
