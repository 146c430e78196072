"""Whether a pool can answer a question: which descriptors move together, and which trajectories are odd."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from learning.arrays import Floats, Ints
from learning.attention.descriptors import Measure
from learning.attention.paths import Paths
from learning.worlds.pool import Pool

# From this correlation on, two measures order nearly every triplet alike, and a finding names them both.
CONFOUNDED = 0.9
_FEWEST = 10  # trajectories, for a correlation or an outlier to mean anything
_STILL = 0.02  # of the extent of the pool's larger movements
_STILL_DEGREES = 2.0
_FAR_OUT = 4.0  # interquartile ranges beyond the quartiles; Tukey's "far out" begins at 3


class Confound(NamedTuple):
    first: str
    second: str
    correlation: float


def correlations(measures: Sequence[Measure], kept: Ints) -> Floats:
    """(k, k) between measures of one value each, over the `kept` trajectories; 0 for one that is constant."""
    scores = np.reshape([each.standardised()[kept, 0] for each in measures], (len(measures), len(kept)))
    scores = scores - scores.mean(axis=1, keepdims=True)
    scores /= np.maximum(np.linalg.norm(scores, axis=1, keepdims=True), 1e-9)
    return np.asarray(scores @ scores.T)


def confounds(measures: Sequence[Measure], kept: Ints) -> list[Confound]:
    """The pairs that no study on these trajectories could tell apart, the closest first."""
    matrix = correlations(measures, kept)
    pairs = [
        Confound(measures[one].descriptor, measures[other].descriptor, float(matrix[one, other]))
        for one, other in combinations(range(len(measures)), 2)
        if abs(matrix[one, other]) >= CONFOUNDED and len(kept) >= _FEWEST
    ]
    return sorted(pairs, key=lambda pair: -abs(pair.correlation))


def motionless(paths: Paths) -> list[int]:
    """The trajectories in which no traced point goes anywhere, and the hand does not tilt."""
    if paths.traced.shape[1] == 1:
        return []
    points = (paths.traced, *paths.others.values())
    extents = np.max([np.linalg.norm(np.ptp(each, axis=1), axis=-1) for each in points], axis=0)
    still = (extents <= _STILL * np.quantile(extents, 0.9)) & (np.ptp(paths.tilts, axis=1) < _STILL_DEGREES)
    return [int(index) for index in np.flatnonzero(still)]


def duplicates(pool: Pool) -> dict[int, int]:
    """For each trajectory that repeats an earlier one, value for value, that earlier one."""
    firsts, found = dict[bytes, int](), {}
    for index in range(len(pool)):
        rows = pool.rows(index)
        times = b"" if pool.row_times is None else pool.row_times[rows].round(3).tobytes()
        if (first := firsts.setdefault(pool.states[rows].tobytes() + times, index)) != index:
            found[index] = first
    return found


def outliers(measures: Sequence[Measure]) -> dict[int, Measure]:
    """The trajectories that lie far from all the rest in some measure, each with the first such measure."""
    found = dict[int, Measure]()
    for measure in measures:
        low, high = np.quantile(measure.values, (0.25, 0.75))
        beyond = np.maximum(low - measure.values, measure.values - high)
        far = np.flatnonzero(beyond > _FAR_OUT * (high - low))
        # Where many lie far out, they are a kind of trajectory, such as those that pause, and no accident.
        if len(beyond) >= _FEWEST and high > low and len(far) <= max(1, 0.05 * len(beyond)):
            found = dict.fromkeys(far.tolist(), measure) | found
    return found
