"""Turns logits into probabilities, without overflow and without importing SciPy."""

import numpy as np

from learning.arrays import Floats


def logistic(margins: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(margins / 2)


def normalised(logits: Floats) -> Floats:
    """Returns the softmax over the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
