"""A Gaussian process over a few numbers, as columns whose weights have independent priors."""

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.features.outputs import Mix, Outputs
from learning.encoders.fast.features.surface import Surface, closeness


def gaussian_process(
    inputs: Mix, outputs: Outputs, most_knots: int, rng: np.random.Generator, *, curved_only: bool = False
) -> tuple[Mix, Floats]:
    """The columns of Nyström's approximation, as a mix and as its values (p, n) with a total variance of 1.

    The kernel's width is 1 in the units of `inputs`. With `curved_only`, what is linear in the inputs is
    taken out, so that the process cannot take over weights that have already been fitted.
    """
    places = outputs.mixed(inputs)
    surface = Surface(tuple(inputs), np.hstack(list(inputs.values())), _knots(places, most_knots, rng))
    values = surface.at(places)
    values -= values.mean(axis=1, keepdims=True)
    near, straight = np.split(values, [len(surface.knots)])
    slopes: Floats = np.zeros((len(near), len(straight)))
    if curved_only:
        slopes = np.linalg.lstsq(straight @ straight.T, straight @ near.T, rcond=1e-8)[0].T
    root = np.linalg.cholesky(closeness(surface.knots, surface.knots.T) + 1e-6 * np.eye(len(near)))
    mixing = np.linalg.solve(root, np.hstack([np.eye(len(near)), -slopes]))
    columns = mixing @ values
    size = np.sqrt(columns.var(axis=1).sum()) + 1e-6
    return {surface: mixing / size}, columns / size


def _knots(places: Floats, most: int, rng: np.random.Generator) -> Floats:
    """(knots, k) of `places` (k, n), each drawn in proportion to its distance from those before."""
    gaps, chosen = np.ones(places.shape[1]), list[int]()
    while len(chosen) < most and gaps.max() > 1e-4:
        totals = np.cumsum(gaps)
        chosen.append(int(np.searchsorted(totals, rng.random() * totals[-1])))
        gaps = np.minimum(gaps, np.sqrt(((places - places[:, chosen[-1], None]) ** 2).sum(axis=0)))
    return np.asarray(places.T[chosen])
