"""The choices that the command line offers. It must not wait for NumPy to list them."""

ALGORITHMS = ("jade", "fastica", "infomax")
CRITERIA = ("blocks", "durbin-watson", "ssr", "westad", "westad-cv", "sonic", "kmo", "compression")
FIGURE_FORMATS = ("png", "svg", "pdf")
KINDS = ("spectra", "recording")
ORIENTATIONS = ("rows", "columns", "eem")
