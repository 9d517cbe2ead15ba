"""The thresholds of the search for the highest order that reproduces. See also `counting`."""

from __future__ import annotations

from .. import _core

# With fewer, no component is left over to show the noise.
FEWEST_SAMPLES = 4
# Each half needs four samples to tell a wild cell from a band.
FEWEST_TO_SPLIT = 8
# The orders tried at first, and at most. JADE's time grows with the fourth power.
FIRST_LIMIT, LAST_LIMIT = 12, 64
# An odd number of splits has a majority. More are drawn only if these disagree.
SPLITS, MORE_IF_DIVIDED = 5, 10

# Noise of this Durbin-Watson value is white, and a component under this one is smooth.
WHITE, SMOOTH = 1.5, 1.0

# Screening. Large rays hide small ones, and use up the orders that would predict them.
SCREENING_ROUNDS = 6
# While the last few orders each add this much shared variance, more may lie beyond them.
LAST_ORDERS, STILL_SHARING = 3, 0.25
# Rays strike anywhere. Hits in one variable are a band if chance gives so many less often.
CHANCE_OF_HITS = 0.05
# In an EEM, a wild cell stands this share of its excess above the cells on the other axis too.
STANDS_ALONE = 0.8
# Noise is levelled from the start if what is over twice the median is this share of the variation.
LOUD_NOISE, NOISE_MATTERS = 2.0, 0.25
# The loudest variables hide the next ones, so the weights are measured again.
LEVELLING_ROUNDS = 2
# From this many samples on, what one half leaves of the other is noise, and not further sources.
ENOUGH_SAMPLES = 16
# Variables and samples count as noisy at these multiples of the median.
NOISY_VARIABLE, NOISY_SAMPLE = 2.5, 1.5
# On a noise floor, the eigenvalues after the answer differ by less than this factor.
FLAT_FLOOR = 2.5

# Votes. Halves that agree this well put the source from all the samples at |r| of about 0.87.
PASS = 0.6
# A clear answer agrees this well, in this share of the splits.
CLEAR_AGREEMENT, CLEAR_SHARE = 0.85, 0.9
# One pair of random vectors in a thousand exceeds this many deviations of Fisher's z.
CHANCE_DEVIATIONS = 3.3
# An order past the answer hints at one more, weak source if it reaches this agreement and this
# share of chance's, or passes in this share of the splits.
HINT, HINT_OF_CHANCE, HINT_SHARE = 0.3, 0.8, 0.15
# Spikes that agree this well would mislead the eye, and are worth a sentence.
MISLEADING_SPIKES = 0.5
# Shared directions are counted this many orders past the answer, where weak sources would be.
LOOK_AHEAD = 4

COMPARISON_LIMITS = _core.ComparisonLimits(
    # An order whose subspaces agree less than this cannot reach PASS.
    worth_separating=0.5,
    # Well above chance for any usual number of variables.
    shared=0.8,
    # A real narrow band keeps its flanks and its other bands. A spike keeps not even a hint.
    survives=HINT,
)
SPIKE_LIMITS = _core.SpikeLimits(
    # Twice the usual noise, which sampling does not explain.
    loud=4.0,
    # Less could not have become the order's last component.
    matters=0.01,
    # Spikes are local.
    loudest=0.12,
    # Halfway between the mean leverage and the greatest.
    leverage=0.5,
    # A band's lesser side is only the noise on it.
    two_sided=0.15,
    # A source is plainly there in at least a few samples.
    present=0.2,
    fewest_rows=3,
)
