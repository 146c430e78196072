"""Gaussian-process corrections to the dimensions that the search established.

A correction is a function of a view: a few numbers that place each trajectory. Seen from a dimension's own
value it bends or sharpens that dimension. Seen from the channels too, it can make exceptions in places.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.candidates.broad import standardised
from learning.encoders.fast.candidates.library import Candidates
from learning.encoders.fast.features.surface import Outputs, Source, Surface, closeness
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.inference.blocks import Linear
from learning.encoders.fast.inference.parts import Part
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.search.edits import Edit, Without, block_edit

KNOTS_AN_AXIS = 40
MOST_KNOTS = 96
LOG_PRIOR = -3.0
WORTH_JOINING = 1.0  # nats, the prior aside, for a dimension to take part in a correction

View = dict[Source, Floats]  # each source's (k, outputs) share in the k numbers


def corrections(posterior: Posterior, candidates: Candidates) -> Iterator[Edit]:
    outputs, keeping_all = Outputs(candidates.motion), [Without(posterior, [])]
    for view, dimensions in _views(posterior, candidates, outputs):
        block = _block(view, outputs, candidates.rng)
        edits = [block_edit(posterior, dimension, block, keeping_all) for dimension in dimensions]
        if useful := [edit for edit in edits if edit.gain > LOG_PRIOR + WORTH_JOINING]:
            yield Edit(sum(edit.gain for edit in useful), tuple(edit.added[0] for edit in useful))


def _views(
    posterior: Posterior, candidates: Candidates, outputs: Outputs
) -> Iterator[tuple[View, Sequence[int]]]:
    """Each with the dimensions that it may correct."""
    dimensions = range(len(posterior.embedding))
    sums = [_summed(posterior.parts_of(k)) for k in dimensions]
    yield from ((sums[k], [k]) for k in dimensions)
    if len(sums) > 1:
        yield _stacked(sums), dimensions
    used = [candidates.few_channels(posterior.parts_of(k)) for k in dimensions]
    for channels in dict.fromkeys(filter(None, used)):
        within = [k for k in dimensions if used[k] and set(used[k]) <= set(channels)]
        term = Term(standardised(np.array(channels), candidates.channels), "value", "mean")
        halves: list[View] = [{term: np.eye(len(channels))}, _stacked([sums[k] for k in within])]
        yield _stacked([_sized(half, outputs) for half in halves]), within


def _summed(parts: Sequence[Part]) -> View:
    view: View = {}
    for part in parts:
        for source, coefficients in part.block.readout(part.weights):
            view[source] = view.get(source, 0) + coefficients[None]
    return view


def _stacked(views: Sequence[View]) -> View:
    sizes = [(view, len(next(iter(view.values())))) for view in views]
    return {
        source: np.vstack([view.get(source, np.zeros((rows, source.outputs))) for view, rows in sizes])
        for source in dict.fromkeys(source for view in views for source in view)
    }


def _sized(view: View, outputs: Outputs) -> View:
    """With a spread of 1, which is the kernel's width."""
    spread = np.sqrt((np.hstack(list(view.values())) @ outputs.of(view)).var(axis=1).sum()) + 1e-12
    return {source: share / spread for source, share in view.items()}


def _block(view: View, outputs: Outputs, rng: np.random.Generator) -> Linear:
    """Columns whose weights are independent under the process's prior (Nyström's approximation)."""
    matrix = np.hstack(list(_sized(view, outputs).values()))
    places = matrix @ outputs.of(view)
    surface = Surface(tuple(view), matrix, _knots(places, rng))
    values = surface.at(places)
    values -= values.mean(axis=1, keepdims=True)
    near, straight = np.split(values, [len(surface.knots)])
    # With its straight part left in, a correction could take over fitted weights without paying for them.
    slopes = np.linalg.lstsq(straight @ straight.T, straight @ near.T, rcond=1e-8)[0].T
    root = np.linalg.cholesky(closeness(surface.knots, surface.knots.T) + 1e-6 * np.eye(len(near)))
    mixing = np.linalg.solve(root, np.hstack([np.eye(len(near)), -slopes]))
    columns = mixing @ values
    size = np.sqrt(columns.var(axis=1).sum()) + 1e-6
    return Linear(columns / size, LOG_PRIOR, ((surface, mixing / size),))


def _knots(places: Floats, rng: np.random.Generator) -> Floats:
    """(knots, k) of `places` (k, n), each drawn in proportion to its distance from those before."""
    gaps, chosen = np.ones(places.shape[1]), list[int]()
    while len(chosen) < min(KNOTS_AN_AXIS * len(places), MOST_KNOTS) and gaps.max() > 1e-4:
        totals = np.cumsum(gaps)
        chosen.append(int(np.searchsorted(totals, rng.random() * totals[-1])))
        gaps = np.minimum(gaps, np.sqrt(((places - places[:, chosen[-1], None]) ** 2).sum(axis=0)))
    return np.asarray(places.T[chosen])
