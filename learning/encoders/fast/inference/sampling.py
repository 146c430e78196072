"""What further dimensions made of a broad block could hold, by Langevin sampling.

Laplace's approximation is at its worst for many weights and few answers, so the search can miss a real
dimension of that kind. Its trace in the answers still shows in samples of the posterior.
"""

import numpy as np

from learning.arrays import Floats
from learning.components import leading_directions
from learning.encoders.fast.inference.likelihood import SharedChoices
from learning.encoders.fast.inference.posterior import Posterior

PERSISTENCE = 0.9  # of the momentum from step to step


def sampled_directions(posterior: Posterior, columns: Floats, rng: np.random.Generator) -> Floats:
    """(directions, p) weights of `columns` (p, n), whose outputs have the samples' second moment."""
    answers, settings = posterior.answers, posterior.answers.settings
    choices, others = (
        SharedChoices(answers, posterior.crowd.lapse_rates),
        posterior.choices.squares.sum(axis=1),
    )
    variances = np.array(settings.sampled_sizes)[:, None] ** 2
    stride = 0.7 / np.sqrt(1 / variances + len(answers.people) * columns.var(axis=1))
    weights, momentum = rng.standard_normal((2, *stride.shape))
    weights *= np.sqrt(variances) / 2
    samples = []
    for _ in range(1 + round(settings.sampling_steps * min(1, 100 / len(answers.people)) ** 0.5)):
        differences = answers.differences(weights @ columns).swapaxes(0, 1)
        by_square = choices.gradient(others + (differences**2).sum(axis=0))
        pulls = np.array([answers.gathered(2 * by_square * each, columns.shape[1]) for each in differences])
        momentum += stride * (pulls @ columns.T - weights / variances)
        kicked = PERSISTENCE * momentum + np.sqrt(1 - PERSISTENCE**2) * rng.standard_normal(stride.shape)
        weights, momentum = weights + stride * (momentum + kicked) / 2, kicked
        samples.append(weights)
    settled = samples[len(samples) // 5 :]
    root = np.linalg.qr(np.concatenate(settled), mode="r") / np.sqrt(len(settled))
    return np.asarray(leading_directions(root @ columns, settings.dimensions)[1] @ root)
