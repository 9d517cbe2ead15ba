"""What makes a cell wild, while the order is chosen and in new spectra alike."""

from __future__ import annotations

from .. import _core

WILD_LIMITS = _core.WildLimits(
    # Noise, even with heavy tails, does not outgrow its variable's other large values so far.
    over_variable=5.0,
    # Ten deviations of Gaussian noise, so that a noisy sample has no wild cells.
    over_row=15.0,
    # A ray lights one pixel or two, and a band has flanks.
    shoulder=0.2,
    # So many sharp features are a line spectrum.
    most_per_row=16,
    # A component sits on such a variable, and nothing else predicts it.
    least_freedom=0.05,
)
