"""The one convention for the three pairs of a similarity query."""

from learning.arrays import Floats


def opposite_differences(shown: Floats) -> Floats:
    """Given three trajectories (3, ...), returns in row i the difference between the other two."""
    return shown[[1, 2, 0]] - shown[[2, 0, 1]]
