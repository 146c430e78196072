"""The move that opens all components of a direction at once, each as a dimension.

Found one at a time, components get mixed up with each other and with other terms, and each pays the prior
of its signal anew.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.features.motion import Motion
from learning.encoders.fast.features.outputs import Mix
from learning.encoders.fast.inference.blocks import Block, Linear, tuned
from learning.encoders.fast.inference.parts import Part
from learning.encoders.fast.inference.posterior import Posterior
from learning.encoders.fast.search.edits import Edit
from learning.encoders.fast.search.imitation import Span
from learning.encoders.fast.search.site import Site

SAME = 0.99  # Two functions that share this much of their variance count as one.


def open_direction(site: Site) -> list[Edit]:
    """Try the directions that some dimension resembles, and propose those that fit best as they start."""
    posterior, settings = site.posterior, site.settings
    blocks: dict[tuple[int, ...], Linear] = {}
    for values in posterior.embedding:
        span = Span(values[None], settings)
        for block in span.nearest(site.library.catalogue, lambda term: term.reading == "direction"):
            blocks.setdefault(tuple(block.term.signal.channels), block)
    scored = []
    for block in blocks.values():
        for edit in _in_place(_components(block, posterior, site.library.motion), posterior):
            if len((start := edit.applied(posterior)).embedding) <= settings.dimensions:
                scored.append((start.choices.log_likelihood, edit))
    return [edit for _, edit in sorted(scored, key=lambda pair: -pair[0])[: settings.imitations]]


def _components(block: Linear, posterior: Posterior, motion: Motion) -> list[tuple[Block, Floats]]:
    """Each axis of the block's direction, with the weights that give it unscaled."""
    term, settings = block.term, posterior.answers.settings
    # No channel holds a fixed place, so the candidate's is only a guess.
    is_place = len(term.signal.channels) == term.outputs and not term.signal.order
    if is_place and (movable := tuned(block, motion, settings.adjustment, stretching=False)):
        part = Span(posterior.embedding, settings).imitated(movable)
        term = part.terms[0]
    found: list[tuple[Block, Floats]] = []
    for axis, values in enumerate(term.evaluate(motion)):
        spread = values.std() + 1e-9
        mix: Mix = {replace(term, signal=term.signal.rolled(axis)): np.eye(1, term.outputs) / spread}
        fixed = Linear(values[None].astype(np.float64) / spread, block.log_prior / term.outputs, mix)
        component = (is_place and tuned(fixed, motion, settings.adjustment, stretching=False)) or fixed
        found.append((component, spread * np.eye(len(component.columns))[0]))
    return found


def _in_place(components: list[tuple[Block, Floats]], posterior: Posterior) -> Iterator[Edit]:
    """Put the components in place of the parts that they explain, unless they are those parts already."""
    outputs = np.array([weights @ block.columns for block, weights in components])
    settings = posterior.answers.settings
    span, outputs = Span(outputs, settings), outputs - outputs.mean(axis=1, keepdims=True)
    explained = [span.share(values) > settings.alike for values in posterior.embedding]
    dropped = [p for p in posterior.parts if explained[p.dimension] or span.share(p.output) > settings.alike]
    touched = sorted({part.dimension for part in dropped})
    same = len(dropped) == len(touched) == len(outputs) and all(span.share(p.output) > SAME for p in dropped)
    saving = sum(block.log_prior for block, _ in components) - sum(p.block.log_prior for p in dropped)
    if not dropped or (same and saving < 1):
        return
    gone = np.array([sum(part.output for part in dropped if part.dimension == k) for k in touched])
    slopes = np.linalg.lstsq(outputs.T, gone.T, rcond=1e-4)[0].T
    scale = np.sqrt((slopes @ outputs).var(axis=1).sum() / outputs.var(axis=1).sum())
    # A component takes over the dimension most like it, and so the weights that people gave that one.
    heirs = {
        int(np.argmax(np.abs(row) * outputs.std(axis=1))): k
        for k, row in zip(touched, slopes, strict=True)
        if set(posterior.parts_of(k)) <= set(dropped)
    }
    new = count(len(posterior.embedding))
    added = (
        Part.starting(block, heirs[axis] if axis in heirs else next(new), scale * weights)
        for axis, (block, weights) in enumerate(components)
    )
    yield Edit(0, tuple(added), tuple(dropped))
