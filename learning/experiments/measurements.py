"""What an experiment is made of: single measurements, and the panels that arrange them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from learning.arrays import Floats


@dataclass(frozen=True)
class EncoderSpec:
    """Says which encoder to train: the method, its world, its number of answers and its seed."""

    world: str
    method: str
    budget: int  # N, the answers that it learns from; 0 for a method that uses none
    seed: int
    left_out: int | None = None  # a participant whose answers it does not get


@dataclass(frozen=True)
class Measurement:
    """One measure of one encoder."""

    spec: EncoderSpec
    measure: str
    amount: int = 0  # M, the answers that train the reward or policy on top of the encoder
    frozen: bool = True
    subject: int | None = None  # the one participant or trajectory that is measured


Results = Mapping[Measurement, Sequence[float]]  # a value for each test reward, split or the like


def by_seed(measurements: Sequence[Measurement], results: Results) -> Floats:
    """Returns (seeds,) the mean of each seed's values. It is empty if nothing could be measured."""
    values: dict[int, list[float]] = {}
    for measurement in measurements:
        values.setdefault(measurement.spec.seed, []).extend(results.get(measurement, ()))
    return np.array([np.mean(values[seed]) for seed in sorted(values) if values[seed]])


@dataclass(frozen=True)
class Curve:
    label: str
    points: Mapping[int, Sequence[Measurement]]  # by x; a point's values are averaged within each seed
    method: str | None = None  # where the whole curve is one method's


@dataclass(frozen=True)
class Panel:
    """One plot of a figure. It has curves over a numeric x or, with `categories`, marks at x = 0, 1, ..."""

    name: str  # of its files
    world: str
    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    categories: Sequence[str] = ()
    drawing: str = "chart"
    log_x: bool = False

    def measurements(self) -> Iterator[Measurement]:
        return (
            measurement for curve in self.curves for point in curve.points.values() for measurement in point
        )
