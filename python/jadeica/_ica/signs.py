"""The sign of each component, which ICA leaves open."""

from __future__ import annotations

import numpy as np

from .. import _core


def with_signs(model: _core.Decomposition) -> _core.Decomposition:
    """Makes the most intense value of each source positive, as the 2012 paper does. In place."""
    sources = model.sources
    for index in np.flatnonzero(sources.max(axis=1) < -sources.min(axis=1)):
        for vector in (sources[index], model.unmixing[index], model.mixing[:, index]):
            np.negative(vector, out=vector)
    return model
