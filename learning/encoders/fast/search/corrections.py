"""The last move: Gaussian-process corrections to the dimensions that the search has found.

A correction is a function of a few numbers. As a function of a dimension's own value it bends or sharpens
that dimension. As a function of the dimension's channels too, it can make exceptions in places.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from learning.encoders.fast.candidates.broad import standardised
from learning.encoders.fast.features.gaussian_process import gaussian_process
from learning.encoders.fast.features.outputs import Mix, Outputs, scaled, size_of, stacked
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.inference.blocks import Linear
from learning.encoders.fast.search.edits import Edit, Without, block_edit
from learning.encoders.fast.search.site import Site

KNOTS_PER_INPUT = 40


def correct(site: Site) -> Iterator[Edit]:
    posterior, library, log_prior = site.posterior, site.library, site.settings.correction_log_prior
    keeping_all = [Without(posterior, [])]
    for inputs, dimensions in _inputs(site):
        knots = min(KNOTS_PER_INPUT * size_of(inputs), site.settings.correction_knots)
        inputs = _of_unit_size(inputs, library.outputs)
        mix, columns = gaussian_process(inputs, library.outputs, knots, library.rng, curved_only=True)
        block = Linear(columns, log_prior, mix)
        edits = [block_edit(posterior, dimension, block, keeping_all) for dimension in dimensions]
        # A dimension takes part if it gains a nat, the prior aside.
        if useful := [edit for edit in edits if edit.gain > log_prior + 1]:
            yield Edit(sum(edit.gain for edit in useful), tuple(edit.added[0] for edit in useful))


def _inputs(site: Site) -> Iterator[tuple[Mix, Sequence[int]]]:
    """What a correction may depend on, each with the dimensions that it may correct."""
    posterior, library = site.posterior, site.library
    dimensions = range(len(posterior.embedding))
    mixes = [posterior.mix(k) for k in dimensions]
    yield from ((mixes[k], [k]) for k in dimensions)
    if len(mixes) > 1:
        yield stacked(mixes), dimensions
    used = [library.few_channels(posterior.parts_of(k)) for k in dimensions]
    for channels in dict.fromkeys(filter(None, used)):
        within = [k for k in dimensions if used[k] and set(used[k]) <= set(channels)]
        term = Term(standardised(np.array(channels), library.channels), "value", "mean")
        halves: list[Mix] = [{term: np.eye(len(channels))}, stacked([mixes[k] for k in within])]
        yield stacked([_of_unit_size(half, library.outputs) for half in halves]), within


def _of_unit_size(mix: Mix, outputs: Outputs) -> Mix:
    return scaled(1 / (np.sqrt(outputs.mixed(mix).var(axis=1).sum()) + 1e-12), mix)
