"""The thresholds of `refine`. The core's `RefineLimits` says what each one means."""

from __future__ import annotations

from .. import _core

# Data whose negative part, noise aside, is this share of the whole have no non-negative sources.
NEGATIVE = 0.2
# With residuals under this share of the variation, no loud variable has hidden a source.
QUIET = 0.1
# A variable's largest residual is about this many deviations of its noise.
LARGEST_RESIDUAL = 2.5
# Noise is measured as what so many more components than the model has cannot predict.
SPARE_ORDERS = 3
# A known spectrum is in the data if the sources can imitate it this well.
IS_PRESENT = 0.9
# Closure holds if the samples' sums differ from 1 by less than this, in root mean square.
CLOSED = 0.1
# Under this ambiguity, a spectrum is worth a warning.
PINNED = 0.95
# A source with this share of its size below zero is no spectrum to the eye.
LARGE_LOBES = 0.25

REFINE_LIMITS = _core.RefineLimits(
    tolerance=0.1,
    stall=3e-3,
    # Each stage starts near its minimum only if it is a few times harder than the last.
    band_stages=[0.3, 0.1, 0.03],
    volume_stages=[0.3, 0.1, 0.03, 0.01, 0.01],
    source_tolerance=0.5,
    widest_margin=0.25,
    # Enough to hold a sharp band against the volume's pull, and too little for a broad one.
    bands_in_volume=0.3,
    smear_per_conflict=10.0,
    smear_per_sample=0.004,
    most_smear=0.2,
    chance_sharpness=30.0,
    band_doubt=2.0,
    # Scatter and backgrounds obey far less.
    nearly_a_product=0.95,
    worse_by_factor=1.2,
    worse_by_share=0.005,
)
