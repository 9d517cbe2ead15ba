"""The package's exceptions and warnings."""

from __future__ import annotations

import importlib
from types import ModuleType


class InputError(ValueError):
    """The data, a file or an argument cannot be used. The message says why, and what to do."""


class NotFiniteError(InputError):
    """The data hold a NaN or an infinity. `cell` is its row and column, where the core found it."""

    def __init__(self, message: str, cell: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.cell = cell


class NoOrderError(InputError):
    """The number of components cannot be chosen from these data."""


class MissingExtraError(InputError, ImportError):
    """An optional library is not installed."""


class NumericalError(ValueError):
    """A computation broke down on data that had passed every check."""


class OrderWarning(UserWarning):
    """The number of components was chosen from the data, and is not clear."""


class ConvergenceWarning(UserWarning):
    """An algorithm stopped before it met its tolerance."""


class OverlearningWarning(UserWarning):
    """More components were asked for than the data can support."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Imports an optional library, or names the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module}, which comes with the '{extra}' extra: install "
            f"jadeica[{extra}] (in a clone: pip install '.[{extra}]')"
        ) from error
