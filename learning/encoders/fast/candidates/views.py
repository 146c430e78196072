"""A view is one way of comparing trajectories: a few numbers for each, whose distance is the difference.

A single term is a view of one number, and the course of the hand's path is a view of a dozen. Every view
is scaled to a total variance of 1.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from learning.arrays import Floats
from learning.components import leading_directions
from learning.encoders.fast.candidates.broad import standardised
from learning.encoders.fast.candidates.channels import Channels
from learning.encoders.fast.candidates.descriptors import first_impression
from learning.encoders.fast.candidates.variants import ROUNDING
from learning.encoders.fast.features.outputs import Mix, Outputs, combined, mapped
from learning.encoders.fast.features.surface import Source
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.settings import FastSettings
from learning.encoders.landmarks import Landmarks
from learning.errors import SirlError
from learning.trajectories import LARGEST_VALUE


@dataclass(frozen=True, eq=False)
class View:
    mix: Mix
    values: Floats  # (k, n) of the mix, less their mean

    def through(self, matrix: Floats) -> "View":
        """The view's numbers through `matrix` (rows, k)."""
        return View(mapped(matrix, self.mix), matrix @ self.values)

    def first(self, count: int) -> "View":
        return self.through(np.eye(len(self.values))[:count])

    def times(self, factor: float) -> "View":
        return self.through(factor * np.eye(len(self.values)))

    @property
    def size(self) -> float:
        """The root of its total variance."""
        return float(np.sqrt((self.values**2).mean(axis=1).sum()))


def view_of(source: Source, outputs: Outputs, most_columns: int) -> View | None:
    """The main directions of a source's outputs, unless they overflow or vary by rounding alone."""
    values = outputs.one(source)
    if not np.abs(values).max() < LARGEST_VALUE:
        return None
    mean = values.mean(axis=1, keepdims=True)
    variances, directions = leading_directions(values - mean, most_columns)
    size = np.sqrt(variances.sum())
    if not ROUNDING * np.abs(mean).max() + 1e-9 < size:
        return None
    return View({source: directions / size}, (directions / size).astype(values.dtype) @ (values - mean))


def main_directions(weighted: Iterable[tuple[View, float]], count: int) -> View:
    """At most `count` numbers that best keep the sum of these views' weighted squared distances."""
    views, weights = zip(*weighted, strict=True)
    scales = np.repeat(np.sqrt(weights), [len(view.values) for view in views])
    values = np.concatenate([view.values for view in views]) * scales[:, None]
    directions = leading_directions(values, count, kept=1 - 1e-9)[1]
    return View(combined(directions * scales, [view.mix for view in views]), directions @ values)


def side_by_side(views: Sequence[View]) -> View:
    values = np.concatenate([view.values for view in views])
    return View(combined(np.eye(len(values)), [view.mix for view in views]), values)


def first_guess(outputs: Outputs, channels: Channels, landmarks: Landmarks, settings: FastSettings) -> View:
    """What people are likely to go by, judged without any answer."""
    if not channels.spread.any():
        raise SirlError("Every channel is constant, so nothing tells these trajectories apart.")
    everything = standardised(np.flatnonzero(channels.spread), channels)
    summaries = {"mean": 0.6, "first": 0.2, "last": 0.2} if channels.moving.any() else {"mean": 1.0}
    named: list[tuple[Source, float]] = [
        *first_impression(landmarks, channels, min(outputs.motion.steps, settings.track_steps))
    ]
    unnamed: list[tuple[Source, float]] = [
        (Term(everything, "value", name), w) for name, w in summaries.items()
    ]
    columns = max(settings.view_columns, settings.dimensions)
    for sources in (named, unnamed):
        views = [
            (view, weight) for source, weight in sources if (view := view_of(source, outputs, 2 * columns))
        ]
        if views:
            guess = main_directions(views, columns)
            return guess.times(1 / guess.size)
    raise SirlError("These trajectories differ too little for any embedding to tell them apart.")
