"""The ways in which a simulated person judges how unlike two trajectories are.

A way of judging turns features (n, f) into what the person perceives, and then the differences of those
(..., k) into one distance. Distances have about the same size in every way, so that noise counts alike.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from learning.arrays import Floats


def standardised(values: Floats) -> Floats:
    """Each column with mean 0 and standard deviation 1, unless it varies by rounding alone."""
    mean, spread = values.mean(axis=0), values.std(axis=0)
    return np.asarray((values - mean) / np.where(spread > 1e-12 + 1e-6 * np.abs(mean), spread, np.inf))


def as_they_are(features: Floats) -> Floats:
    return features


def high_or_low(features: Floats) -> Floats:
    """Each feature is seen mostly as above or below its median, and only a little by its value."""
    return standardised((features > np.median(features, axis=0)) + 0.1 * standardised(features))


def ratios_and_products(features: Floats) -> Floats:
    """The first feature's share of the first two, and the product of the last two."""
    ranges = np.ptp(features, axis=0)
    positive = 0.1 + (features - features.min(axis=0)) / np.where(ranges > 0, ranges, 1)
    share = positive[:, 0] / positive[:, :2].sum(axis=1)
    return standardised(np.column_stack([share, positive[:, -2:].prod(axis=1)]))


def on_one_scale(coordinates: Floats) -> Floats:
    """Centred, with a mean variance of 1, so that a path keeps its proportions."""
    centred = coordinates - coordinates.mean(axis=0)
    return np.asarray(centred / (centred.std() or 1))


def straight_distance(differences: Floats) -> Floats:
    return np.asarray(np.linalg.norm(differences, axis=-1))


def largest_difference(differences: Floats) -> Floats:
    return np.asarray(np.abs(differences).max(axis=-1))


def widest_gap(differences: Floats) -> Floats:
    """The greatest distance between two paths at any one moment, for differences of x, y and z in turn."""
    gaps = np.linalg.norm(differences.reshape(*differences.shape[:-1], -1, 3), axis=-1)
    return np.asarray(gaps.max(axis=-1) * np.sqrt(gaps.shape[-1] / 2))


@dataclass(frozen=True)
class Judging:
    perceive: Callable[[Floats], Floats] = standardised
    distance: Callable[[Floats], Floats] = straight_distance
    impression: str | None = None  # the property of `Impressions` that is judged in place of the features
