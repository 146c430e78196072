"""Moves that change what one dimension is made of."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from learning.encoders.fast.candidates.learned_signals import strongest_rows
from learning.encoders.fast.inference.blocks import MOST_ROWS, Learned, tuned
from learning.encoders.fast.inference.parts import Part
from learning.encoders.fast.search.edits import Edit, block_edit, promising_blocks, shortlist, term_edits
from learning.encoders.fast.search.site import Site


def drop(site: Site) -> list[Edit]:
    """Drop one part, or the whole dimension."""
    return [Edit(removal.gain, (), removal.dropped) for removal in site.removals[1:]]


def add_term(site: Site) -> list[Edit]:
    """Bring in the best term or descriptor, beside the present parts or in place of some."""
    rows = shortlist(site.posterior, site.dimension, site.library.catalogue)
    rows = np.concatenate([rows, site.library.joined(site.parts, rows)])
    return term_edits(site.posterior, site.dimension, site.library.catalogue, rows, site.removals)


def tune(site: Site) -> Iterator[Edit]:
    """Let a term's centre and axes move, or read a learned signal in another way."""
    for part, removal in zip(site.parts, site.removals[1:], strict=False):
        for variant in _variants(part, site):
            gain = block_edit(site.posterior, site.dimension, variant.block, [removal]).gain
            yield Edit(gain + site.settings.tuning_bonus, (variant,), (part,))


def add_block(site: Site) -> list[Edit]:
    """Bring in a broad block, beside the present parts or in place of them all."""
    if not site.library.stock.guesses_points:  # The wide views then do this better.
        return []
    new = [block for block in site.library.stock.broad if all(part.block is not block for part in site.parts)]
    removals = [site.removals[0], site.removals[-1]]
    return [block_edit(site.posterior, site.dimension, block, removals) for block in new]


def add_view(site: Site) -> list[Edit]:
    """Bring in a weighted sum of a wide view's numbers, beside the present parts or in place of some."""
    new = [block for block in site.library.stock.wide_blocks if all(p.block is not block for p in site.parts)]
    blocks = promising_blocks(site.posterior, site.dimension, new)
    return [block_edit(site.posterior, site.dimension, block, site.removals) for block in blocks]


def learn_signal(site: Site) -> Iterator[Edit]:
    """Put one term of a learned mix of channels in place of several parts or of a broad one."""
    first = site.parts[0].terms[:1]
    if len(site.parts) == 1 and all(len(term.signal.offset) <= MOST_ROWS for term in first):
        return
    target, emptied = site.posterior.embedding[site.dimension], site.removals[-1]
    starts = [start for mixture in site.library.stock.mixtures for start in mixture.resembling(target)]
    likeness = [weights @ block.columns @ (target - target.mean()) for block, weights in starts]
    for index in np.argsort(likeness)[::-1][:2]:
        block, weights = starts[index]
        gain = block_edit(site.posterior, site.dimension, block, [emptied]).gain + site.settings.learned_bonus
        yield Edit(gain, (Part.starting(block, site.dimension, weights * target.std()),), emptied.dropped)


def _variants(part: Part, site: Site) -> Iterator[Part]:
    block = part.block
    if adjustable := tuned(block, site.library.motion, site.settings.adjustment):
        yield replace(part, block=adjustable, weights=np.eye(len(adjustable.columns))[0] * part.weights)
    elif isinstance(block, Learned):
        for summary in block.inputs.summaries:
            if summary != block.term.summary:
                term = replace(block.term, summary=summary)
                yield replace(part, block=replace(block, term=term).at(part.weights))
        affine = part.weights.reshape(-1, len(block.inputs.values))
        if len(affine) > 1:
            yield part.at(strongest_rows(affine, len(affine) - 1).ravel())
