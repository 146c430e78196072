"""Blocks of many weights, for what no single term describes: mixed channels, items, odd curves."""

from collections.abc import Sequence

import numpy as np

from learning.arrays import Ints
from learning.components import leading_directions
from learning.encoders.fast.candidates.channels import Channels
from learning.encoders.fast.features.motion import Motion
from learning.encoders.fast.features.signal import Signal
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.inference.blocks import Linear
from learning.encoders.fast.settings import FastSettings


def standardised(indices: Ints, channels: Channels) -> Signal:
    """These channels, each with mean 0 and standard deviation 1."""
    scale = 1 / channels.spread[indices]
    return Signal(indices, np.diag(scale), -scale * channels.mean[indices])


def pooled(terms: Sequence[Term], motion: Motion, most: int, log_prior: float) -> list[Linear]:
    """A block with one Gaussian prior over all outputs of the terms, unless none of them varies."""
    outputs = np.concatenate([term.evaluate(motion) for term in terms])
    outputs -= outputs.mean(axis=1, keepdims=True)
    variances, directions = leading_directions(outputs, most)
    if variances.sum() < 1e-9:
        return []
    mixing = directions / np.sqrt(variances.sum())
    shares = np.split(mixing, np.cumsum([term.outputs for term in terms])[:-1], axis=1)
    return [Linear(mixing @ outputs, log_prior, dict(zip(terms, shares, strict=True)))]


def curved(
    signal: Signal, motion: Motion, log_prior: float, settings: FastSettings, rng: np.random.Generator
) -> list[Linear]:
    """The mean of any smooth function of a signal, by random features (Rahimi and Recht 2007)."""
    rows = len(signal.offset)
    waves = min(settings.waves, 32 * rows)
    frequencies = np.tile(
        rng.standard_normal((waves // 2, rows)) / (settings.wave_width * np.sqrt(rows)), (2, 1)
    )
    phases = np.repeat([0, np.pi / 2], waves // 2)
    term = Term(signal.mapped(np.column_stack([frequencies, phases])), "wave", "mean")
    return pooled([term], motion, settings.curved_columns, log_prior)


def broad_blocks(
    motion: Motion, channels: Channels, settings: FastSettings, rng: np.random.Generator
) -> list[Linear]:
    """A linear mix of the channels' means, one that adds their ends, and a smooth function of them."""
    varying = channels.spread > 0
    if varying.sum() > settings.few_channels and (varying & channels.seen).any():
        varying &= channels.seen
    everything = standardised(np.flatnonzero(varying), channels)
    columns = settings.linear_columns + min(int(channels.item.sum()), settings.most_items)
    blocks = pooled([Term(everything, "value", "mean")], motion, columns, settings.linear_log_prior)
    if channels.moving.any():
        ends = [Term(everything, "value", summary) for summary in ("mean", "first", "last")]
        blocks += pooled(ends, motion, settings.curved_columns, settings.curved_log_prior)
    if channels.spatial.any():
        blocks += curved(everything, motion, settings.curved_log_prior, settings, rng)
    return blocks
