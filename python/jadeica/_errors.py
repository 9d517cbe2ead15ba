"""The package's exceptions and warnings."""


class InputError(ValueError):
    """The data, a file or an argument cannot be used. The message says why, and what to do."""


class ConvergenceWarning(UserWarning):
    """An algorithm stopped before it met its tolerance."""
