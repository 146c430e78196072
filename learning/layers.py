"""The thesis's multilayer perceptron in NumPy, so that using one needs no torch."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from learning.arrays import Floats

Layer = tuple[Floats, Floats]  # weights (inputs, outputs) and biases (outputs,)


def random_layers(sizes: Sequence[int], rng: np.random.Generator) -> list[Layer]:
    """Initialises layers as PyTorch does: uniformly within ±1 / √(number of inputs)."""

    def uniform(inputs: int, *shape: int) -> Floats:
        return (2 * rng.random(shape, dtype=np.float32) - 1) / np.float32(np.sqrt(inputs))

    return [(uniform(n, n, outputs), uniform(n, outputs)) for n, outputs in pairwise(sizes)]


def apply_layers(layers: Sequence[Layer], inputs: Floats) -> Floats:
    """Maps (n, inputs) to (n, outputs), with a ReLU after every layer but the last."""
    for index, (weights, biases) in enumerate(layers):
        inputs = (np.maximum(inputs, 0) if index else inputs) @ weights + biases
    return inputs
