"""A small learned part: a Gaussian process that moves each trajectory a little within the embedding.

It mends what no candidate describes. It can pull a category together, bend a feature, or let one feature
change the weight of another. The answers decide how far it may move things.
"""

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.inference.likelihood import Answers, Choices, Crowd

MOMENTUM = 0.6


def warp_weights(embedding: Floats, columns: Floats, crowd: Crowd, answers: Answers) -> Floats:
    """(dimensions, p) most probable weights of `columns` (p, n), which are added to `embedding`."""
    settings, choices = answers.settings, Choices(embedding, crowd, answers)
    dimensions = range(len(embedding))
    sample = Choices(embedding, crowd, answers.sample)
    designs = (sample.design(k, columns, np.float32) for k in dimensions)
    informations, axes = np.linalg.eigh(np.array([design @ design.T for design in designs], np.float64))
    informations = answers.stride * informations.clip(min=0)
    single = columns.astype(np.float32)

    def gradient(at: Choices) -> Floats:
        return np.array([at.pull(k, embedding.shape[1]) for k in dimensions], np.float32) @ single.T

    gradients = np.einsum("kp,kpq->kq", gradient(choices), axes)

    # Each size of the warp has its evidence in the linear-Gaussian picture, and the sizes are averaged.
    variances = np.array(settings.warp_sizes)[:, None, None] ** 2 * embedding.var(axis=1).sum()
    shrunk = 1 + variances * informations
    evidences = (gradients**2 * variances / shrunk - np.log(shrunk)).sum(axis=(1, 2)) / 2
    variance = np.exp(evidences - np.logaddexp.reduce(evidences)) @ variances.ravel()

    # Newton steps that ignore how the dimensions interact are cheap, and momentum makes up for that.
    steps = (axes / (informations + 1 / variance)[:, None]) @ axes.swapaxes(1, 2)
    weights, velocity = np.zeros((2, len(embedding), len(columns)))
    best, stride = choices.log_likelihood, 1 - MOMENTUM
    for _ in range(settings.warp_steps):
        step = np.einsum("kpq,kq->kp", steps, gradient(choices) - weights / variance)
        velocity = MOMENTUM * velocity + stride * step
        moved = weights + velocity
        trial = Choices(embedding + moved.astype(np.float32) @ single, crowd, answers)
        objective = trial.log_likelihood - (moved**2).sum() / (2 * variance)
        if objective > best:
            weights, choices, best, gain = moved, trial, objective, objective - best
            if gain < settings.converged:
                break
        else:  # Where the dimensions interact strongly, as among a few items, full steps overshoot.
            velocity, stride = np.zeros_like(velocity), stride / 2
    return np.asarray(weights)
