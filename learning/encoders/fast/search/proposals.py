"""The edits that the search considers for one dimension, beyond single terms from the catalogue."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from learning.arrays import Ints
from learning.encoders.fast.candidates.learned_signals import strongest_rows
from learning.encoders.fast.candidates.library import Candidates
from learning.encoders.fast.inference.blocks import MOST_ROWS, Free, Linear, tuned
from learning.encoders.fast.inference.parts import Part
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.search.edits import Edit, Without, block_edit, removals, term_edits

# A forecast is one linear step. Blocks that bend gain more than that once they are fitted.
TUNING_BONUS = 1.0
FREE_BONUS = 4.0


def proposals(posterior: Posterior, dimension: int, rows: Ints, candidates: Candidates) -> Iterator[Edit]:
    options, parts = removals(posterior, dimension), posterior.parts_of(dimension)
    yield from (Edit(option.gain, (), option.dropped) for option in options[1:])
    joined = candidates.joined(parts, rows)
    yield from term_edits(posterior, dimension, candidates.catalogue, np.concatenate([rows, joined]), options)
    for part, option in zip(parts, options[1:], strict=False):
        for variant in _variants(part, candidates):
            gain = block_edit(posterior, dimension, variant.block, [option]).gain
            yield Edit(gain + TUNING_BONUS, (variant,), (part,))
    for block in candidates.broad + candidates.local(parts):
        if all(part.block is not block for part in parts):
            yield block_edit(posterior, dimension, block, [options[0], options[-1]])
    if len(parts) > 1 or len(parts[0].terms[0].signal.offset) > MOST_ROWS:
        yield from _as_one_term(posterior, dimension, candidates, options[-1])


def _variants(part: Part, candidates: Candidates) -> Iterator[Part]:
    """The same signal, set free to move or summed up in another way."""
    block = part.block
    if isinstance(block, Linear):
        if adjustable := tuned(block, candidates.motion):
            yield replace(part, block=adjustable, weights=np.eye(len(adjustable.columns))[0] * part.weights)
    elif isinstance(block, Free):
        for summary in ("mean", "min", "max") if len(block.inputs.timeline.clock) > 1 else ():
            if summary != block.term.summary:
                yield replace(
                    part, block=replace(block, term=replace(block.term, summary=summary)).at(part.weights)
                )
        affine = part.weights.reshape(-1, len(block.inputs.values))
        if len(affine) > 1:
            fewer = strongest_rows(affine, len(affine) - 1).ravel()
            yield part.at(fewer)


def _as_one_term(
    posterior: Posterior, dimension: int, candidates: Candidates, emptied: Without
) -> Iterator[Edit]:
    """A patchwork may be standing in for one term of mixed channels."""
    target = posterior.embedding[dimension]
    starts = [start for mixture in candidates.mixtures for start in mixture.resembling(target)]
    likeness = [weights @ block.columns @ (target - target.mean()) for block, weights in starts]
    for index in np.argsort(likeness)[::-1][:2]:
        block, weights = starts[index]
        gain = block_edit(posterior, dimension, block, [emptied]).gain
        yield Edit(
            gain + FREE_BONUS, (Part.starting(block, dimension, weights * target.std()),), emptied.dropped
        )


def mergers(posterior: Posterior) -> Iterator[Edit]:
    """Two dimensions that go together may be halves of one."""
    if len(posterior.embedding) < 2:
        return
    centred = posterior.embedding - posterior.embedding.mean(axis=1, keepdims=True)
    units = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-12)
    likeness = np.triu(units @ units.T, 1)
    kept, merged = map(int, np.unravel_index(np.abs(likeness).argmax(), likeness.shape))
    if abs(likeness[kept, merged]) > 0.25:
        old = (*posterior.parts_of(kept), *posterior.parts_of(merged))
        sign = {kept: 1, merged: np.sign(likeness[kept, merged])}
        yield Edit(
            0, tuple(replace(part.scaled(0.75 * sign[part.dimension]), dimension=kept) for part in old), old
        )


def splits(posterior: Posterior) -> Iterator[Edit]:
    """A dimension of several parts may be the sum of two."""
    for dimension, values in enumerate(posterior.embedding):
        for part in sorted(posterior.parts_of(dimension), key=lambda part: -part.output.std())[1:2]:
            if part.output.std() > 0.2 * values.std():
                yield Edit(0, (replace(part.scaled(1.3), dimension=len(posterior.embedding)),), (part,))
