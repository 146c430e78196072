"""A surface is a flexible function of what other terms put out: it can bend, step and have local dents."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.features.threshold import Measure, Threshold


@dataclass(frozen=True, eq=False)
class Surface:
    """Puts out a place's closeness to each of some knots, and then the place itself."""

    sources: tuple["Source", ...]
    matrix: Floats  # (k, outputs of all sources) gives the place
    knots: Floats  # (knots, k)

    @property
    def outputs(self) -> int:
        return sum(self.knots.shape)

    def at(self, places: Floats) -> Floats:
        """(k, n) to (outputs, n)."""
        return np.vstack([closeness(self.knots, places), places])


Source = Measure | Threshold | Surface


def closeness(knots: Floats, places: Floats) -> Floats:
    """(knots, n) the exponential kernel. It is rough at every scale, so it can follow a step."""
    centre = knots.mean(axis=0)
    knots, places = knots - centre, places - centre[:, None]
    squares = (knots**2).sum(axis=1)[:, None] + (places**2).sum(axis=0) - 2 * knots @ places
    return np.asarray(np.exp(-np.sqrt(np.abs(squares))))


def with_their_sources(sources: Iterable[Source]) -> Iterator[Source]:
    """Yields each source after all those that it is made of. Some may come more than once."""
    for source in sources:
        if isinstance(source, Surface):
            yield from with_their_sources(source.sources)
        elif isinstance(source, Threshold):
            yield source.source
        yield source
