"""Public sets of measured mixtures whose composition is known."""

from typing import NamedTuple

import numpy as np


class Known(NamedTuple):
    name: str
    values: np.ndarray
    count: int
    amounts: np.ndarray | None
    spectra: np.ndarray | None


def known_sets(folder):
    """Every archive in the folder that states how many chemicals it holds."""
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as archive:

            def first(*keys):
                return next((archive[key] for key in keys if key in archive), None)

            count = first("k_true", "k_literature")
            if not count:
                continue
            values, amounts = archive["X"].astype(float), first("A_true", "A_partial")
            if "included" in archive:
                values = values[archive["included"]]
                amounts = None if amounts is None else amounts[archive["included"]]
            yield Known(
                path.stem, values, int(count), amounts, first("S_true", "S_partial", "S_ref")
            )


def is_right(found, count):
    """A background is usually there too, so one more than the chemicals is right as well."""
    return count <= found <= count + 1
