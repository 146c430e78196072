"""Starting points for terms whose signal is learned whole, for pools whose channels are mixed."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.blocks import Free, Inputs
from learning.encoders.fast.broad import leading
from learning.encoders.fast.motion import Motion
from learning.encoders.fast.terms import Signal, Term

MOST_INPUTS = 32
LOG_PRIOR = -5.0
MOST_ROWS = 3  # a distance in space


class Mixture:
    """The main directions of the standardised channels, or of their rates."""

    def __init__(self, signal: Signal, motion: Motion, rough: Motion) -> None:
        sample = signal.trace(rough)[0].reshape(len(signal.offset), -1)
        mean = sample.mean(axis=1)
        variances, directions = leading(sample - mean[:, None], MOST_INPUTS)
        directions = directions / np.sqrt(variances.sum())
        self.inputs = Inputs.of(signal.mapped(np.column_stack([directions, -directions @ mean])), motion)
        self._spreads = np.sqrt(
            np.einsum("ktn,ktn->k", self.inputs.values, self.inputs.values) / self.inputs.values[0].size
        )

    @cached_property
    def _moments(self) -> Floats:
        """(n, inputs * inputs) mean products of each trajectory's whitened inputs, centred."""
        white = self.inputs.values * np.sqrt(self.inputs.timeline.shares) / self._spreads[:, None, None]
        rows = np.ascontiguousarray(white.transpose(2, 0, 1))
        moments = (rows @ np.ascontiguousarray(rows.swapaxes(1, 2))).reshape(len(rows), -1)
        return np.asarray(moments - moments.mean(axis=0))

    def _axes(self, target: Floats) -> tuple[Floats, Floats]:
        """Strengths and directions of the whitened inputs whose squares go with `target` (n,), ascending."""
        form = (target.astype(np.float32) @ self._moments).reshape(len(self._spreads), -1)
        strengths, axes = np.linalg.eigh(form.astype(np.float64))
        return strengths, axes.T

    def _block(self, reading: str, summary: str, sign: float, white_map: Floats) -> tuple[Free, Floats]:
        """A block whose output has spread 1, and the weights that give it."""
        weights = (white_map / self._spreads).ravel()
        term = Term(self.inputs.signal, reading, summary)
        block = Free(np.zeros((0, 0)), LOG_PRIOR, term, self.inputs, sign).at(weights)
        return block, weights / ((weights @ block.columns).std() + 1e-9)

    def resembling(self, target: Floats) -> Iterator[tuple[Free, Floats]]:
        """Blocks that roughly follow `target` (n,)."""
        target = target - target.mean()
        moving = len(self.inputs.timeline.clock) > 1
        if moving:
            means = self.inputs.timeline.summarise(self.inputs.values, "mean") / self._spreads[:, None]
            direction = np.linalg.solve(
                means @ means.T + 0.01 * len(target) * np.eye(len(means)), means @ target
            )
            yield from (self._block("value", summary, 1, direction[None]) for summary in ("min", "max"))
        strengths, axes = self._axes(target)
        sign = 1 if strengths[-1] > -strengths[0] else -1
        strengths, axes = (sign * strengths)[::-sign], axes[::-sign]
        white_map = (np.sqrt(strengths.clip(min=0))[:, None] * axes)[:MOST_ROWS]
        for rows in range(1, len(white_map) + 1):
            for summary in ("mean", "min", "max") if moving and rows == len(white_map) else ("mean",):
                yield self._block("length", summary, sign, white_map[:rows])

    def stretching(self, pull: Callable[[Floats], Floats]) -> tuple[Free, Floats]:
        """A length for a new dimension: power iteration on `pull`, kept to ever fewer directions.

        Starting from the length of all inputs, which goes with any distance a little, finds structure that
        is too faint among all products of inputs for an eigenvector to show.
        """
        white_map: Floats = np.eye(len(self._spreads))
        for rows in (12, 8, 6, 5, 4, MOST_ROWS, MOST_ROWS, MOST_ROWS):
            squares = self._moments @ (white_map.T @ white_map).ravel().astype(np.float32)
            ranks = np.argsort(np.argsort(squares)) / len(squares) - 0.5  # squares have heavy tails
            strengths, axes = self._axes(pull(ranks))
            white_map = (np.sqrt(strengths.clip(min=0) / (np.abs(strengths).max() + 1e-30))[:, None] * axes)[
                -rows:
            ]
        return self._block("length", "mean", 1, white_map)
