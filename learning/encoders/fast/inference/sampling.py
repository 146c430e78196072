"""What further dimensions made of a broad block could hold, by Langevin sampling.

Many weights from few answers are where Laplace's approximation is worst, so a real dimension of that
kind can fail to be established. Its trace in the answers still shows in samples of the posterior.
"""

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.candidates.broad import leading
from learning.encoders.fast.inference.blocks import Linear
from learning.encoders.fast.search.openings import Slot

PRIOR_SIZES = np.array([1.2, 1.0, 0.8])  # spreads of the sampled dimensions, in logits
PERSISTENCE = 0.9  # of the momentum from step to step
DIRECTIONS = 8


def sampled_directions(slot: Slot, block: Linear, rng: np.random.Generator) -> Floats:
    """(directions, p) weights whose outputs' outer products add up to the posterior's second moment."""
    answers = len(slot.posterior.answers.people)
    variances, steps = PRIOR_SIZES[:, None] ** 2, int(np.clip(250_000 // answers, 120, 600))
    stride = 0.7 / np.sqrt(1 / variances + answers * block.columns.var(axis=1))
    weights, momentum = rng.standard_normal((2, *stride.shape))
    weights *= np.sqrt(variances) / 2
    samples = []
    for _ in range(steps):
        momentum += stride * (slot.pulls(weights @ block.columns) @ block.columns.T - weights / variances)
        kicked = PERSISTENCE * momentum + np.sqrt(1 - PERSISTENCE**2) * rng.standard_normal(stride.shape)
        weights, momentum = weights + stride * (momentum + kicked) / 2, kicked
        samples.append(weights)
    settled = samples[steps // 5 :]
    root = np.linalg.qr(np.concatenate(settled), mode="r") / np.sqrt(len(settled))
    return np.asarray(leading(root @ block.columns, DIRECTIONS)[1] @ root)
