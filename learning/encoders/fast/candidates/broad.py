"""Blocks of many weights, for what no single term describes: mixed channels, items, odd curves."""

from collections.abc import Sequence

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.candidates.channels import Channels
from learning.encoders.fast.features.motion import Motion
from learning.encoders.fast.features.signal import Signal
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.inference.blocks import Linear

MOST_LINEAR_COLUMNS = 128
MOST_ITEMS = 500  # one-hot items share nothing, so each needs a column
MOST_CURVED_COLUMNS = 40
WAVES = 128
WIDTH = 1.3  # of the Gaussian kernel, against the signal's own spread
VARIANCE_KEPT = 0.998


def standardised(indices: Ints, channels: Channels) -> Signal:
    scale = 1 / channels.spread[indices]
    return Signal(indices, np.diag(scale), -scale * channels.mean[indices])


def leading(centred: Floats, most: int) -> tuple[Floats, Floats]:
    """The variances (p,) and directions (p, rows) that hold nearly all the variance of (rows, n)."""
    variances, directions = np.linalg.eigh((centred @ centred.T).astype(np.float64) / centred.shape[1])
    variances, directions = variances[::-1].clip(min=0), directions.T[::-1]
    count = min(most, int(np.searchsorted(np.cumsum(variances), VARIANCE_KEPT * variances.sum())) + 1)
    return variances[:count], directions[:count]


def pooled(terms: Sequence[Term], motion: Motion, most: int, log_prior: float) -> list[Linear]:
    """A block with one Gaussian prior over all outputs of the terms, unless none of them varies."""
    outputs = np.concatenate([term.evaluate(motion) for term in terms])
    outputs -= outputs.mean(axis=1, keepdims=True)
    variances, directions = leading(outputs, most)
    if variances.sum() < 1e-9:
        return []
    mixing = directions / np.sqrt(variances.sum())
    shares = np.split(mixing, np.cumsum([term.outputs for term in terms])[:-1], axis=1)
    return [Linear(mixing @ outputs, log_prior, tuple(zip(terms, shares, strict=True)))]


def curved(signal: Signal, motion: Motion, log_prior: float, rng: np.random.Generator) -> list[Linear]:
    """The mean of any smooth function of a signal, by random features (Rahimi and Recht 2007)."""
    rows = len(signal.offset)
    waves = min(WAVES, 32 * rows)
    frequencies = np.tile(rng.standard_normal((waves // 2, rows)) / (WIDTH * np.sqrt(rows)), (2, 1))
    phases = np.repeat([0, np.pi / 2], waves // 2)
    term = Term(signal.mapped(np.column_stack([frequencies, phases])), "wave", "mean")
    return pooled([term], motion, MOST_CURVED_COLUMNS, log_prior)


def broad_blocks(motion: Motion, channels: Channels, rng: np.random.Generator) -> list[Linear]:
    everything = standardised(np.flatnonzero(channels.spread), channels)
    columns = MOST_LINEAR_COLUMNS + min(int(channels.item.sum()), MOST_ITEMS)
    blocks = pooled([Term(everything, "value", "mean")], motion, columns, -2.0)
    if channels.moving.any():
        ends = [Term(everything, "value", summary) for summary in ("mean", "first", "last")]
        blocks += pooled(ends, motion, MOST_CURVED_COLUMNS, -3.5)
    if channels.spatial.any():
        blocks += curved(everything, motion, -3.5, rng)
    return blocks
