"""Larger and dearer moves, which get the search off a lesser peak once the small ones are used up."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from learning.encoders.fast.search.edits import Edit
from learning.encoders.fast.search.site import Site
from learning.encoders.fast.search.slot import Slot


def merge(site: Site) -> Iterator[Edit]:
    """Join the two dimensions that are most correlated, since they may be halves of one."""
    posterior = site.posterior
    if len(posterior.embedding) < 2:
        return
    centred = posterior.embedding - posterior.embedding.mean(axis=1, keepdims=True)
    units = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-12)
    correlations = np.triu(units @ units.T, 1)
    kept, merged = map(int, np.unravel_index(np.abs(correlations).argmax(), correlations.shape))
    if abs(correlations[kept, merged]) > site.settings.mergeable:
        old = (*posterior.parts_of(kept), *posterior.parts_of(merged))
        # The sum of two correlated dimensions is longer than their distances were, so it starts smaller.
        factors = {kept: 0.75, merged: 0.75 * np.sign(correlations[kept, merged])}
        new = tuple(replace(part.scaled(factors[part.dimension]), dimension=kept) for part in old)
        yield Edit(0, new, old)


def split(site: Site) -> Iterator[Edit]:
    """Give the second largest part of a dimension a dimension of its own."""
    posterior = site.posterior
    for dimension, values in enumerate(posterior.embedding):
        parts = sorted(posterior.parts_of(dimension), key=lambda part: -part.output.std())
        if (
            site.has_room
            and len(parts) > 1
            and parts[1].output.std() > site.settings.small_part * values.std()
        ):
            yield Edit(0, (replace(parts[1].scaled(1.3), dimension=len(posterior.embedding)),), (parts[1],))


def replace_dimension(site: Site) -> Iterator[Edit]:
    """Put the best single term in place of a whole dimension."""
    for dimension in range(len(site.posterior.embedding)):
        edits = Slot(site.posterior, dimension).term_edits(site.library.catalogue)
        yield from (edit for edit in edits if edit.gain > site.settings.worth_replacing)
