"""A block turns a vector of weights into one number for each trajectory. A dimension is a sum of blocks.

Every block is homogeneous in its weights, so its output is `weights @ columns` and `columns` is its
derivative. Where the columns depend on the weights, `at` works them out anew. That lets one fitting
routine, under one Gaussian prior, serve them all.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from learning.arrays import Floats
from learning.encoders.fast.motion import Motion, Timeline
from learning.encoders.fast.signal import Signal
from learning.encoders.fast.terms import Term

Readout = list[tuple[Term, Floats]]  # a sum of terms, with a coefficient for each of a term's outputs
MOST_ROWS = 3  # of a signal whose map is learned: a distance in space
ADJUSTMENT = 0.25  # how far a tuned signal is expected to move, as a share of its size


@dataclass(frozen=True, eq=False)
class Linear:
    """Fixed terms, weighted."""

    columns: Floats  # (weights, n)
    log_prior: float
    sources: tuple[tuple[Term, Floats], ...]  # each term with its (weights, outputs) share in the columns

    @property
    def key(self) -> Hashable:
        return self

    def at(self, weights: Floats) -> "Linear":
        return self

    def readout(self, weights: Floats) -> Readout:
        return [(term, weights @ mixing) for term, mixing in self.sources]


@dataclass(frozen=True, eq=False)
class Inputs:
    """A signal from which a block makes a signal of its own, by an affine map."""

    signal: Signal
    values: Floats  # (k + 1, steps, n); the last row is 1
    timeline: Timeline

    @classmethod
    def of(cls, signal: Signal, motion: Motion) -> "Inputs":
        values, timeline = signal.trace(motion)
        return cls(signal, np.concatenate([values, np.ones_like(values[:1])]), timeline)

    def linearise(self, term: Term, affine: Floats) -> tuple[Floats, Floats]:
        """The term's output (n,) on the mapped signal, and its derivative (affine.size, n) by the map."""
        values = np.tensordot(affine.astype(np.float32), self.values, axes=1)
        output, by_value = term.sensitivity(values, self.timeline)
        return output, np.einsum("ktn,jtn->kjn", by_value, self.values).reshape(affine.size, -1)


@dataclass(frozen=True, eq=False)
class Tuned:
    """A term whose signal may shift and stretch: by the later weights over the first, which scales it."""

    columns: Floats
    log_prior: float
    term: Term
    inputs: Inputs  # the term's own signal, scaled to size 1
    start: Floats  # (k, k + 1) the map that gives the signal back
    gain: float

    @property
    def key(self) -> Hashable:
        return self.term

    def at(self, weights: Floats) -> "Tuned":
        change = self._change(weights)
        output, by_map = self.inputs.linearise(self.term, self.start + change)
        columns = np.vstack([output - change.ravel() @ by_map, ADJUSTMENT * self.start.max() * by_map])
        return replace(self, columns=self.gain * columns)

    def readout(self, weights: Floats) -> Readout:
        term = replace(self.term, signal=self.inputs.signal.mapped(self.start + self._change(weights)))
        return [(term, self.gain * weights[0] * np.eye(term.outputs)[0])]

    def _change(self, weights: Floats) -> Floats:
        scale = np.copysign(max(abs(weights[0]), 1e-6), weights[0])
        return np.asarray(ADJUSTMENT * self.start.max() * weights[1:].reshape(self.start.shape) / scale)


@dataclass(frozen=True, eq=False)
class Free:
    """A length or an extreme of a signal that is learned whole: the weights are the map."""

    columns: Floats
    log_prior: float
    term: Term
    inputs: Inputs
    sign: float

    @property
    def key(self) -> Hashable:
        return self.inputs, self.term.reading, self.term.summary, self.sign, len(self.columns)

    def at(self, weights: Floats) -> "Free":
        by_map = self.inputs.linearise(self.term, weights.reshape(-1, len(self.inputs.values)))[1]
        return replace(self, columns=self.sign * by_map.astype(np.float64))

    def readout(self, weights: Floats) -> Readout:
        signal = self.inputs.signal.mapped(weights.reshape(-1, len(self.inputs.values)))
        return [(replace(self.term, signal=signal), np.array([self.sign]))]


Block = Linear | Tuned | Free


def tuned(block: Block, motion: Motion) -> Tuned | None:
    """The adjustable form of a block of one term, where adjusting its signal could change anything."""
    if not isinstance(block, Linear) or len(block.columns) > 1:
        return None
    term, mixing = block.sources[0]
    curved = term.reading in ("length", "direction") or term.profile != "plain"
    if not curved or term.summary == "spread" or len(term.signal.offset) > MOST_ROWS:
        return None
    rows = len(term.signal.offset)
    size = float(np.sqrt(np.mean(term.signal.trace(motion)[0].astype(np.float64) ** 2)))
    unit = np.eye(rows, rows + 1)
    inputs = Inputs.of(term.signal.mapped(unit / size), motion)
    unset = Tuned(block.columns, block.log_prior - 1, term, inputs, unit * size, float(mixing[0, 0]))
    return unset.at(np.eye(1 + unit.size)[0])
