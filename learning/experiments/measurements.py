"""What an experiment is made of: single measurements, and the panels that arrange them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from learning.arrays import Floats


@dataclass(frozen=True)
class Source:
    """One trained encoder."""

    world: str
    method: str
    budget: int  # N, the answers that it learns from; 0 for a method that uses none
    seed: int
    left_out: int | None = None  # a participant whose answers it does not get


@dataclass(frozen=True)
class Measurement:
    """One measure of one encoder."""

    source: Source
    measure: str
    amount: int = 0  # answers for what is learned on top, such as M preferences
    frozen: bool = True
    subject: int | None = None  # the one participant or trajectory that is measured


Results = Mapping[Measurement, Sequence[float]]  # a value for each test reward, split or the like


def by_seed(measurements: Sequence[Measurement], results: Results) -> Floats:
    """(seeds,) the mean of all the values of each seed. Empty where there was nothing to measure."""
    values: dict[int, list[float]] = {}
    for measurement in measurements:
        values.setdefault(measurement.source.seed, []).extend(results.get(measurement, ()))
    return np.array([np.mean(values[seed]) for seed in sorted(values) if values[seed]])


@dataclass(frozen=True)
class Curve:
    label: str
    points: Mapping[int, Sequence[Measurement]]  # by x; each is averaged within a seed
    method: str | None = None  # where the whole curve is one method's


@dataclass(frozen=True)
class Panel:
    """Curves over a numeric x or, where there are `categories`, marks at x = 0, 1, ..."""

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
