"""A block with its weights and its place in the embedding."""

from dataclasses import dataclass, replace

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.features.outputs import Mix
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.inference.blocks import Block, Tuned


@dataclass(frozen=True, eq=False)
class Part:
    block: Block
    dimension: int
    weights: Floats
    variance: float  # of each weight under the prior, itself learned

    @classmethod
    def starting(cls, block: Block, dimension: int, weights: Floats) -> "Part":
        """A new part, with a prior wide enough not to crush the weights before they have been fitted."""
        variance = max((weights @ block.columns).var(), np.mean(weights**2), 0.1)
        return cls(block, dimension, weights, float(variance))

    @property
    def output(self) -> Floats:
        return self.weights @ self.block.columns

    @property
    def mix(self) -> Mix:
        return self.block.readout(self.weights)

    @property
    def terms(self) -> list[Term]:
        """The terms that it sums, with their signals as tuned. Descriptors and surfaces are left out."""
        return [source for source in self.mix if isinstance(source, Term)]

    @property
    def is_broad(self) -> bool:
        """Whether it mixes many things, unlike one term, tuned or not."""
        return len(self.weights) > 1 and not isinstance(self.block, Tuned)

    def at(self, weights: Floats) -> "Part":
        return replace(self, block=self.block.at(weights), weights=weights)

    def scaled(self, factor: float) -> "Part":
        """The part with its output multiplied by a positive `factor`."""
        return replace(self, weights=factor * self.weights)
