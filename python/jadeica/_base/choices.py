"""Fixed choices of arguments. The command line must not wait for NumPy to list them."""

FIGURE_FORMATS = ("png", "svg", "pdf")
KINDS = ("spectra", "recording")
ORIENTATIONS = ("rows", "columns", "eem", "image")
SIDES = ("rows", "columns")
BASELINES = ("arpls", "airpls", "asls")
NORMS = ("area", "length", "maximum")
