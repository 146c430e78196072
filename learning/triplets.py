"""The one convention for the three pairs of a similarity query."""

from learning.arrays import Floats


def opposite_differences(shown: Floats) -> Floats:
    """For three trajectories (3, ...): row i is the difference within the pair that leaves i out."""
    return shown[[1, 2, 0]] - shown[[2, 0, 1]]
