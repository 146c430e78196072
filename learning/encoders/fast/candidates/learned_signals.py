"""Starting points for terms whose signal is learned whole, for pools whose channels are mixed."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from learning.arrays import Floats
from learning.components import leading_directions
from learning.encoders.fast.features.motion import Motion
from learning.encoders.fast.features.signal import Signal
from learning.encoders.fast.features.terms import Term
from learning.encoders.fast.inference.blocks import MOST_ROWS, Inputs, Learned
from learning.encoders.fast.settings import FastSettings

# The gradient ascent in `Mixture.stretching` takes steps of this size, with this momentum.
ASCENT_RATE = 0.25
MOMENTUM = 0.6


def principal_signal(signal: Signal, motion: Motion, most: int) -> Signal | None:
    """The signal's principal components, with a total variance of 1, unless it is constant."""
    sample = signal.trace(motion)[0].reshape(len(signal.offset), -1).astype(np.float64)
    mean = sample.mean(axis=1)
    variances, directions = leading_directions(sample - mean[:, None], most)
    if variances.sum() <= 1e-10 * (mean @ mean):
        return None
    return signal.mapped(np.column_stack([directions, -directions @ mean]) / np.sqrt(variances.sum()))


class Mixture:
    """Proposes signals made of `inputs`, which are uncorrelated with each other."""

    def __init__(self, inputs: Inputs, settings: FastSettings) -> None:
        self.inputs, self._settings = inputs, settings
        squares = np.einsum("ktn,ktn,tn->k", inputs.values, inputs.values, inputs.timeline.shares)
        self._spreads = np.sqrt(squares / inputs.values.shape[2]) + np.float32(1e-9)

    @cached_property
    def _moments(self) -> Floats:
        """(n, inputs * inputs) mean products of each trajectory's whitened inputs, centred."""
        white = self.inputs.values * np.sqrt(self.inputs.timeline.shares) / self._spreads[:, None, None]
        rows = np.ascontiguousarray(white.transpose(2, 0, 1))
        moments = (rows @ np.ascontiguousarray(rows.swapaxes(1, 2))).reshape(len(rows), -1)
        return np.asarray(moments - moments.mean(axis=0))

    def _form(self, target: Floats) -> Floats:
        """(inputs, inputs) how much each product of whitened inputs goes with `target` (n,)."""
        return (target.astype(np.float32) @ self._moments).reshape(len(self._spreads), -1).astype(np.float64)

    def _block(self, reading: str, summary: str, sign: float, white_map: Floats) -> tuple[Learned, Floats]:
        """A block whose output has spread 1, and the weights that give it."""
        weights = (white_map / self._spreads).ravel()
        term = Term(self.inputs.signal, reading, summary)
        block = Learned(np.zeros((0, 0)), self._settings.learned_log_prior, term, self.inputs, sign).at(
            weights
        )
        return block, weights / ((weights @ block.columns).std() + 1e-9)

    def resembling(self, target: Floats) -> Iterator[tuple[Learned, Floats]]:
        """Blocks that roughly follow `target` (n,)."""
        target = target - target.mean()
        if "max" in self.inputs.summaries:
            means = self.inputs.timeline.summarise(self.inputs.values, "mean") / self._spreads[:, None]
            direction = np.linalg.solve(
                means @ means.T + 0.01 * len(target) * np.eye(len(means)), means @ target
            )
            yield from (self._block("value", summary, 1, direction[None]) for summary in ("min", "max"))
        strengths, axes = np.linalg.eigh(self._form(target))
        sign = 1 if strengths[-1] > -strengths[0] else -1
        strengths, axes = (sign * strengths)[::-sign], axes.T[::-sign]
        white_map = (np.sqrt(strengths.clip(min=0))[:, None] * axes)[:MOST_ROWS]
        for rows in range(1, len(white_map) + 1):
            for summary in self.inputs.summaries if rows == len(white_map) else ("mean",):
                yield self._block("length", summary, sign, white_map[:rows])

    def stretching(self, pull: Callable[[Floats], Floats]) -> Iterator[tuple[Learned, Floats]]:
        """Lengths for a new dimension, where `pull` is the likelihood's gradient by a standardised one.

        The length of all inputs goes a little with any distance among them. Gradient ascent from there
        multiplies the useful directions up, and finds structure too faint for an eigenvector to show.
        """
        size = len(self._spreads)
        white_map, velocity = np.eye(size) / np.sqrt(size), np.zeros((size, size))
        for _ in range(self._settings.ascent_steps):
            squares = 1 + self._moments @ (white_map.T @ white_map).ravel().astype(np.float32)
            lengths = np.sqrt(squares.clip(min=1e-3))
            standard = (lengths - lengths.mean()) / (lengths.std() + 1e-9)
            gradient = pull(standard)
            gradient = (gradient - standard * np.mean(gradient * standard)) / lengths
            form = self._form(gradient) + gradient.sum() * np.eye(size)
            velocity = MOMENTUM * velocity + form / (np.abs(np.linalg.eigvalsh(form)).max() + 1e-30)
            white_map += ASCENT_RATE * white_map @ velocity
            white_map /= np.linalg.norm(white_map)
        white_map = strongest_rows(white_map, MOST_ROWS)
        yield self._block("length", "mean", 1, white_map[:1])
        for summary in self.inputs.summaries[:2]:
            yield self._block("length", summary, 1, white_map)


def strongest_rows(affine: Floats, rows: int) -> Floats:
    """The map of so many rows whose lengths are most like those of `affine`."""
    _, sizes, axes = np.linalg.svd(affine, full_matrices=False)
    return np.asarray(sizes[:rows, None] * axes[:rows])
