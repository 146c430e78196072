"""A threshold turns one number into a category, such as "passes high" against "passes low"."""

from dataclasses import dataclass

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.features.coincidences import Coincidence
from learning.encoders.fast.features.descriptors import Descriptor
from learning.encoders.fast.features.terms import Term

Measure = Term | Descriptor | Coincidence  # what is worked out from the trajectories themselves


@dataclass(frozen=True)
class Threshold:
    """Puts out -1 where the source's first output is well below `level`, and 1 where it is well above."""

    source: Measure
    level: float  # in the source's unit
    width: float  # likewise
    outputs = 1

    def at(self, values: Floats) -> Floats:
        """The source's outputs (k, n) to (1, n)."""
        return np.asarray(np.tanh((values[:1] - self.level) / self.width))
