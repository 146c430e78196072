"""How people choose the closest pair when they go by a weighted sum of descriptors.

A pair's distance is sqrt(Σ w Δ²) over the descriptors. People choose a pair with probability in proportion
to exp(−distance), and guess instead at a lapse rate. Many such models are fitted at once, as a batch.

`gaps` are the squared differences Δ², shaped (batch, descriptors, 3, answers); the chosen pair is the last
of the three. `parameters` (batch, descriptors + 1) are the logarithms of the weights, then the lapse's logit.
"""

import numpy as np

from learning.arrays import Floats, Ints
from learning.triplets import opposite_differences

USUAL_LAPSE = 0.05  # public odd-one-out studies find 2 to 6%
_LAPSE_SPREAD = 1.5  # of the prior on its logit
_STEPS, _LONGEST_STEP, _CONVERGED = 15, 1.5, 0.03


def squared_gaps(values: Floats, triplets: Ints) -> Floats:
    """(3, m) within each pair of `triplets` (m, 3). For `values` (n, k) of variance 1, their mean is 1."""
    return np.asarray((opposite_differences(values[triplets.T]) ** 2).sum(axis=-1) / 2, np.float32)


def usual_parameters(weights: Floats) -> Floats:
    """The parameters of these weights (..., descriptors) with the usual lapse rate."""
    lapse = np.full((*weights.shape[:-1], 1), np.log(USUAL_LAPSE / (1 - USUAL_LAPSE)))
    return np.concatenate([np.log(weights), lapse], axis=-1)


def weights_and_lapse(parameters: Floats) -> tuple[Floats, Floats]:
    return np.exp(parameters[..., :-1]), 1 / (1 + np.exp(-parameters[..., -1]))


def _choices(gaps: Floats, parameters: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The weighted gaps, the distances (b, 3, m), an attentive person's probabilities, and the lapse rate."""
    weights, lapse = weights_and_lapse(parameters.astype(np.float32))
    weighted = gaps * weights[:, :, None, None]
    distances = np.sqrt(weighted.sum(axis=1) + 1e-6)
    odds = np.exp(distances.min(axis=1, keepdims=True) - distances)
    return weighted, distances, odds / odds.sum(axis=1, keepdims=True), lapse[:, None, None]


def log_gains(gaps: Floats, parameters: Floats) -> Floats:
    """(b, m) the log-likelihood of each answer, less that of a guess."""
    _, _, attentive, lapse = _choices(gaps, parameters)
    return np.asarray(np.log(3 * (1 - lapse[:, 0]) * attentive[:, 2] + lapse[:, 0]), np.float64)


def fit_parameters(gaps: Floats, counts: Floats, centre: Floats, spread: float) -> Floats:
    """The most probable parameters, by Fisher scoring.

    `counts` (b, m) says how often each answer counts, so a 0 holds it out. The prior is Gaussian, around
    `centre` (b, descriptors + 1), with standard deviation `spread` for each log weight. The batch dimension
    of any argument may be 1.
    """
    batch, size = max(len(gaps), len(counts), len(centre)), centre.shape[-1]
    parameters = np.broadcast_to(centre, (batch, size)).copy()
    precision = 1 / np.array([spread] * (size - 1) + [_LAPSE_SPREAD]) ** 2
    counted = counts.astype(np.float32)[:, None]
    for _ in range(_STEPS):
        weighted, distances, attentive, lapse = _choices(gaps, parameters)
        chosen = (1 - lapse) * attentive + lapse / 3
        # The derivatives of the three probabilities by each parameter: (b, size, 3, m).
        slopes = np.empty((batch, size, *chosen.shape[1:]), np.float32)
        growth = weighted / (2 * distances[:, None])
        mean_growth = (attentive[:, None] * growth).sum(axis=2, keepdims=True)
        slopes[:, :-1] = ((1 - lapse) * attentive)[:, None] * (mean_growth - growth)
        slopes[:, -1] = lapse * (1 - lapse) * (1 / 3 - attentive)
        scaled = slopes * (counted / chosen)[:, None]
        information = scaled.reshape(batch, size, -1) @ slopes.reshape(batch, size, -1).transpose(0, 2, 1)
        gradient = scaled[:, :, 2].sum(axis=-1) - precision * (parameters - centre)
        step = np.linalg.solve(information + np.diag(precision), gradient[..., None])[..., 0]
        parameters += step.clip(-_LONGEST_STEP, _LONGEST_STEP)
        if np.abs(step).max() < _CONVERGED:
            break
    return np.asarray(parameters)
