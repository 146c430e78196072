"""A block turns a vector of weights into one number for each trajectory. A dimension is a sum of blocks.

Every block is homogeneous in its weights, so its output is `weights @ columns` and `columns` is its
derivative. Where the columns depend on the weights, `at` works them out anew. That lets one fitting
routine, under one Gaussian prior, serve them all.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from learning.arrays import Floats, Ints
from learning.encoders.fast.features.motion import Motion, Timeline
from learning.encoders.fast.features.outputs import Mix, mapped
from learning.encoders.fast.features.signal import Signal
from learning.encoders.fast.features.terms import Term

MOST_ROWS = 3  # of a signal whose map is learned: a distance in space


@dataclass(frozen=True, eq=False)
class Linear:
    """A weighted sum of fixed columns."""

    columns: Floats  # (weights, n)
    log_prior: float
    mix: Mix  # gives the columns

    @property
    def key(self) -> Hashable:
        return self

    @property
    def term(self) -> Term:
        """The term of a block that the catalogue made from one."""
        return cast(Term, next(iter(self.mix)))

    @cached_property
    def variances(self) -> Floats:
        """(weights,) of the columns."""
        return np.asarray(self.columns.var(axis=1))

    def at(self, weights: Floats) -> "Linear":
        return self

    def readout(self, weights: Floats) -> Mix:
        return mapped(weights[None], self.mix)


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

    @property
    def summaries(self) -> tuple[str, ...]:
        """The ways in which a learned signal is summed up over time."""
        return ("mean", "min", "max") if len(self.timeline.clock) > 1 else ("mean",)

    def linearise(self, term: Term, affine: Floats) -> tuple[Floats, Floats]:
        """The term's output (n,) on the mapped signal, and its derivative (affine.size, n) by the map."""
        values = np.tensordot(affine.astype(np.float32), self.values, axes=1)
        output, by_value = term.sensitivity(values, self.timeline)
        return output, np.einsum("ktn,jtn->kjn", by_value, self.values).reshape(affine.size, -1)


@dataclass(frozen=True, eq=False)
class Tuned:
    """A term whose signal may shift and stretch. The first weight scales it, and the others move it."""

    columns: Floats
    log_prior: float
    term: Term
    inputs: Inputs  # the term's own signal, scaled to size 1
    start: Floats  # (k, k + 1) the map that gives the signal back
    gain: float  # turns the term's output into one of spread 1
    stride: float  # how far the map moves for a later weight as large as the first
    movable: Ints  # the entries of the map that the later weights move

    @property
    def key(self) -> Hashable:
        return self.term, len(self.movable)

    def at(self, weights: Floats) -> "Tuned":
        change = self._change(weights)
        output, by_map = self.inputs.linearise(self.term, self.start + change)
        by_weight = self.stride * by_map[self.movable]
        columns = np.vstack([output - change.ravel() @ by_map, by_weight])
        return replace(self, columns=self.gain * columns)

    def readout(self, weights: Floats) -> Mix:
        term = replace(self.term, signal=self.inputs.signal.mapped(self.start + self._change(weights)))
        return {term: self.gain * weights[0] * np.eye(1, term.outputs)}

    def _change(self, weights: Floats) -> Floats:
        scale = np.copysign(max(abs(weights[0]), 1e-6), weights[0])
        change = np.zeros(self.start.shape)
        change.flat[self.movable] = self.stride * weights[1:] / scale
        return change


@dataclass(frozen=True, eq=False)
class Learned:
    """A length or an extreme of a signal that is learned whole: the weights are the map."""

    columns: Floats
    log_prior: float
    term: Term
    inputs: Inputs
    sign: float

    @property
    def key(self) -> Hashable:
        return self.inputs, self.term.reading, self.term.summary, self.sign, len(self.columns)

    def at(self, weights: Floats) -> "Learned":
        by_map = self.inputs.linearise(self.term, weights.reshape(-1, len(self.inputs.values)))[1]
        return replace(self, columns=self.sign * by_map.astype(np.float64))

    def readout(self, weights: Floats) -> Mix:
        signal = self.inputs.signal.mapped(weights.reshape(-1, len(self.inputs.values)))
        return {replace(self.term, signal=signal): np.array([[self.sign]])}


Block = Linear | Tuned | Learned


def is_curved(term: Term) -> bool:
    """Whether the term bends, so that shifting or stretching its signal changes more than its scale."""
    bends = term.reading in ("length", "direction") or term.profile != "plain"
    return bends and term.summary != "spread" and len(term.signal.offset) <= MOST_ROWS


def tuned(block: Block, motion: Motion, adjustment: float, stretching: bool = True) -> Tuned | None:
    """The adjustable form of a block of one curved term. Without `stretching` its signal only shifts."""
    if (
        not isinstance(block, Linear)
        or len(block.columns) > 1
        or not isinstance(term := block.term, Term)
        or not is_curved(term)
    ):
        return None
    rows, gain = len(term.signal.offset), float(block.mix[term][0, 0])
    size = float(np.sqrt(np.mean(term.signal.trace(motion)[0].astype(np.float64) ** 2)))
    unit = np.eye(rows, rows + 1)
    inputs = Inputs.of(term.signal.mapped(unit / size), motion)
    movable = np.arange(unit.size) if stretching else np.arange(rows, unit.size, rows + 1)
    unset = Tuned(
        block.columns, block.log_prior - 1, term, inputs, unit * size, gain, adjustment * size, movable
    )
    return unset.at(np.eye(1 + len(movable))[0])
